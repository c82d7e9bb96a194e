"""Operators on columns of known values. `term_values` says the same in z3's terms."""

import operator
from collections.abc import Callable, Sequence
from functools import reduce
from typing import Any

import numpy as np
from numpy.typing import NDArray

from mltlkit.common.operators import Family, Op, Type
from mltlkit.harness.semantics.rules import CONNECTIVES

Array = NDArray[Any]
DTYPES = {Type.BOOL: np.bool_, Type.INT: np.int32, Type.FLOAT: np.float64}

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
# These serve numpy's columns and z3's terms alike.
TOLERANT_COMPARISONS: dict[Op, Callable[[Any, Any, Any, Callable[[Any], Any]], Any]] = {
    Op.EQ: lambda x, y, epsilon, magnitude: magnitude(x - y) < epsilon,
    Op.NE: lambda x, y, epsilon, magnitude: ~(magnitude(x - y) < epsilon),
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
    Op.SHL: lambda value, count: value << (count & 31),
    Op.SHR: lambda value, count: value >> (count & 31),
}


def _remainder(dividend: Array, divisor: Array) -> Array:
    return np.where(divisor == 0, 0, np.fmod(dividend.astype(np.int64), divisor)).astype(np.int32)


def _quotient(dividend: Array, divisor: Array) -> Array:
    multiple = dividend.astype(np.int64) - _remainder(dividend, divisor)
    return np.where(divisor == 0, 0, multiple // divisor).astype(np.int32)


def _power(base: Array, exponent: Array) -> Array:
    # Only a wrapped TAU makes an exponent negative, and it stands for the step number.
    return np.power(base.astype(np.uint32), exponent.astype(np.uint32)).astype(np.int32)


_INT_ARITHMETIC: dict[Op, Callable[..., Any]] = {
    **PLAIN_ARITHMETIC,
    Op.ABS: np.abs,
    Op.DIV: _quotient,
    Op.MOD: _remainder,
    Op.POW: _power,
}
_FLOAT_ARITHMETIC: dict[Op, Callable[..., Any]] = {
    **PLAIN_ARITHMETIC,
    Op.ABS: np.abs,
    Op.SQRT: np.sqrt,
    Op.DIV: np.divide,
    Op.MOD: np.fmod,
    Op.POW: np.float_power,  # the platform's pow; np.power has vector versions that round differently
}


def compute(op: Op, operands: Sequence[Array], epsilon: float) -> Any:
    """Any operator that needs nothing but its operands on the same row."""
    if op.family is Family.LOGIC:
        return CONNECTIVES[op](*operands)
    if op.family is Family.FOLD:
        return reduce(operator.and_ if op is Op.FOREACH else operator.or_, operands)
    if op.family is Family.COUNT:
        return COMPARISONS[COUNTS[op]](np.sum(operands[1:], axis=0), operands[0])
    floats = operands[0].dtype == np.float64
    with np.errstate(all="ignore"):
        if op.family is Family.ARITHMETIC:
            return (_FLOAT_ARITHMETIC if floats else _INT_ARITHMETIC)[op](*operands)
        if floats and epsilon and op in TOLERANT_COMPARISONS:
            return TOLERANT_COMPARISONS[op](operands[0], operands[1], epsilon, np.abs)
        return COMPARISONS[op](*operands)
