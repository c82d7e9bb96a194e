"""The table of rewrite rules.

A rule must keep every verdict and the row at which it appears, however far its operands lag, with and without
--finish, and also which violations are certain at the end of a trace.
That rules out many laws of two-valued logic, associativity among them. The tests list every
small formula on which a row of RULES fires, and have z3 prove it on each.
"""

from collections.abc import Callable
from typing import NamedTuple

from mltlkit.common.formula import Formula, apply
from mltlkit.common.limits import MAX_BOUND, UNBOUNDED
from mltlkit.common.operators import Family, Op
from mltlkit.compiler.rewrite.facts import Facts
from mltlkit.compiler.rewrite.views import WINDOWS, Window, is_universal, junction, negation, truth_of, window

_JUNCTIONS = (Op.AND, Op.OR, Op.IMPLIES)
_UNTILS = (Op.UNTIL, Op.RELEASE, Op.SINCE, Op.TRIGGER)
_WINDOW_OF = {(op.family, is_universal(op)): op for op in WINDOWS}


class Rule(NamedTuple):
    name: str
    ops: tuple[Op, ...]  # at the top of the formulas that it is shown
    rewrite: Callable[[Formula, Facts], Formula | None]


def _plain_negation(formula: Formula, _: Facts) -> Formula | None:
    """`!!p` is `p`, and `!true` is `false`."""
    (operand,) = formula.operands
    return negation(operand) if operand.op in (Op.NOT, Op.CONSTANT) else None


def _constant_operand(formula: Formula, facts: Facts) -> Formula | None:
    """`p && true` is `p`, and `p && false` is `false`."""
    op, left, right = junction(formula)
    for known, other in (left, right), (right, left):
        if truth_of(known) is is_universal(op):
            return other
        if truth_of(known) is not None and facts.droppable(other):
            return known
    return None


def _constant_comparand(formula: Formula, _: Facts) -> Formula | None:
    """`p == true` is `p`, and `p == false` is `!p`."""
    for known, other in formula.operands, formula.operands[::-1]:
        if truth_of(known) is not None:
            return other if truth_of(known) is (formula.op is Op.IFF) else negation(other)
    return None


def _repeated_operand(formula: Formula, facts: Facts) -> Formula | None:
    """`p && p` is `p`."""
    _, left, right = junction(formula)
    return left if facts.same(left, right) else None


def _present_window(formula: Formula, facts: Facts) -> Formula | None:
    """`G[0,0] p` is `p`, and `p U[0,0] q` is `q`."""
    *unread, goal = formula.operands
    return goal if formula.upper == 0 and all(map(facts.droppable, unread)) else None


def _constant_goal(formula: Formula, facts: Facts) -> Formula | None:
    """`F[0,u] true` is `true`, and `O[l,u] false` is `false`. `F[l,u] false` has to wait for its window."""
    *unread, goal = formula.operands
    if truth_of(goal) is None or not all(map(facts.droppable, unread)):
        return None
    if truth_of(goal) is not is_universal(formula.op):
        return goal if formula.lower == 0 else None
    return goal if formula.op.family is Family.PAST else None


def _needless_guard(formula: Formula, facts: Facts) -> Formula | None:
    """`true U q` is `F q`. So is `!q U q`, unless q lags: F can look past an undecided q, and U cannot."""
    guard, goal = formula.operands
    universal = is_universal(formula.op)
    if truth_of(guard) is (not universal) or (not goal.temporal and facts.opposite(guard, goal)):
        return Window(_WINDOW_OF[formula.op.family, universal], formula.lower, formula.upper, goal).formula()
    return None


def _closed_guard(formula: Formula, facts: Facts) -> Formula | None:
    """`false U[l,u] q` and `q U[l,u] q` are `F[l,l] q`."""
    guard, goal = formula.operands
    universal = is_universal(formula.op)
    if truth_of(guard) is universal or facts.same(guard, goal):
        return Window(_WINDOW_OF[formula.op.family, universal], formula.lower, formula.lower, goal).formula()
    return None


def _nested_windows(formula: Formula, _: Facts) -> Formula | None:
    """`G[a,b] G[c,d] p` is `G[a+c,b+d] p`."""
    inner = window(formula.operands[0])
    if inner is None or inner.op is not formula.op:
        return None
    lower, upper = formula.lower + inner.lower, min(formula.upper + inner.upper, UNBOUNDED)
    if (lower if upper == UNBOUNDED else upper) > MAX_BOUND:
        return None
    return inner._replace(lower=lower, upper=upper).formula()


def _windows_on_one_operand(formula: Formula, facts: Facts) -> tuple[bool, Window, Window] | None:
    """Whether the junction is of its windows' own kind, and the windows. A bare `p` counts as `G[0,0] p`."""
    op, left, right = junction(formula)
    one, other = window(left), window(right)
    if one and facts.same(one.operand, right):
        other = Window(one.op, 0, 0, right)
    elif other and facts.same(other.operand, left):
        one = Window(other.op, 0, 0, left)
    if one and other and one.op is other.op and facts.same(one.operand, other.operand):
        return is_universal(op) == is_universal(one.op), one, other
    return None


def _adjoining_windows(formula: Formula, facts: Facts) -> Formula | None:
    """`G[0,4] p && G[5,9] p` is `G[0,9] p`."""
    match _windows_on_one_operand(formula, facts):
        case True, one, other if max(one.lower, other.lower) <= min(one.upper, other.upper) + 1:
            return one._replace(
                lower=min(one.lower, other.lower), upper=max(one.upper, other.upper)
            ).formula()
    return None


def _enclosed_window(formula: Formula, facts: Facts) -> Formula | None:
    """`F[2,4] p && F[0,9] p` is `F[2,4] p`."""
    match _windows_on_one_operand(formula, facts):
        case False, one, other:
            _, left, right = junction(formula)
            for kept, inner, outer in (left, one, other), (right, other, one):
                if outer.lower <= inner.lower and inner.upper <= outer.upper:
                    return kept
    return None


def _common_window(formula: Formula, facts: Facts) -> Formula | None:
    """`G[l,u] a && G[l,u] b` is `G[l,u] (a && b)`, if neither `a` nor `b` can lag."""
    op, left, right = junction(formula)
    one, other = window(left), window(right)
    if not (one and other and one[:3] == other[:3] and is_universal(op) == is_universal(one.op)):
        return None
    if one.operand.temporal or other.operand.temporal or facts.shared(left) or facts.shared(right):
        return None
    return one._replace(operand=apply(op, one.operand, other.operand)).formula()


RULES = (
    Rule("plain negation", (Op.NOT,), _plain_negation),
    Rule("constant operand", _JUNCTIONS, _constant_operand),
    Rule("constant comparand", (Op.IFF, Op.XOR), _constant_comparand),
    Rule("repeated operand", _JUNCTIONS, _repeated_operand),
    Rule("present window", WINDOWS + _UNTILS, _present_window),
    Rule("constant goal", WINDOWS + _UNTILS, _constant_goal),
    Rule("needless guard", _UNTILS, _needless_guard),
    Rule("closed guard", _UNTILS, _closed_guard),
    Rule("nested windows", WINDOWS, _nested_windows),
    Rule("adjoining windows", _JUNCTIONS, _adjoining_windows),
    Rule("enclosed window", _JUNCTIONS, _enclosed_window),
    Rule("common window", _JUNCTIONS, _common_window),
)
