"""What keeps a subformula undecided at a step."""

import numpy as np

from mltlkit.analysis.explain.claims import Fact, Grounds, Remark
from mltlkit.analysis.explain.costs import Costs
from mltlkit.analysis.explain.evidence import Evidence
from mltlkit.analysis.explain.junctions import conditions
from mltlkit.analysis.explain.steps import Steps
from mltlkit.analysis.explain.windows import Search, search_of
from mltlkit.common.formula import Formula
from mltlkit.common.limits import UNBOUNDED
from mltlkit.common.operators import Op


def waiting(costs: Costs, node: Formula, step: int) -> Grounds:
    """The undecided operands, with the decided ones that leave the verdict to them.

    Where the operands settle `step` already, it is held up by the subformula's first undecided step, and the
    grounds are those of that step.
    """
    grounds = _open(costs, node, step)
    if grounds is None:
        first = costs.evidence.where(node, None).first
        grounds = _open(costs, node, first)
        assert grounds is not None, "the core left a step undecided that its operands settle"
        return Grounds(grounds.causes, {Remark.IN_ORDER: first, **grounds.remarks})
    return grounds


def _open(costs: Costs, node: Formula, step: int) -> Grounds | None:
    evidence = costs.evidence
    if node.op.temporal:
        return _open_window(evidence, search_of(node), step)
    if any(np.isfinite(costs.choose(node, value, np.array([step])).cost[0]) for value in (True, False)):
        return None
    here = Steps.between(step, step)
    facts = [Fact(operand, evidence.value(operand, step), here) for operand in conditions(node)]
    # That the other conjuncts hold goes without saying, and there may be thousands.
    return Grounds([fact for fact in facts if fact.value is None or node.op is not Op.AND], {})


def _open_window(evidence: Evidence, search: Search, step: int) -> Grounds | None:
    def first(operand: Formula, value: bool | None) -> int:
        return int(evidence.where(operand, value).facing(search.direction).next_from(np.array([start]))[0])

    def facts(operand: Formula, value: bool, last: int) -> list[Fact]:
        stretch = Steps.between(start, last).facing(search.direction)
        return [Fact(operand, each, stretch & evidence.where(operand, each)) for each in (value, None)]

    start = step * search.direction + search.lower
    witness = first(search.goal, search.found)
    end = step * search.direction + search.upper
    if search.guard:
        end = min(end, first(search.guard, not search.found))
    met, end = witness <= end, min(end, witness)
    guarding = facts(search.guard, search.found, end - 1) if search.guard else []
    searched = facts(search.goal, not search.found, end)
    if met and not (guarding and guarding[-1].steps):
        return None
    needs_rows = end * search.direction > evidence.last_step and search.direction > 0
    if not met and not needs_rows and not searched[-1].steps:
        return None
    if met:
        searched.append(Fact(search.goal, search.found, Steps.between(end, end).facing(search.direction)))
    remark = {Remark.ENDLESS: 0} if end >= UNBOUNDED else {Remark.NEEDS_ROWS: end}
    return Grounds(guarding + searched, remark if needs_rows else {})
