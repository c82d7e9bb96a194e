"""Operators on columns of known values. `term_values` says the same in z3's terms."""

import operator
from collections.abc import Callable, Sequence
from functools import partial, reduce
from typing import Any

import numpy as np
from numpy.typing import NDArray

from mltlkit.common.operators import Family, Op, Type
from mltlkit.harness.semantics.c_library import call_c_library
from mltlkit.harness.semantics.rules import CONNECTIVES

Array = NDArray[Any]
DTYPES = {kind: np.dtype(kind.dtype).type for kind in Type}

COMPARISONS: dict[Op, Callable[[Any, Any], Any]] = {
    Op.EQ: operator.eq,
    Op.NE: operator.ne,
    Op.LT: operator.lt,
    Op.LE: operator.le,
    Op.GT: operator.gt,
    Op.GE: operator.ge,
}
# The comparison of (satisfying elements, n) that each counting operator makes.
COUNTS = {Op.FOREXACTLY: Op.EQ, Op.FORATLEAST: Op.GE, Op.FORATMOST: Op.LE}
# These serve numpy's columns and z3's terms alike. Each also holds wherever the exact comparison does.
WITHIN_TOLERANCE: dict[Op, Callable[[Any, Any, Any, Callable[[Any], Any]], Any]] = {
    Op.EQ: lambda x, y, epsilon, magnitude: magnitude(x - y) < epsilon,
    Op.LE: lambda x, y, epsilon, magnitude: x < y + epsilon,
    Op.GE: lambda x, y, epsilon, magnitude: x > y - epsilon,
}
PLAIN_ARITHMETIC: dict[Op, Callable[..., Any]] = {
    Op.NEG: operator.neg,
    Op.ADD: operator.add,
    Op.SUB: operator.sub,
    Op.MUL: operator.mul,
    Op.BIT_NOT: operator.invert,
    Op.BIT_AND: operator.and_,
    Op.BIT_XOR: operator.xor,
    Op.BIT_OR: operator.or_,
}


def _bits(column: Array) -> int:
    return 8 * column.dtype.itemsize


def _unsigned(column: Array) -> Array:
    return column.astype(f"uint{_bits(column)}")


def _remainder(dividend: Array, divisor: Array) -> Array:
    # Dividing the least int by -1 overflows, and like a division by 0 leaves nothing.
    return np.asarray(np.fmod(dividend, np.where((divisor == 0) | (divisor == -1), 1, divisor)))


def _quotient(dividend: Array, divisor: Array) -> Array:
    trivial = (divisor == 0) | (divisor == -1)
    multiple = dividend - _remainder(dividend, divisor)
    return np.where(trivial, dividend * divisor, multiple // np.where(trivial, 1, divisor))


def _power(base: Array, exponent: Array) -> Array:
    # Only a wrapped TAU makes an exponent negative, and it stands for the step number.
    return np.asarray(np.power(_unsigned(base), _unsigned(exponent)).astype(base.dtype))


_INT_ARITHMETIC: dict[Op, Callable[..., Any]] = {
    **PLAIN_ARITHMETIC,
    Op.ABS: np.abs,
    Op.DIV: _quotient,
    Op.MOD: _remainder,
    Op.POW: _power,
    Op.SHL: lambda value, count: value << count % _bits(value),
    Op.SHR: lambda value, count: value >> count % _bits(value),
}
_FLOAT_ARITHMETIC: dict[Op, Callable[..., Any]] = {
    **PLAIN_ARITHMETIC,
    Op.ABS: np.abs,
    Op.SQRT: np.sqrt,
    Op.DIV: np.divide,
    Op.MOD: np.fmod,
    Op.POW: partial(call_c_library, "pow"),
}


def _compare_floats(op: Op, x: Array, y: Array, epsilon: float) -> Any:
    if op is Op.NE:
        return ~_compare_floats(Op.EQ, x, y, epsilon)
    exact = COMPARISONS[op](x, y)
    if op not in WITHIN_TOLERANCE:
        return exact
    return exact | WITHIN_TOLERANCE[op](x, y, x.dtype.type(epsilon), np.abs)


def compute(op: Op, operands: Sequence[Array], epsilon: float) -> Any:
    """Any operator that needs nothing but its operands on the same row."""
    if op.family is Family.LOGIC:
        return CONNECTIVES[op](*operands)
    if op.family is Family.FOLD:
        return reduce(operator.and_ if op is Op.FOREACH else operator.or_, operands)
    if op.family is Family.COUNT:
        return COMPARISONS[COUNTS[op]](np.sum(operands[1:], axis=0), operands[0])
    floats = operands[0].dtype.kind == "f"
    with np.errstate(all="ignore"):
        if op.family is Family.ARITHMETIC:
            return (_FLOAT_ARITHMETIC if floats else _INT_ARITHMETIC)[op](*operands)
        return (
            _compare_floats(op, operands[0], operands[1], epsilon) if floats else COMPARISONS[op](*operands)
        )
