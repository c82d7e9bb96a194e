"""The one table that describes every operator of a typed formula."""

from enum import Enum, auto


class Type(Enum):
    """Enums are ints here; only `Signal.members` remembers their names."""

    BOOL = "bool"
    INT = "int"
    FLOAT = "float"


class Family(Enum):
    LEAF = auto()
    MEMORY = auto()
    LOGIC = auto()
    FUTURE = auto()
    PAST = auto()
    FOLD = auto()
    COUNT = auto()
    COMPARISON = auto()
    ARITHMETIC = auto()


_ANY = tuple(Type)
_BOOL = (Type.BOOL,)
_INT = (Type.INT,)
_FLOAT = (Type.FLOAT,)
_NUMBER = (Type.INT, Type.FLOAT)


class Op(Enum):
    """Columns: symbol, family, arity (None: any), binding level (1 is tightest), operand types, dual.

    The dual of `op` is the operator for which `op(p, q)` equals `!dual(!p, !q)`; only the universal
    member of each pair names it.
    """

    SIGNAL = ("signal", Family.LEAF, 0, 1, ())
    CONSTANT = ("constant", Family.LEAF, 0, 1, ())
    TAU = ("TAU", Family.LEAF, 0, 1, ())
    PREV = ("prev", Family.MEMORY, 2, 1, _ANY)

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

    EQ = ("==", Family.COMPARISON, 2, 7, _NUMBER)
    NE = ("!=", Family.COMPARISON, 2, 7, _NUMBER)
    LT = ("<", Family.COMPARISON, 2, 6, _NUMBER)
    LE = ("<=", Family.COMPARISON, 2, 6, _NUMBER)
    GT = (">", Family.COMPARISON, 2, 6, _NUMBER)
    GE = (">=", Family.COMPARISON, 2, 6, _NUMBER)

    NEG = ("-", Family.ARITHMETIC, 1, 2, _NUMBER)
    ABS = ("abs", Family.ARITHMETIC, 1, 1, _NUMBER)
    SQRT = ("sqrt", Family.ARITHMETIC, 1, 1, _FLOAT)
    ADD = ("+", Family.ARITHMETIC, 2, 4, _NUMBER)
    SUB = ("-", Family.ARITHMETIC, 2, 4, _NUMBER)
    MUL = ("*", Family.ARITHMETIC, 2, 3, _NUMBER)
    DIV = ("/", Family.ARITHMETIC, 2, 3, _NUMBER)
    MOD = ("%", Family.ARITHMETIC, 2, 3, _NUMBER)
    POW = ("pow", Family.ARITHMETIC, 2, 3, _NUMBER)
    BIT_NOT = ("~", Family.ARITHMETIC, 1, 2, _INT)
    BIT_AND = ("&", Family.ARITHMETIC, 2, 8, _INT)
    BIT_XOR = ("^", Family.ARITHMETIC, 2, 9, _INT)
    BIT_OR = ("|", Family.ARITHMETIC, 2, 10, _INT)
    SHL = ("<<", Family.ARITHMETIC, 2, 5, _INT)
    SHR = (">>", Family.ARITHMETIC, 2, 5, _INT)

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
