"""A bound on the instructions of any one step, on a Cortex-M4 or RV32IMAC built by GCC at -Os.

It covers setting the inputs, the step and calling the verdict callback, but not the callback's body.
The costs are the dearer of the two processors', with software doubles, rounded up; a test holds the
bound against counts taken under qemu.
"""

from mltlkit.common.operators import Type
from mltlkit.compiler.backends.bytecode.buffers import BURST_ROOM, backlogs
from mltlkit.compiler.graph.delays import Delay, delays
from mltlkit.compiler.graph.kinds import Kind
from mltlkit.compiler.graph.nodes import Graph, Node

_WORD_STEPS = 32
_STEP = 500
_INSTRUCTION = 110
# What an instruction costs beyond that: on bools or integers, and on floats.
_EXTRA = {
    **dict.fromkeys((Kind.INPUT, Kind.CONSTANT, Kind.TAU, Kind.PREV, Kind.AND, Kind.XOR, Kind.TALLY), (0, 0)),
    **dict.fromkeys((Kind.BIT_NOT, Kind.BIT_AND, Kind.BIT_OR, Kind.BIT_XOR, Kind.SHL, Kind.SHR), (0, 0)),
    **dict.fromkeys((Kind.NEG, Kind.ABS), (0, 0)),
    **dict.fromkeys((Kind.EQ, Kind.LT, Kind.LE), (0, 60)),
    **dict.fromkeys((Kind.ADD, Kind.SUB), (0, 200)),
    Kind.MUL: (0, 700),
    Kind.DIV: (0, 1_000),
    Kind.MOD: (0, 40_000),
    Kind.POW: (300, 25_000),
    Kind.SQRT: (0, 3_000),
    Kind.MOVING_COUNT: (60, 0),
    Kind.MOVING_SUM: (200, 1_000),
    Kind.MOVING_AVG: (0, 2_100),
    **dict.fromkeys((Kind.MOVING_MIN, Kind.MOVING_MAX), (200, 700)),
    Kind.SELECT: (0, 0),
    Kind.CONVERT: (0, 400),
    **dict.fromkeys((Kind.MIN, Kind.MAX), (0, 150)),
    **dict.fromkeys((Kind.FLOOR, Kind.CEIL), (0, 800)),
    **dict.fromkeys((Kind.SIN, Kind.COS, Kind.TAN), (0, 50_000)),
    **dict.fromkeys((Kind.ASIN, Kind.ACOS, Kind.ATAN, Kind.ATAN2, Kind.EXP, Kind.LOG), (0, 12_000)),
}
_LOOPS_ON_INT64 = {Kind.DIV: 400, Kind.MOD: 400, Kind.POW: 1_700}  # more again, on a 32-bit processor
_REPORT = 250
_CALLBACK = 40
_RING_WORD = 30
# For each operand: to visit a stream, and to take one more word of steps.
_VISIT = {
    **dict.fromkeys((Kind.ATOM, Kind.STREAM_AND, Kind.STREAM_XOR), 450),
    **dict.fromkeys((Kind.FINALLY, Kind.ONCE, Kind.SINCE), 900),
    Kind.COUNT: 1_500,
    Kind.UNTIL: 700,
}
_OPERAND_WORD = 500
_QUICK_STEP = 450


def step_instructions(graph: Graph) -> int:
    delay = delays(graph)
    backlog = backlogs(graph, delay)
    mixed: list[int] = []
    once = _STEP
    quick = _on_the_quick_path(graph)
    sweeps, each_sweep = 1, _REPORT * len(graph.roots)
    for index, node in enumerate(graph.nodes):
        if not node.is_stream:
            mixed.append(0)
            once += _instruction_cost(graph, node)
            continue
        steps = _mixed_steps(
            node, delay[index], [(delay[ref.node], mixed[ref.node]) for ref in node.operands]
        )
        # A run that is followed by another value is written out as bits, as far as the ring reaches.
        mixed.append(steps + min(delay[index].burst, backlog[index]))
        once += len(node.operands) * _OPERAND_WORD * _words(steps) + _RING_WORD * _words(backlog[index])
        visit = len(node.operands) * _VISIT[node.kind]
        each_sweep += visit
        if index in quick:
            once += _QUICK_STEP - visit  # in the first sweep
        if delay[index].burst > backlog[index] and steps:
            sweeps += steps // (BURST_ROOM + 1) + 2
    for root in graph.roots:
        steps = 0 if root.node in quick else mixed[root.node]  # the quick path gives one run
        once += _CALLBACK * (steps + 1) + _REPORT * _words(steps)
    return once + sweeps * each_sweep


def _on_the_quick_path(graph: Graph) -> set[int]:
    """The streams whose operands never lag, as monitor_c/core/ways.c finds them."""
    quick, prompt = set(), set()
    for index, node in enumerate(graph.nodes):
        if node.kind is not Kind.COUNT and all(operand.node in prompt for operand in node.operands):
            quick.add(index)
            if not node.kind.looks_ahead:
                prompt.add(index)
    return quick


def _words(steps: int) -> int:
    return -(-steps // _WORD_STEPS)


def _mixed_steps(node: Node, own: Delay, operands: list[tuple[Delay, int]]) -> int:
    """The most steps of differing values, beyond the row's own, that a stream takes in for one row.

    A run of one value costs no more than one step, however long it is.
    """
    if len(operands) > 1:
        return max(delay.worst for delay, _ in operands) - min(delay.best for delay, _ in operands)
    from_ring = own.burst if node.kind is Kind.ONCE and node.lower else 0
    return operands[0][1] + from_ring


def _instruction_cost(graph: Graph, node: Node) -> int:
    on_floats = any(kind.is_float for kind in (node.type, *graph.operand_types(node)))
    loops = _LOOPS_ON_INT64.get(node.kind, 0) if node.type is Type.INT64 else 0
    return _INSTRUCTION + _EXTRA[node.kind][on_floats] + loops
