"""Proposing traces by treating floats as real numbers, which z3 solves far faster and in round figures.

Nothing here is trusted: the oracle checks each trace, and a failure to find one proves nothing.
"""

import math
from collections.abc import Sequence
from fractions import Fraction

import numpy as np
import z3

from mltlkit.analysis.solving.budget import Budget, GaveUp
from mltlkit.analysis.solving.windows import ORIGIN, Question, Window, WindowEncoder
from mltlkit.common.formula import Formula, Value
from mltlkit.common.operators import Family, Op, Type
from mltlkit.common.table import Table
from mltlkit.harness.semantics import known_values
from mltlkit.harness.semantics.bits import Term, all_of, any_of, negation
from mltlkit.harness.semantics.known_values import PLAIN_ARITHMETIC

# Wishes are given up from the first rank to the last, and only those that stand in the way.
_LOOKS, _ROUNDING = range(2)
_PATIENCE = 20  # rounds of that, after which a whole rank goes at once
_CLEAR_MARGIN = Fraction(1, 100)
_ROUNDING_MARGIN = Fraction(1, 10**9)
_LARGEST_EXPANDED_POWER = 4
_LARGEST_DEGREE = 64  # of a polynomial, which z3 multiplies out with no regard to time


def propose(question: Question, window: Window, budget: Budget) -> Table | None:
    encoder = _RealEncoder(question, window)
    solver = z3.SimpleSolver()
    solver.add(encoder.claim())
    solver.add(*encoder.facts)
    ranks: dict[Term, int] = {}
    for rank, wish in encoder.wishes:
        switch = z3.Bool(f"wish {len(ranks)}")
        solver.add(any_of((negation(switch), wish)))
        ranks[switch] = rank
    if not budget.satisfiable(solver):
        return None
    rounds = 0
    while not budget.satisfiable(solver, list(ranks)):
        rounds += 1
        blamed = list(solver.unsat_core() if rounds <= _PATIENCE else ranks)
        first = min(ranks[switch] for switch in blamed)
        for switch in [switch for switch in blamed if ranks[switch] == first]:
            del ranks[switch]
    return encoder.table(solver.model())


def _real(value: float | Term) -> Term:
    if not isinstance(value, float):
        return value
    return z3.RealVal(Fraction(repr(value))) if math.isfinite(value) else z3.FreshReal()


def _magnitude(value: Term) -> Term:
    return abs(value) if isinstance(value, float) else z3.If(value < 0, -value, value)


def _plus(value: Term, amount: float) -> Term:
    return value + (amount if isinstance(value, float) else _real(amount))


class _Margins:
    """Wishes that keep the two sides of one comparison apart, on every row."""

    def __init__(self) -> None:
        self.clear: list[Term] = []  # by enough for a reader to see
        self.safe: list[Term] = []  # by enough that rounding to doubles changes nothing

    def less(self, left: Term, right: Term) -> Term:
        low, high = _real(left), _real(right)
        known = [side for side in (left, right) if isinstance(side, float) and math.isfinite(side)]
        size = Fraction(repr(abs(known[0]))) if known and known[0] else Fraction(1)

        def apart(gap: Fraction) -> Term:
            return z3.Or(low + gap <= high, low >= high + gap)

        self.clear.append(apart(_CLEAR_MARGIN * size))
        if not known or not (z3.is_const(low) and z3.is_const(high)):
            self.safe.append(apart(_ROUNDING_MARGIN * max(size, Fraction(1))))
        elif isinstance(right, float):
            # An input against a constant is exact if it stays out of the gap between two doubles.
            self.safe.append(z3.Or(low >= high, low <= _real(math.nextafter(right, -math.inf))))
        else:
            self.safe.append(z3.Or(low >= high, high >= _real(math.nextafter(left, math.inf))))
        return low < high


class _RealEncoder(WindowEncoder):
    """A float is a real term, or a Python float where it is known."""

    def __init__(self, question: Question, window: Window) -> None:
        super().__init__(question, window)
        self.facts: list[Term] = []
        self._degrees: dict[Formula, int] = {}
        self.wishes: list[tuple[int, Term]] = []
        if window.shifted:
            self.wishes += [(_ROUNDING + bits, z3.ULT(ORIGIN, 1 << bits)) for bits in (9, 14, 19, 24)]

    def _variable(self, name: str, kind: Type, stretch: int) -> Term:
        return z3.Real(f"{name}@{stretch}") if kind is Type.FLOAT else super()._variable(name, kind, stretch)

    def _decoded(self, value: Term) -> Value | None:
        if not z3.is_real(value):
            return super()._decoded(value)
        rational = value.approx(20) if z3.is_algebraic_value(value) else value
        return float(rational.as_decimal(400).rstrip("?"))

    def _compute(self, node: Formula, operands: Sequence[list[Term]]) -> list[Term]:
        if self._degree(node) > _LARGEST_DEGREE:
            raise GaveUp("its arithmetic is too large")
        if node.op is Op.CONSTANT and node.type is Type.FLOAT:
            return [float(node.value)] * len(self.ends)
        if node.op is Op.PREV or not node.operands or node.operands[0].type is not Type.FLOAT:
            column = super()._compute(node, operands)
            if node.op is Op.SIGNAL and node.type is Type.INT:
                self.wishes.append((_LOOKS, all_of(z3.ULT(cell, 16) for cell in column)))
            return column
        margins, column = _Margins(), []
        for row in zip(*operands, strict=True):
            self.question.budget.seconds_left()
            if all(isinstance(value, float) for value in row):
                known = [np.array([value]) for value in row]
                column.append(known_values.compute(node.op, known, self._epsilon)[0].item())
            elif node.op.family is Family.ARITHMETIC:
                column.append(self._arithmetic(node.op, *row))
            else:
                column.append(self._comparison(node.op, row[0], row[1], margins))
        if margins.clear:
            self.wishes += [(_LOOKS, all_of(margins.clear)), (_ROUNDING, all_of(margins.safe))]
        return column

    def _degree(self, node: Formula) -> int:
        below = [self._degrees[operand] for operand in node.operands]
        if node.op in (Op.MUL, Op.DIV) and node.type.is_float:
            degree = sum(below)
        elif node.op is Op.POW and node.type.is_float:
            degree = below[0] * _LARGEST_EXPANDED_POWER
        else:
            degree = max(below, default=int(node.op is Op.SIGNAL))
        self._degrees[node] = degree
        return degree

    def _arithmetic(self, op: Op, *operands: Term) -> Term:
        reals = [_real(operand) for operand in operands]
        if op in PLAIN_ARITHMETIC:
            return PLAIN_ARITHMETIC[op](*reals)
        if op is Op.ABS:
            return _magnitude(reals[0])
        if op is Op.DIV:
            self.facts.append(reals[1] != 0)
            return reals[0] / reals[1]
        known = operands[-1] if isinstance(operands[-1], float) else math.nan
        if op is Op.POW and known in range(1, _LARGEST_EXPANDED_POWER + 1):
            return z3.Product([reals[0]] * int(known))
        result = z3.FreshReal()
        if op is Op.SQRT:
            self.facts += [result >= 0, result * result == reals[0]]
        elif op is Op.MOD:
            self.facts += [result >= 0, result < _magnitude(reals[1]), result == reals[0]]
        return result

    def _comparison(self, op: Op, left: Term, right: Term, margins: _Margins) -> Term:
        epsilon = self._epsilon
        if op is Op.LT:
            return margins.less(left, right)
        if op is Op.GT:
            return margins.less(right, left)
        if op is Op.LE:
            return margins.less(left, _plus(right, epsilon)) if epsilon else ~margins.less(right, left)
        if op is Op.GE:
            return margins.less(_plus(right, -epsilon), left) if epsilon else ~margins.less(left, right)
        difference = _real(left) - _real(right)
        equal = margins.less(_magnitude(difference), epsilon) if epsilon else difference == 0
        margins.clear.append(z3.Or(difference == 0, _magnitude(difference) >= 1))
        return equal if op is Op.EQ else ~equal
