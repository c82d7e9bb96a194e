"""A bound on the instructions of any one step, on a Cortex-M4 and on an RV32IMAC, built by GCC at -Os.

It covers the step and the calls of the verdict callback, but not the callback's body. Each cost is the most
that was counted under qemu on awkward operands, with a margin; tests hold the sums against further counts.
"""

from enum import IntEnum

from mltlkit.common.limits import UNBOUNDED
from mltlkit.common.operators import Type
from mltlkit.compiler.backends.static_c.plan import WORD_STEPS, Plan, Stage, words
from mltlkit.compiler.backends.static_c.values import MOVING_OPERATORS
from mltlkit.compiler.graph.kinds import Kind
from mltlkit.compiler.graph.nodes import Node


class Processor(IntEnum):
    CORTEX_M4 = 0  # with single-precision floats in hardware
    RV32 = 1  # with none


_Cost = tuple[int, int]  # by processor
_K = Kind
# With the loads and stores around it. An operation on integers that is not listed costs the same as ADD.
_OPERATIONS: dict[Type, dict[tuple[Kind, ...], _Cost]] = {
    Type.INT: {
        (_K.ADD,): (5, 5),
        (_K.EQ, _K.LT, _K.ABS, _K.MIN, _K.MAX, _K.SHR): (8, 8),
        (_K.DIV, _K.MOD): (22, 22),
        (_K.POW,): (270, 270),
    },
    Type.INT64: {
        (_K.ADD,): (11, 14),
        (_K.MUL, _K.ABS, _K.MIN, _K.MAX): (14, 17),
        (_K.SHL, _K.SHR): (26, 36),
        (_K.DIV, _K.MOD): (190, 190),
        (_K.POW,): (1_150, 1_500),
    },
    Type.FLOAT32: {
        (_K.NEG, _K.ABS): (3, 4),
        (_K.EQ, _K.LT, _K.LE): (8, 20),
        (_K.MIN, _K.MAX): (20, 34),
        (_K.FLOOR, _K.CEIL): (30, 36),
        (_K.ADD, _K.SUB): (4, 125),
        (_K.MUL, _K.DIV): (4, 170),
        (_K.SQRT,): (40, 450),
        (_K.MOD,): (3_000, 3_200),
        (_K.POW,): (400, 11_000),
        (_K.SIN, _K.COS, _K.TAN): (2_900, 52_000),
        (_K.ASIN, _K.ACOS, _K.ATAN, _K.ATAN2, _K.EXP, _K.LOG): (130, 4_100),
    },
    Type.FLOAT: {
        (_K.NEG, _K.ABS): (5, 6),
        (_K.EQ, _K.LT, _K.LE): (30, 30),
        (_K.MIN, _K.MAX, _K.FLOOR, _K.CEIL): (55, 70),
        (_K.ADD, _K.SUB): (120, 160),
        (_K.MUL,): (780, 300),
        (_K.DIV,): (1_100, 310),
        (_K.SQRT,): (1_300, 1_100),
        (_K.MOD,): (36_000, 38_000),
        (_K.POW,): (10_000, 18_000),
        (_K.SIN, _K.COS, _K.TAN): (18_000, 42_000),
        (_K.ASIN, _K.ACOS, _K.ATAN2): (5_200, 7_600),
        (_K.ATAN, _K.EXP, _K.LOG): (3_300, 5_900),
    },
}
_CONVERSIONS: dict[tuple[Type, Type], _Cost] = {
    (Type.INT, Type.INT64): (6, 6),
    (Type.INT, Type.FLOAT32): (4, 90),
    (Type.INT, Type.FLOAT): (45, 70),
    (Type.INT64, Type.INT): (4, 4),
    (Type.INT64, Type.FLOAT32): (45, 135),
    (Type.INT64, Type.FLOAT): (65, 155),
    (Type.FLOAT32, Type.INT): (20, 45),
    (Type.FLOAT32, Type.INT64): (260, 60),
    (Type.FLOAT32, Type.FLOAT): (60, 75),
    (Type.FLOAT, Type.INT): (50, 55),
    (Type.FLOAT, Type.INT64): (640, 75),
    (Type.FLOAT, Type.FLOAT32): (45, 70),
}
_AGAINST_A_CONSTANT = 0.6  # of a float comparison by bit patterns, half of which is then done by the compiler
_MOVING_WINDOW = 75

_STEP = 52
_LOGIC = 4
_PROMPT_REPORT = 10
_COUNTER = 14
_SHORT_DELAY, _LONG_DELAY = 9, 26
_FIRST_WAIT = 20
_REPORT = 22
_READ_NEWEST, _READ_PAST_RING, _READ_RING = 11, 18, 41
_APPEND, _RING_WORD = 50, 28
_ROOM = 20
# For each time round a late node's loop, beyond its reads.
_DECISION = {
    _K.STREAM_AND: 14,
    _K.STREAM_XOR: 22,
    _K.COUNT: 25,
    _K.FINALLY: 24,
    _K.UNTIL: 46,
    _K.ONCE: 55,
    _K.SINCE: 62,
}
_TAKING = {_K.COUNT: 24, _K.FINALLY: 8, _K.UNTIL: 8, _K.ONCE: 26, _K.SINCE: 26}  # beside each read
_WIDE_COUNTS = 2.2  # what 64-bit counts of steps multiply the work on them by


def step_instructions(plan: Plan, processor: Processor) -> int:
    values = sum(_value(plan, plan.nodes[index], processor) for index in plan.of_stage(Stage.ROW))
    reports = _PROMPT_REPORT * sum(not plan.stages[root.node].waits for root in plan.graph.roots)
    streams = sum(_stream(plan, index) for index in plan.live) + _further_sweeps(plan)
    return round(_STEP + values + reports + streams * (_WIDE_COUNTS if plan.count_bits == 64 else 1))


def _operation(kind: Kind, of_type: Type, processor: Processor) -> int:
    costs = {each: cost for kinds, cost in _OPERATIONS[of_type].items() for each in kinds}
    return costs[Kind.ADD if of_type.is_integer and kind not in costs else kind][processor]


def _value(plan: Plan, node: Node, processor: Processor) -> float:
    if node.kind in (Kind.INPUT, Kind.CONSTANT):
        return 2 if node.type is Type.BOOL else 0
    if node.kind in (Kind.TAU, Kind.AND, Kind.XOR, Kind.TALLY):
        return _LOGIC
    if node.kind in (Kind.PREV, Kind.SELECT):
        return 4 + node.type.size // 2
    of_type = plan.graph.operand_types(node)[0]
    if node.kind is Kind.CONVERT:
        return _CONVERSIONS[of_type, node.type][processor]
    if node.kind is Kind.MOVING_COUNT:
        return (_LONG_DELAY + 2 * _LOGIC) * (_WIDE_COUNTS if plan.count_bits == 64 else 1)
    if node.kind in MOVING_OPERATORS:
        work = _MOVING_WINDOW + 4 * _operation(MOVING_OPERATORS[node.kind], of_type, processor)
        if node.kind is Kind.MOVING_AVG:
            work += _CONVERSIONS[Type.INT, of_type][processor] + _operation(Kind.DIV, of_type, processor)
        return work if node.upper > 1 else 0
    if node.kind is Kind.SUB and plan.nodes[node.operands[1].node].constant == bytes(of_type.size):
        return 0  # as in `x == 0.0`, where the compiler drops it
    cost = _operation(node.kind, of_type, processor)
    by_bits = node.type is Type.BOOL and of_type.is_float and cost > 10
    constant = any(plan.nodes[ref.node].kind is Kind.CONSTANT for ref in node.operands)
    return cost * _AGAINST_A_CONSTANT if by_bits and constant else cost


def _stream(plan: Plan, index: int) -> int:
    node, stage, burst = plan.nodes[index], plan.stages[index], plan.bursts[index]
    work = 0
    if stage is Stage.PROMPT and node.kind.looks_back:
        work = _LOGIC if node.upper == UNBOUNDED else _COUNTER * (node.upper > node.lower)
        work += _LONG_DELAY if node.lower > WORD_STEPS else _SHORT_DELAY * (node.lower > 0)
    elif stage is Stage.PROMPT:
        work = _LOGIC * (len(node.operands) + 1 if node.kind is Kind.COUNT else 1)
    elif stage is Stage.FIRST_WAIT:
        work = _FIRST_WAIT
    elif stage is Stage.LATE:
        work = (burst.pieces + 1) * _round(plan, index)
        if node.kind.looks_ahead or node.kind.looks_back:
            work += max(burst.reads - burst.pieces + 1, 1) * max(
                _read(plan, index, ref.node) for ref in node.operands
            )
    if stage.waits:
        work += burst.pieces * _REPORT * len(plan.reports.get(index, ()))
    if index in plan.readers:
        places = sum(1 + plan.nodes[reader.node].kind.looks_back for reader in plan.readers[index])
        work += (burst.pieces + 1) * _ROOM * (stage is Stage.LATE) + _LOGIC * places
        if ring := plan.rings[index]:
            # A run that is followed by another is written out as bits: the last row's, and then this row's.
            fresh = min(burst.true_steps + burst.false_steps, ring * (burst.pieces - 1))
            work += burst.pieces * (_APPEND + _RING_WORD) + _RING_WORD * (words(ring) + words(fresh))
    return work


def _read(plan: Plan, reader: int, operand: int) -> int:
    return (_READ_RING if plan.rings[operand] else _READ_NEWEST) + _TAKING.get(plan.nodes[reader].kind, 0)


def _round(plan: Plan, index: int) -> int:
    """Once round a late node's loop. A past operator reads each operand in two places."""
    node = plan.nodes[index]
    reads = sum(_read(plan, index, ref.node) for ref in node.operands)
    if node.kind.looks_back:
        return _DECISION[node.kind] + 2 * reads - len(node.operands) * _TAKING[node.kind]
    if all(plan.rings[ref.node] and plan.bursts[ref.node].pieces == 1 for ref in node.operands):
        reads -= _READ_RING - _READ_PAST_RING  # the operand that is behind is read in its newest run
    return _DECISION[node.kind] + reads


def _further_sweeps(plan: Plan) -> int:
    """Each time a burst outgrows its ring, every late node is visited again, and may cut a piece in two."""
    late = plan.of_stage(Stage.LATE)
    sweeps = 0
    for index in late:
        if index in plan.readers and plan.rings[index] < plan.room_for_burst(index):
            spare = plan.rings[index] - plan.backlogs[index]
            sweeps += min(plan.bursts[index].pieces - 1, plan.delays[index].burst // spare + 1)
    return sweeps * sum(2 * _round(plan, index) + _REPORT for index in late)
