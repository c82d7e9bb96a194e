"""Integer arithmetic as the monitor does it, for the places where a constant is required."""

import operator
from collections.abc import Callable

from mltlkit.common.formula import Formula, walk
from mltlkit.common.operators import Op, Type

INT_RANGE = range(-(2**31), 2**31)


def wrap(number: int, kind: Type = Type.INT) -> int:
    return (number - kind.least) % (1 << kind.bits) + kind.least


def _divide(dividend: int, divisor: int) -> int:
    quotient = abs(dividend) // abs(divisor)
    return quotient if (dividend < 0) == (divisor < 0) else -quotient


_ARITHMETIC: dict[Op, Callable[..., int]] = {
    Op.NEG: operator.neg,
    Op.ABS: abs,
    Op.ADD: operator.add,
    Op.SUB: operator.sub,
    Op.MUL: operator.mul,
    Op.DIV: _divide,
    Op.MOD: lambda dividend, divisor: dividend - divisor * _divide(dividend, divisor),
    Op.POW: lambda base, exponent: pow(base, exponent, 2**64),
    Op.BIT_NOT: operator.invert,
    Op.BIT_AND: operator.and_,
    Op.BIT_XOR: operator.xor,
    Op.BIT_OR: operator.or_,
    Op.SHL: operator.lshift,
    Op.SHR: operator.rshift,
    Op.MIN: lambda *numbers: min(numbers),
    Op.MAX: lambda *numbers: max(numbers),
    Op.SUM: lambda *numbers: sum(numbers),
    Op.TO_INT: int,
    Op.TO_INT64: int,
    Op.SELECT: lambda condition, if_true, if_false: if_true if condition else if_false,
    Op.EQ: operator.eq,
    Op.NE: operator.ne,
    Op.LT: operator.lt,
    Op.LE: operator.le,
    Op.GT: operator.gt,
    Op.GE: operator.ge,
    Op.NOT: operator.not_,
    Op.AND: operator.and_,
    Op.OR: operator.or_,
    Op.IMPLIES: operator.le,
    Op.IFF: operator.eq,
    Op.XOR: operator.ne,
}


def constant_value(formula: Formula, spend: Callable[[int], None], wrapping: bool = True) -> int | None:
    """The value of an int or bool formula, or None if it depends on the trace or a float, or divides by zero.

    Without `wrapping`, an overflow, or a shift by the type's width or more, raises OverflowError.
    """
    values: dict[Formula, int] = {}
    for node in walk([formula]):
        spend(1)
        operands = [values[operand] for operand in node.operands]
        if node.type.is_float:
            return None
        if node.op is Op.CONSTANT:
            values[node] = int(node.value)
        elif node.op not in _ARITHMETIC or (node.op in (Op.DIV, Op.MOD) and operands[1] == 0):
            return None
        else:
            if node.op in (Op.SHL, Op.SHR):
                if not wrapping and operands[1] not in range(node.type.bits):
                    raise OverflowError
                operands[1] %= node.type.bits
            exact = _ARITHMETIC[node.op](*operands)
            values[node] = wrap(exact, node.type) if node.type.is_integer else int(exact)
            if not wrapping and node.op is Op.POW:
                base, exponent = operands
                exact = base ** min(exponent, 64 + exponent % 2)  # as far as it takes to overflow
            if not wrapping and values[node] != exact:
                raise OverflowError
    return values[formula]
