"""Which types a literal can take.

An integer literal can become any number, and a float literal a float32. So can a `?:` that only
chooses between such literals. A mask such as `~0xFF` can become an int64.
"""

import math
from collections.abc import Iterator

from mltlkit.common.formula import Formula
from mltlkit.common.operators import Op, Type
from mltlkit.compiler.frontend.values import Literal, Value


def fits(number: float, kind: Type) -> bool:
    """A float may be rounded, but not to infinity or to zero."""
    if kind.is_integer:
        return kind.least <= number <= kind.greatest
    rounded = kind.rounded(number)
    return math.isfinite(rounded) and (rounded != 0 or number == 0)


def narrowest_type(number: int) -> Type:
    """For an integer literal that meets no type."""
    return next(kind for kind in (Type.INT, Type.INT64, Type.FLOAT) if fits(number, kind))


def can_take(value: Value, kind: Type) -> bool:
    """Whether `value` has the type, or is a literal of a sort that may take it."""
    if isinstance(value, Literal):
        return kind is not Type.BOOL
    if not isinstance(value, Formula):
        return False
    if value.type is kind or (kind is Type.INT64 and is_inverted_literal(value)):
        return True
    chooses_ints = value.type is Type.INT and value.op is Op.SELECT and kind is not Type.BOOL
    return (chooses_ints or (value.type, kind) == (Type.FLOAT, Type.FLOAT32)) and all(
        node.op in (Op.SELECT, Op.CONSTANT) for node in choices(value)
    )


def is_inverted_literal(formula: Formula) -> bool:
    """Not if the literal is negative, since 0xFFFF0000 would gain 32 set bits by widening."""
    if formula.op is not Op.BIT_NOT:
        return False
    (operand,) = formula.operands
    return operand.op is Op.CONSTANT and operand.value >= 0


def choices(formula: Formula) -> Iterator[Formula]:
    """`formula` and, below each `?:`, its two sides: every node once, after its sides."""
    seen: set[Formula] = set()
    pending = [(formula, False)]
    while pending:
        node, sides_done = pending.pop()
        if sides_done:
            yield node
        elif node not in seen:
            seen.add(node)
            pending.append((node, True))
            pending += ((side, False) for side in node.operands[1:] if node.op is Op.SELECT)
