"""What a `spec.bin` holds: instructions for R2U2's two engines, and labels.

The booleanizer computes one value per slot from a row, and stores some of them as atoms. The temporal engine
turns atoms into streams of verdicts; each of its instructions owns the queue that has its index.
"""

from enum import IntEnum
from string import punctuation
from typing import NamedTuple
from urllib.parse import quote

from mltlkit.common.operators import Op, Type


class ValueCode(IntEnum):
    ILOAD = 1
    FLOAD = 2
    ICONST = 3
    FCONST = 4
    STORE = 5
    BWNEG = 6
    BWAND = 7
    BWOR = 8
    BWXOR = 9
    IEQ = 10
    FEQ = 11
    INEQ = 12
    FNEQ = 13
    IGT = 14
    FGT = 15
    IGTE = 16
    FGTE = 17
    ILT = 18
    FLT = 19
    ILTE = 20
    FLTE = 21
    INEG = 22
    FNEG = 23
    IADD = 24
    FADD = 25
    ISUB = 26
    FSUB = 27
    IMUL = 28
    FMUL = 29
    IDIV = 30
    FDIV = 31
    MOD = 32
    IPOW = 33
    FPOW = 34
    ISQRT = 35
    FSQRT = 36
    IABS = 37
    FABS = 38
    PREV = 39
    TS = 40


_STEMS = {Op.NE: "NEQ", Op.GE: "GTE", Op.LE: "LTE", Op.SIGNAL: "LOAD", Op.CONSTANT: "CONST"}

# By operator and operand type. Most codes are an operator's name behind an I or an F.
VALUE_CODES: dict[tuple[Op, Type], ValueCode] = {
    (op, kind): ValueCode[name]
    for op in Op
    for prefix, kind in (("I", Type.INT), ("F", Type.FLOAT))
    if (name := prefix + _STEMS.get(op, op.name)) in ValueCode.__members__
} | {
    (Op.BIT_NOT, Type.INT): ValueCode.BWNEG,
    (Op.BIT_AND, Type.INT): ValueCode.BWAND,
    (Op.BIT_OR, Type.INT): ValueCode.BWOR,
    (Op.BIT_XOR, Type.INT): ValueCode.BWXOR,
    (Op.MOD, Type.INT): ValueCode.MOD,
    (Op.TAU, Type.INT): ValueCode.TS,
}
VALUE_MEANINGS = {code: meaning for meaning, code in VALUE_CODES.items()}


class ValueInstruction(NamedTuple):
    """Writes the slot `slot`.

    A load's `first` is a column and a constant's is its value. STORE copies slot `first` to atom `second`.
    PREV starts as slot `first`, and copies slot `second` when it runs, which is after its users.
    """

    code: ValueCode
    slot: int
    first: int | float = 0
    second: int = 0

    @property
    def inputs(self) -> tuple[int, ...]:
        """The slots that it reads."""
        if self.code in VALUE_MEANINGS:
            count = VALUE_MEANINGS[self.code][0].arity
        else:
            count = 1 if self.code is ValueCode.STORE else 2
        return (int(self.first), self.second)[:count] if count else ()


class StreamCode(IntEnum):
    """All but the first two are named as in `Op`."""

    LOAD = 29
    RETURN = 28
    FINALLY = 27
    GLOBALLY = 26
    UNTIL = 25
    RELEASE = 24
    NOT = 23
    AND = 22
    OR = 21
    IMPLIES = 20
    XOR = 17
    IFF = 16
    ONCE = 11
    HISTORICALLY = 10
    SINCE = 9
    TRIGGER = 8

    @property
    def op(self) -> Op | None:
        return Op.__members__.get(self.name)

    @property
    def temporal(self) -> bool:
        return self.op is not None and self.op.temporal


class Kind(IntEnum):
    ATOM = 0
    LITERAL = 1
    STREAM = 2
    ABSENT = 3


class Operand(NamedTuple):
    kind: Kind
    value: int = 0


ABSENT = Operand(Kind.ABSENT)
TRUE = Operand(Kind.LITERAL, 1)
FALSE = Operand(Kind.LITERAL, 0)


def stream(index: int) -> Operand:
    return Operand(Kind.STREAM, index)


class StreamInstruction(NamedTuple):
    """RETURN's `right` is a literal: the requirement's id."""

    code: StreamCode
    left: Operand
    right: Operand = ABSENT
    lower: int = 0
    upper: int = 0

    @property
    def inputs(self) -> tuple[int, ...]:
        """The streams that it reads."""
        return tuple(operand.value for operand in (self.left, self.right) if operand.kind is Kind.STREAM)


def stored_label(label: str) -> str:
    """R2U2's monitors end a label at a space, and read ASCII. The rest is escaped as in a URL: `%20`."""
    return quote(label, safe=punctuation.replace("%", ""))


class Label(NamedTuple):
    """Of a requirement, with its id, or of a contract, with three."""

    name: str
    ids: tuple[int, ...]

    def __str__(self) -> str:
        return " ".join(["F" if len(self.ids) == 1 else "C", stored_label(self.name), *map(str, self.ids)])


class Assembly(NamedTuple):
    """Without `values` the monitor takes column N of a row for atom N."""

    values: list[ValueInstruction]
    streams: list[StreamInstruction]
    queue_lengths: list[int]
    labels: list[Label]
