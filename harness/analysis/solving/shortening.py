"""Stand-ins with short intervals, for goals whose own are too long to unroll cheaply."""

from collections.abc import Callable
from dataclasses import replace

from mltlkit.common.formula import Formula, walk
from mltlkit.common.operators import Family, Op
from mltlkit.harness.analysis.solving.formulas import negated, rewritten


def periodic(goal: Formula, period: int) -> Formula:
    """Means much the same as `goal` on a trace that repeats itself every `period` steps."""

    def shorten(node: Formula) -> tuple[int, int]:
        lower = node.lower % period
        return lower, lower + min(node.upper - node.lower, period)

    return _with_intervals(goal, shorten)


def weakened(goal: Formula, width: int) -> Formula:
    """Is true at some step of every trace on which `goal` is, so refuting it refutes `goal`."""
    wanted = True
    while goal.op is Op.NOT or (goal.op.temporal and bool(goal.op.dual) != wanted):
        # An F, U, O or S that holds has a step where its last operand does; their duals fail likewise.
        goal, wanted = goal.operands[-1], wanted != (goal.op is Op.NOT)
    goal = goal if wanted else negated(goal)
    senses = _senses(goal)

    def shorten(node: Formula) -> tuple[int, int]:
        # A G that must hold also holds on a part of its window, and an F that must fail also fails there.
        universal = senses[node] == {bool(node.op.dual)}
        return node.lower, min(node.upper, node.lower + width) if universal else node.upper

    return _with_intervals(goal, shorten)


def _senses(goal: Formula) -> dict[Formula, set[bool]]:
    """The values of each node that can help `goal` to be true."""
    senses = {goal: {True}}
    for node in reversed(list(walk([goal]))):
        for position, operand in enumerate(node.operands):
            if node.op in (Op.IFF, Op.XOR) or node.op.family is Family.COUNT:
                helpful = {True, False}
            else:
                flips = node.op is Op.NOT or (node.op is Op.IMPLIES and position == 0)
                helpful = {sense != flips for sense in senses[node]}
            senses.setdefault(operand, set()).update(helpful)
    return senses


def _with_intervals(goal: Formula, interval: Callable[[Formula], tuple[int, int]]) -> Formula:
    def rule(old: Formula, new: Formula) -> Formula:
        if not old.op.temporal:
            return new
        lower, upper = interval(old)
        return replace(new, lower=lower, upper=upper)

    return rewritten(goal, rule)
