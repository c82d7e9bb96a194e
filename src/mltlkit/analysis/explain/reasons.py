"""The least that forces a subformula's decided value on a set of steps."""

import numpy as np

from mltlkit.analysis.explain.claims import Fact, Grounds, Remark
from mltlkit.analysis.explain.costs import Costs
from mltlkit.analysis.explain.evidence import Evidence
from mltlkit.analysis.explain.junctions import Literal, conditions
from mltlkit.analysis.explain.steps import Profile, Steps
from mltlkit.analysis.explain.windows import Search, search_of
from mltlkit.common.formula import Formula
from mltlkit.common.operators import Family, Op


def reasons(costs: Costs, node: Formula, value: bool, steps: Steps) -> Grounds:
    evidence = costs.evidence
    if node.op.temporal:
        return _window(costs, search_of(node), value, steps)
    if node.op is Op.PREV:
        remarks = {Remark.FIRST_ROW: 0} if evidence.on_first_row(steps) else {}
        return Grounds([Fact(node.operands[1], value, evidence.a_row_earlier(steps))], remarks)
    if node.op.family in (Family.LOGIC, Family.COUNT):
        return Grounds(_junction(costs, node, value, steps), {})
    return Grounds([], {})


def _junction(costs: Costs, node: Formula, value: bool, steps: Steps) -> list[Fact]:
    firsts, lasts = steps.cut_at(costs.edges(node))
    taken: dict[Literal, np.ndarray] = {}
    for literal, where in costs.choose_alike(node, value, firsts).cited:
        taken[literal] = taken.get(literal, False) | where
    in_order = ((operand, side) for operand in dict.fromkeys(conditions(node)) for side in (True, False))
    return [
        Fact(*literal, Steps.covering(firsts[taken[literal]], lasts[taken[literal]]))
        for literal in in_order
        if literal in taken
    ]


def _window(costs: Costs, search: Search, value: bool, steps: Steps) -> Grounds:
    evidence = costs.evidence
    if search.guard:
        cited = _guarded(evidence, search, search.guard, value, steps)
    elif value == search.found:
        cited = [(search.goal, _witnesses(costs[search.goal, value], search, steps, evidence.last_step))]
    else:
        cited = [(search.goal, search.windows(steps))]
    searched = dict(cited)[search.goal]
    remarks = {}
    if searched.first < 0:
        remarks[Remark.BEFORE_START] = 0
    if searched.lasts[-1] > evidence.last_step:
        remarks[Remark.PAST_END] = evidence.last_step
    return Grounds([Fact(operand, value, where & evidence.trace) for operand, where in cited], remarks)


def _guarded(
    evidence: Evidence, search: Search, guard: Formula, value: bool, steps: Steps
) -> list[tuple[Formula, Steps]]:
    """Follows each window up to the step that settles it: the goal is met, or the guard gives way."""

    def where(operand: Formula, wanted: bool) -> Steps:
        return evidence.where(operand, wanted).facing(search.direction)

    starts = steps.facing(search.direction).windows(search.lower, search.lower)
    width = search.upper - search.lower
    stops = where(search.goal if value == search.found else guard, value)
    at_once = starts & stops
    later = starts.without(stops)
    stop = stops.next_from(later.firsts)
    if value == search.found:
        guarding = Steps.covering(later.firsts, stop - 1)
        searched = Steps.union([at_once, Steps.covering(stop, stop)])
    else:
        # A guard that gives way on the window's last step changes nothing.
        broken = stop[stop < later.lasts + width]
        guarding = Steps.union([at_once, Steps.covering(broken, broken)]) if width else Steps.between(0, -1)
        searched = Steps.union([at_once, Steps.covering(later.firsts, np.minimum(stop, later.lasts + width))])
    return [(guard, guarding.facing(search.direction)), (search.goal, searched.facing(search.direction))]


def _witnesses(costs: Profile, search: Search, steps: Steps, last_step: int) -> Steps:
    """A witness in each window: the cheapest, and of those the one that serves most of the later windows."""
    pieces = Steps(costs.starts, np.append(costs.starts[1:] - 1, last_step)).facing(search.direction)
    prices = costs.values[:: search.direction]
    steps = steps.facing(search.direction)
    final = int(steps.lasts[-1])
    firsts, lasts = [], []
    served = steps.first - 1
    for first, last in zip(steps.firsts.tolist(), steps.lasts.tolist(), strict=True):
        while (step := max(first, served + 1)) <= last:
            low = int(pieces.lasts.searchsorted(step + search.lower))
            high = int(pieces.firsts.searchsorted(step + search.upper, "right"))
            # The piece that holds the last window's start serves every window left, as do those after it.
            enough = min(max(int(pieces.lasts.searchsorted(final + search.lower)), low), high)
            piece = _cheapest_piece(prices[low:high], enough - low) + low
            end = min(int(pieces.lasts[piece]), final + search.lower)
            end = max(min(end, max(last + search.lower, step + search.upper)), int(pieces.firsts[piece]))
            firsts.append(min(end, step + search.upper))
            lasts.append(end)
            served = end - search.lower
    return Steps.covering(np.array(firsts), np.array(lasts)).facing(search.direction)


def _cheapest_piece(prices: np.ndarray, enough: int) -> int:
    """Of the cheapest, the first from `enough` on, or else the last."""
    candidates = np.flatnonzero(prices == prices.min())
    return int(candidates.take(candidates.searchsorted(enough), mode="clip"))
