"""The temporal operators, in terms of the instructions that R2U2's monitor runs correctly.

Its SINCE is right only when the left operand is a literal: otherwise it turns true again after that operand
has failed. So `p S[0,w] q` is written as a loop of five instructions, whatever the width:

    s = q || (p && O[0,w] q && O[1,1] s)

The window stands inside the loop so that an undecided `p` never holds up a step that `q` alone decides.
Trigger is the dual.
"""

from mltlkit.common.operators import Op
from mltlkit.compiler.backends.r2u2.instructions import (
    FALSE,
    TRUE,
    Operand,
    StreamCode,
    StreamInstruction,
    stream,
)

# The monitor has no unary temporal operators: each is a binary one with a literal on its left.
WINDOWS = {
    Op.FINALLY: (StreamCode.UNTIL, TRUE),
    Op.GLOBALLY: (StreamCode.RELEASE, FALSE),
    Op.ONCE: (StreamCode.SINCE, TRUE),
    Op.HISTORICALLY: (StreamCode.TRIGGER, FALSE),
}
_CONNECTIVES = {
    StreamCode.SINCE: (TRUE, StreamCode.AND, StreamCode.OR),
    StreamCode.TRIGGER: (FALSE, StreamCode.OR, StreamCode.AND),
}
_LENGTH = 5


def recurrence(code: StreamCode, p: Operand, q: Operand, width: int, start: int) -> list[StreamInstruction]:
    """The loop's instructions, to be placed from index `start`. The last gives its verdicts."""
    literal, inner, outer = _CONNECTIVES[code]
    window, alive, before, carried, result = map(stream, range(start, start + _LENGTH))
    return [
        StreamInstruction(code, literal, q, 0, width),
        StreamInstruction(inner, p, window),
        StreamInstruction(code, literal, result, 1, 1),
        StreamInstruction(inner, alive, before),
        StreamInstruction(outer, q, carried),
    ]


def match_recurrence(streams: list[StreamInstruction], end: int) -> StreamInstruction | None:
    """The single instruction that a loop stands for, if one ends at index `end`."""
    start = end + 1 - _LENGTH
    if start < 0 or streams[start].code not in _CONNECTIVES:
        return None
    code, _, q, _, width = streams[start]
    p = streams[start + 1].left
    if streams[start : end + 1] != recurrence(code, p, q, width, start):
        return None
    return StreamInstruction(code, p, q, 0, width)
