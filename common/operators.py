"""The table of types, and the table that describes every operator of a typed formula."""

import math
import struct
from array import array
from collections.abc import Collection, Iterable
from enum import Enum, auto
from typing import Self


class Type(Enum):
    """Columns: name in the language (the member's value), number in bytecode, bits, `struct` code, C type.

    Enums are ints here; only `Signal.members` remembers their names.
    """

    BOOL = ("bool", 0, 1, "?", "bool")
    INT = ("int", 1, 32, "i", "int32_t")
    FLOAT = ("float", 2, 64, "d", "double")
    INT64 = ("int64", 3, 64, "q", "int64_t")
    FLOAT32 = ("float32", 4, 32, "f", "float")

    _value_: str

    def __new__(cls, word: str, *_: object) -> Self:
        member = object.__new__(cls)
        member._value_ = word
        return member

    def __init__(self, word: str, number: int, bits: int, code: str, c_type: str) -> None:
        self.number = number
        self.bits = bits
        self.c_type = c_type
        self.is_integer = code in "iq"
        self.is_float = code in "fd"
        self.dtype = f"{'float' if self.is_float else 'int'}{bits}" if bits > 1 else "bool"  # numpy's name
        self._packing = struct.Struct(f"<{code}")
        self.size = self._packing.size  # in bytes

    @property
    def least(self) -> int:
        """Of an integer type."""
        return -(1 << self.bits - 1)

    @property
    def greatest(self) -> int:
        """Of an integer type."""
        return (1 << self.bits - 1) - 1

    def rounded(self, value: float) -> float:
        """The nearest value of a float type; infinite beyond its range."""
        return float(array(self._packing.format[-1], [value])[0])

    def neighbour(self, value: float, towards: float) -> float:
        """The next value of a float type, as C's `nextafter` gives it."""
        step = math.nextafter(value, towards)
        if self.bits == 64 or step == value:
            return step
        if value == 0:
            return math.copysign(self.unpack((1).to_bytes(self.size, "little")), step)
        # Within one sign, floats are ordered as their bit patterns are.
        pattern = int.from_bytes(self.pack(value), "little") + (1 if abs(step) > abs(value) else -1)
        return float(self.unpack(pattern.to_bytes(self.size, "little")))

    def pack(self, value: bool | int | float) -> bytes:
        """The value's bit pattern, little-endian."""
        return self._packing.pack(value)

    def unpack(self, packed: bytes) -> bool | int | float:
        value: bool | int | float = self._packing.unpack(packed)[0]
        return value


INTEGERS = tuple(kind for kind in Type if kind.is_integer)
FLOATS = tuple(kind for kind in Type if kind.is_float)
NUMBERS = tuple(kind for kind in Type if kind is not Type.BOOL)


class Family(Enum):
    LEAF = auto()
    MEMORY = auto()
    MOVING = auto()  # over its operand's last `Formula.upper` steps
    LOGIC = auto()
    FUTURE = auto()
    PAST = auto()
    FOLD = auto()
    COUNT = auto()
    COMPARISON = auto()
    PREDICATE = auto()  # one number to a bool
    ARITHMETIC = auto()  # the result has the operands' type
    REDUCTION = auto()  # likewise, over any number of operands from the left
    CONVERSION = auto()
    CHOICE = auto()


_ANY = tuple(Type)
_BOOL = (Type.BOOL,)


class Op(Enum):
    """Columns: symbol, family, arity (None: any), binding level (1 is tightest), operand types, dual.

    The dual of `op` is the operator for which `op(p, q)` equals `!dual(!p, !q)`; only the universal
    member of each pair names it.
    """

    SIGNAL = ("signal", Family.LEAF, 0, 1, ())
    CONSTANT = ("constant", Family.LEAF, 0, 1, ())
    TAU = ("TAU", Family.LEAF, 0, 1, ())
    PREV = ("prev", Family.MEMORY, 2, 1, _ANY)
    MOVING_SUM = ("moving_sum", Family.MOVING, 1, 1, NUMBERS)
    MOVING_AVG = ("moving_avg", Family.MOVING, 1, 1, FLOATS)  # the front end converts integers
    MOVING_MIN = ("moving_min", Family.MOVING, 1, 1, NUMBERS)
    MOVING_MAX = ("moving_max", Family.MOVING, 1, 1, NUMBERS)
    MOVING_COUNT = ("moving_count", Family.MOVING, 1, 1, _BOOL)

    NOT = ("!", Family.LOGIC, 1, 2, _BOOL)
    AND = ("&&", Family.LOGIC, 2, 13, _BOOL, "OR")
    OR = ("||", Family.LOGIC, 2, 14, _BOOL)
    IMPLIES = ("->", Family.LOGIC, 2, 15, _BOOL)
    IFF = ("<->", Family.LOGIC, 2, 15, _BOOL, "XOR")
    XOR = ("xor", Family.LOGIC, 2, 15, _BOOL)

    GLOBALLY = ("G", Family.FUTURE, 1, 11, _BOOL, "FINALLY")
    FINALLY = ("F", Family.FUTURE, 1, 11, _BOOL)
    UNTIL = ("U", Family.FUTURE, 2, 12, _BOOL)
    RELEASE = ("R", Family.FUTURE, 2, 12, _BOOL, "UNTIL")
    HISTORICALLY = ("H", Family.PAST, 1, 11, _BOOL, "ONCE")
    ONCE = ("O", Family.PAST, 1, 11, _BOOL)
    SINCE = ("S", Family.PAST, 2, 12, _BOOL)
    TRIGGER = ("T", Family.PAST, 2, 12, _BOOL, "SINCE")

    FOREACH = ("foreach", Family.FOLD, None, 1, _BOOL, "FORSOME")
    FORSOME = ("forsome", Family.FOLD, None, 1, _BOOL)
    FOREXACTLY = ("forexactly", Family.COUNT, None, 1, _BOOL)
    FORATLEAST = ("foratleast", Family.COUNT, None, 1, _BOOL)
    FORATMOST = ("foratmost", Family.COUNT, None, 1, _BOOL)

    EQ = ("==", Family.COMPARISON, 2, 7, NUMBERS)
    NE = ("!=", Family.COMPARISON, 2, 7, NUMBERS)
    LT = ("<", Family.COMPARISON, 2, 6, NUMBERS)
    LE = ("<=", Family.COMPARISON, 2, 6, NUMBERS)
    GT = (">", Family.COMPARISON, 2, 6, NUMBERS)
    GE = (">=", Family.COMPARISON, 2, 6, NUMBERS)

    NEG = ("-", Family.ARITHMETIC, 1, 2, NUMBERS)
    ABS = ("abs", Family.ARITHMETIC, 1, 1, NUMBERS)
    SQRT = ("sqrt", Family.ARITHMETIC, 1, 1, FLOATS)
    ADD = ("+", Family.ARITHMETIC, 2, 4, NUMBERS)
    SUB = ("-", Family.ARITHMETIC, 2, 4, NUMBERS)
    MUL = ("*", Family.ARITHMETIC, 2, 3, NUMBERS)
    DIV = ("/", Family.ARITHMETIC, 2, 3, NUMBERS)
    MOD = ("%", Family.ARITHMETIC, 2, 3, NUMBERS)
    POW = ("pow", Family.ARITHMETIC, 2, 3, NUMBERS)
    BIT_NOT = ("~", Family.ARITHMETIC, 1, 2, INTEGERS)
    BIT_AND = ("&", Family.ARITHMETIC, 2, 8, INTEGERS)
    BIT_XOR = ("^", Family.ARITHMETIC, 2, 9, INTEGERS)
    BIT_OR = ("|", Family.ARITHMETIC, 2, 10, INTEGERS)
    SHL = ("<<", Family.ARITHMETIC, 2, 5, INTEGERS)
    SHR = (">>", Family.ARITHMETIC, 2, 5, INTEGERS)

    FLOOR = ("floor", Family.ARITHMETIC, 1, 1, FLOATS)
    CEIL = ("ceil", Family.ARITHMETIC, 1, 1, FLOATS)
    SIN = ("sin", Family.ARITHMETIC, 1, 1, FLOATS)
    COS = ("cos", Family.ARITHMETIC, 1, 1, FLOATS)
    TAN = ("tan", Family.ARITHMETIC, 1, 1, FLOATS)
    ASIN = ("asin", Family.ARITHMETIC, 1, 1, FLOATS)
    ACOS = ("acos", Family.ARITHMETIC, 1, 1, FLOATS)
    ATAN = ("atan", Family.ARITHMETIC, 1, 1, FLOATS)
    ATAN2 = ("atan2", Family.ARITHMETIC, 2, 1, FLOATS)
    EXP = ("exp", Family.ARITHMETIC, 1, 1, FLOATS)
    LOG = ("log", Family.ARITHMETIC, 1, 1, FLOATS)
    ISNAN = ("isnan", Family.PREDICATE, 1, 1, FLOATS)

    MIN = ("min", Family.REDUCTION, None, 1, NUMBERS)
    MAX = ("max", Family.REDUCTION, None, 1, NUMBERS)
    SUM = ("sum", Family.REDUCTION, None, 1, NUMBERS)
    NORM = ("norm", Family.REDUCTION, None, 1, FLOATS)

    TO_INT = ("int", Family.CONVERSION, 1, 1, NUMBERS)
    TO_INT64 = ("int64", Family.CONVERSION, 1, 1, NUMBERS)
    TO_FLOAT = ("float", Family.CONVERSION, 1, 1, NUMBERS)
    TO_FLOAT32 = ("float32", Family.CONVERSION, 1, 1, NUMBERS)

    SELECT = ("?:", Family.CHOICE, 3, 16, _ANY)  # the types are those of the two sides, after the condition

    def __init__(
        self,
        symbol: str,
        family: Family,
        arity: int | None,
        level: int,
        operand_types: tuple[Type, ...],
        dual: str | None = None,
    ) -> None:
        self.symbol = symbol
        self.family = family
        self.arity = arity
        self.level = level
        self.operand_types = operand_types
        self.temporal = family in (Family.FUTURE, Family.PAST)
        self._dual = dual

    @property
    def dual(self) -> "Op | None":
        return Op[self._dual] if self._dual else None


CONVERSIONS = {Op[f"TO_{kind.name}"]: kind for kind in NUMBERS}  # and what each gives


def of_families(*families: Family) -> tuple[Op, ...]:
    return tuple(op for op in Op if op.family in families)


# Their value may change from row to row though their operands' do not.
VARYING = (Op.SIGNAL, Op.TAU, *of_families(Family.MEMORY, Family.MOVING))


def require_rows(table: Collection[Enum], needed: Iterable[Enum], what: str) -> None:
    """Called beside a table over operators or types, so that a missing row fails on import, by name."""
    if missing := [f"{type(row).__name__}.{row.name}" for row in needed if row not in table]:
        raise NotImplementedError(f"{', '.join(missing)}: missing from {what}")
