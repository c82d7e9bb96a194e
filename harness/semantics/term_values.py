"""Operators on the z3 terms of one row: bits, bit vectors and IEEE floats."""

import math
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import z3

from mltlkit.common.formula import Value
from mltlkit.common.operators import Family, Op, Type
from mltlkit.harness.semantics import known_values
from mltlkit.harness.semantics.bits import Term, all_of, any_of, as_term, negation
from mltlkit.harness.semantics.known_values import COMPARISONS, COUNTS, PLAIN_ARITHMETIC, WITHIN_TOLERANCE

INT = z3.BitVecSort(32)
SORTS = {
    Type.BOOL: z3.BoolSort(),
    Type.INT: INT,
    Type.FLOAT: z3.Float64(),
    Type.INT64: z3.BitVecSort(64),
    Type.FLOAT32: z3.Float32(),
}


def _type_of(term: Term) -> Type:
    return next(kind for kind, sort in SORTS.items() if sort == as_term(term).sort())


def literal(value: Value, kind: Type) -> Term:
    if kind is Type.BOOL:
        return bool(value)
    if kind.is_integer:
        return z3.BitVecVal(value, SORTS[kind])
    # By its bits: z3.FPVal goes through decimal text.
    pattern = int.from_bytes(kind.pack(kind.rounded(value)), "little")
    return z3.simplify(z3.fpBVToFP(z3.BitVecVal(pattern, kind.bits), SORTS[kind]))


def known_value(term: Term) -> Value | None:
    """What z3 computes for a term without variables, and None for any other."""
    term = z3.simplify(as_term(term))
    if z3.is_true(term) or z3.is_false(term):
        return bool(z3.is_true(term))
    if z3.is_bv_value(term):
        return int(term.as_signed_long())
    if not z3.is_fp_value(term):
        return None
    if term.isNaN():
        return math.nan
    kind = _type_of(term)
    return kind.unpack(z3.simplify(z3.fpToIEEEBV(term)).as_long().to_bytes(kind.size, "little"))


def _power(base: Term, exponent: Term) -> Term:
    known, bits = known_value(exponent), base.size()
    result = one = z3.BitVecVal(1, bits)
    for bit in range(bits if known is None else (int(known) % 2**bits).bit_length()):
        if known is None:
            result = result * z3.If(z3.Extract(bit, bit, exponent) == 1, base, one)
        elif int(known) >> bit & 1:
            result = result * base
        base = base * base
    return result


def _outside_z3(op: Op) -> Callable[..., Term]:
    """For a function that z3 lacks, and of which it knows only that equal operands give equal results."""

    def operate(*operands: Term) -> Term:
        kind, values = _type_of(operands[0]), [known_value(operand) for operand in operands]
        if None in values:
            return z3.Function(f"{kind.value} {op.symbol}", *[SORTS[kind]] * (len(operands) + 1))(*operands)
        return literal(
            known_values.compute(op, [np.array([each], kind.dtype) for each in values], 0)[0], kind
        )

    return operate


_LOGIC: dict[Op, Callable[[Sequence[Term]], Term]] = {
    Op.NOT: lambda bits: negation(bits[0]),
    Op.AND: all_of,
    Op.OR: any_of,
    Op.IMPLIES: lambda bits: any_of((negation(bits[0]), bits[1])),
    Op.IFF: lambda bits: any_of((all_of(bits), negation(any_of(bits)))),
    Op.XOR: lambda bits: all_of((any_of(bits), negation(all_of(bits)))),
    Op.FOREACH: all_of,
    Op.FORSOME: any_of,
}
_CARDINALITY = {Op.FOREXACTLY: z3.PbEq, Op.FORATLEAST: z3.PbGe, Op.FORATMOST: z3.PbLe}
_INT_ARITHMETIC: dict[Op, Callable[..., Term]] = {
    **PLAIN_ARITHMETIC,
    Op.ABS: lambda value: z3.If(value < 0, -value, value),
    Op.DIV: lambda left, right: z3.If(right == 0, right, left / right),
    Op.MOD: lambda left, right: z3.If(right == 0, right, z3.SRem(left, right)),
    Op.POW: _power,
    Op.SHL: lambda value, count: value << (count & value.size() - 1),
    Op.SHR: lambda value, count: value >> (count & value.size() - 1),
}
# z3's Python operators round to nearest, ties to even.
_FLOAT_ARITHMETIC: dict[Op, Callable[..., Term]] = {
    **PLAIN_ARITHMETIC,
    Op.ABS: z3.fpAbs,
    Op.SQRT: lambda value: z3.fpSqrt(z3.RNE(), value),
    Op.DIV: lambda left, right: left / right,
    Op.MOD: _outside_z3(Op.MOD),
    Op.POW: _outside_z3(Op.POW),
}
# On floats z3's own `==` is identity, under which NaN equals NaN and 0.0 differs from -0.0.
_FLOAT_COMPARISONS: dict[Op, Callable[[Any, Any], Term]] = {**COMPARISONS, Op.EQ: z3.fpEQ}


def _counted(op: Op, count: Term, bits: Sequence[Term]) -> Term:
    known = known_value(count)
    if known is not None and 0 <= known <= len(bits):
        # z3 solves its own cardinality constraints far faster than a chain of adders.
        return _CARDINALITY[op]([(as_term(bit), 1) for bit in bits], known)
    one, zero = literal(1, Type.INT), literal(0, Type.INT)
    return COMPARISONS[COUNTS[op]](sum((z3.If(bit, one, zero) for bit in bits), zero), count)


def _compare_floats(op: Op, x: Term, y: Term, epsilon: float) -> Term:
    if op is Op.NE:
        return z3.Not(_compare_floats(Op.EQ, x, y, epsilon))
    exact = _FLOAT_COMPARISONS[op](x, y)
    if op not in WITHIN_TOLERANCE or not epsilon:
        return exact
    return z3.Or(exact, WITHIN_TOLERANCE[op](x, y, literal(epsilon, _type_of(x)), z3.fpAbs))


def compute(op: Op, operands: Sequence[Term], epsilon: float) -> Term:
    """Any operator that needs nothing but its operands on the same row."""
    if op in _LOGIC:
        return _LOGIC[op](operands)
    if op.family is Family.COUNT:
        return _counted(op, operands[0], operands[1:])
    floats = z3.is_fp(operands[0])
    if op.family is Family.ARITHMETIC:
        return (_FLOAT_ARITHMETIC if floats else _INT_ARITHMETIC)[op](*operands)
    return _compare_floats(op, operands[0], operands[1], epsilon) if floats else COMPARISONS[op](*operands)
