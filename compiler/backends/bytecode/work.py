"""A bound on the instructions of any one step, on a Cortex-M4 or RV32IMAC built by GCC at -Os.

It covers setting the inputs, the step and calling the verdict callback, but not the callback's body.
The costs are the dearer of the two processors', with software doubles, rounded up; a test holds the
bound against counts taken under qemu.
"""

from mltlkit.compiler.graph.nodes import Graph, Node
from mltlkit.compiler.graph.sizing import BURST_ROOM, Delay, backlogs, delays

_WORD_STEPS = 32
_STEP = 500
_INSTRUCTION = 110
_FLOAT_EXTRA = {"MUL": 700, "DIV": 1_000, "SQRT": 3_000, "POW": 25_000, "MOD": 40_000, "ADD": 200, "SUB": 200}
_FLOAT_COMPARISON = 60
_INT_POW = 300
_REPORT = 250
_CALLBACK = 40
_RING_WORD = 30
# For each operand: to visit a stream, and to take one more word of steps.
_VISIT = {"ATOM": 450, "AND": 450, "XOR": 450, "COUNT": 1_500, "UNTIL": 700}
_OTHER_VISIT = 900
_OPERAND_WORD = 500


def step_instructions(graph: Graph) -> int:
    delay, backlog = delays(graph), backlogs(graph)
    mixed: list[int] = []
    once = _STEP
    sweeps, each_sweep = 1, _REPORT * len(graph.roots)
    for index, node in enumerate(graph.nodes):
        if not node.is_stream:
            mixed.append(0)
            once += _instruction_cost(node)
            continue
        steps = _mixed_steps(
            node, delay[index], [(delay[ref.node], mixed[ref.node]) for ref in node.operands]
        )
        # A run that is followed by another value is written out as bits, as far as the ring reaches.
        mixed.append(steps + min(delay[index].burst, backlog[index]))
        once += len(node.operands) * _OPERAND_WORD * _words(steps) + _RING_WORD * _words(backlog[index])
        each_sweep += len(node.operands) * _VISIT.get(node.opcode.name, _OTHER_VISIT)
        if delay[index].burst > backlog[index] and steps:
            sweeps += steps // (BURST_ROOM + 1) + 2
    for root in graph.roots:
        once += _CALLBACK * (mixed[root.node] + 1) + _REPORT * _words(mixed[root.node])
    return once + sweeps * each_sweep


def _words(steps: int) -> int:
    return -(-steps // _WORD_STEPS)


def _mixed_steps(node: Node, own: Delay, operands: list[tuple[Delay, int]]) -> int:
    """The most steps of differing values, beyond the row's own, that a stream takes in for one row.

    A run of one value costs no more than one step, however long it is.
    """
    if len(operands) > 1:
        return max(delay.worst for delay, _ in operands) - min(delay.best for delay, _ in operands)
    from_ring = own.burst if node.opcode.name == "ONCE" and node.lower else 0
    return operands[0][1] + from_ring


def _instruction_cost(node: Node) -> int:
    operation, _, kind = node.opcode.name.rpartition("_")
    if kind == "FLOAT":
        return _INSTRUCTION + _FLOAT_EXTRA.get(
            operation, _FLOAT_COMPARISON * (operation in ("EQ", "LT", "LE"))
        )
    return _INSTRUCTION + _INT_POW * (operation == "POW")
