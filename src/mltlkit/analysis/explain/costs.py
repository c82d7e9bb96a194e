"""How many lines it takes to show that a subformula has a value, step by step. Guides every choice."""

import numpy as np

from mltlkit.analysis.explain.evidence import Evidence
from mltlkit.analysis.explain.junctions import (
    Choice,
    Floats,
    Literal,
    cheapest,
    conditions,
    is_link,
    ways,
)
from mltlkit.analysis.explain.steps import Integers, Profile, edges_of
from mltlkit.analysis.explain.windows import search_of
from mltlkit.common.formula import Formula
from mltlkit.common.operators import Family, Op

# Written out as a tree, a graph that shares its nodes can have more lines than a float can count.
_MOST = 1e15
_ORIGIN = np.zeros(1, np.int64)


class Costs:
    """Infinite exactly where the subformula does not have the value."""

    def __init__(self, evidence: Evidence) -> None:
        self.evidence = evidence
        self._profiles: dict[Literal, Profile] = {}
        for node in evidence.nodes:
            for value in (True, False):
                self._profiles[node, value] = self._profile(node, value)

    def __getitem__(self, literal: Literal) -> Profile:
        return self._profiles[literal]

    def edges(self, node: Formula) -> Integers:
        """The steps at which the best choice among a boolean or counting operator's operands may change."""
        starts = [self[operand, value].starts for operand in conditions(node) for value in (True, False)]
        if node.op.family is Family.COUNT:
            count = self.evidence.numbers(node.operands[0])
            starts.append(Profile.merged(count.starts, count.values).starts)
        return edges_of(*starts)

    def choose(self, node: Formula, value: bool, steps: Integers) -> Choice:
        """The cheapest operands that give a boolean or counting operator `value` at each of `steps`."""
        counting = node.op.family is Family.COUNT
        count = self.evidence.numbers(node.operands[0]).at(steps) if counting else None
        return cheapest(ways(node, value, count), lambda literal: self._lines(node, literal, steps))

    def choose_alike(self, node: Formula, value: bool, steps: Integers) -> Choice:
        """Like `choose`, but one operand that serves on all the steps beats two that take turns."""
        each = self.choose(node, value, steps)
        if len(steps) == 1 or node.op.family is Family.COUNT:
            return each
        worst = cheapest(
            ways(node, value, None), lambda literal: self._lines(node, literal, steps).max(keepdims=True)
        )
        lines = sum(self._lines(node, literal, steps[where]).max(initial=0) for literal, where in each.cited)
        if worst.cost[0] > lines:
            return each
        return Choice(worst.cost, [(literal, where.repeat(len(steps))) for literal, where in worst.cited])

    def _lines(self, parent: Formula, operand: Literal, steps: Integers) -> Floats:
        lines: Floats = self[operand].at(steps) - is_link(parent, operand[0])
        return lines

    def _profile(self, node: Formula, value: bool) -> Profile:
        held = self.evidence.where(node, value)
        if not held:
            return Profile(_ORIGIN, np.array([np.inf]))
        edges = edges_of(_ORIGIN, held.firsts, held.lasts + 1, self._operand_edges(node, value))
        inside = held.next_from(edges) == edges
        costs = np.full(len(edges), np.inf)
        costs[inside] = np.minimum(1 + self._below(node, value, edges[inside]), _MOST)
        return Profile.merged(edges, costs)

    def _operand_edges(self, node: Formula, value: bool) -> Integers:
        if node.op.temporal:
            starts = [self[operand, value].starts for operand in node.operands]
            shifted = [each - offset for each in starts for offset in search_of(node).offsets]
            return np.maximum(np.concatenate(shifted), 0)
        return self.edges(node) if node.op.family in (Family.LOGIC, Family.COUNT) else _ORIGIN

    def _below(self, node: Formula, value: bool, steps: Integers) -> Floats:
        if node.op.temporal:
            return self._below_window(node, value, steps)
        if node.op is Op.PREV:
            earlier = self[node.operands[1], value].values
            return np.full(len(steps), earlier.max(initial=0, where=np.isfinite(earlier)))
        if node.op.family in (Family.LOGIC, Family.COUNT):
            return self.choose(node, value, steps).cost
        return np.zeros(len(steps))

    def _below_window(self, node: Formula, value: bool, steps: Integers) -> Floats:
        """An operand takes one line however many steps it is cited on. For U, R, S and T, an estimate."""
        search = search_of(node)
        firsts, lasts = (steps + offset for offset in search.offsets)
        empty = (lasts < 0) | (firsts > self.evidence.last_step)
        firsts, lasts = (ends.clip(0, self.evidence.last_step) for ends in (firsts, lasts))
        extreme = np.minimum if value == search.found or search.guard else np.maximum
        costs = self[search.goal, value].over(extreme, firsts, lasts)
        if search.guard:
            guard = self[search.guard, value]
            nearest = firsts if search.direction > 0 else lasts
            if value == search.found:
                needed, guarding = np.isinf(self[search.goal, value].at(nearest)), guard.at(nearest)
            else:
                guarding = guard.over(np.minimum, firsts, lasts)
                needed = np.isfinite(guarding) & (firsts < lasts)
            costs = costs + np.where(needed, guarding, 0)
        return np.where(empty, 0, costs)
