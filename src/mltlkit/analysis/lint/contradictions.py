"""Minimal sets of requirements that cannot all keep holding."""

from collections.abc import Iterator

from mltlkit.analysis.lint.conflicts import (
    Conflict,
    Demand,
    Members,
    from_step,
    listed,
    related_groups,
    smallest_conflict,
)
from mltlkit.analysis.lint.findings import Finding, Kind
from mltlkit.analysis.reach import reach
from mltlkit.analysis.solving.formulas import CLOCK, inputs_of
from mltlkit.analysis.solving.search import Impossible, Search, Unknown
from mltlkit.common.formula import walk
from mltlkit.common.limits import UNBOUNDED
from mltlkit.common.operators import Family, Op
from mltlkit.common.specification import Requirement

# Listing every minimal set can take exponentially many tries. They count only once a set has been found.
_MAX_TRIES = 100
_ANYWHERE = Demand()
_AT_ONE_STEP = Demand(steps=0)


def contradictions(group: Members, search: Search) -> Iterator[Finding]:
    """Among requirements that share inputs, each of which can keep holding alone."""
    hunt = _Hunt(search)
    anchored = [(step, from_step(step)) for step in _special_steps(group)]
    # Some requirements, such as `O[1,5] p` at step 0, miss a demand all by themselves. That is no
    # contradiction, so the group is then held to a weaker one.
    for demands in anchored, [(0, _ANYWHERE)], [(0, _AT_ONE_STEP)]:
        all_able = True
        for start, demand in demands:
            if not hunt.search.hasty().glance(demand(group)):
                able = tuple(each for each in group if not hunt.search.refutes(demand((each,))))
                all_able &= able == group
                yield from hunt.findings(able, demand, start)
        if all_able:
            break


def self_contradiction(requirement: Requirement, search: Search) -> Iterator[Finding]:
    """For a requirement that can hold at one step, but may then have to fail at another."""
    alone = (requirement,)
    answer = search.find(_ANYWHERE(alone)) if _ANYWHERE.stretch(alone) else None
    if isinstance(answer, Impossible):
        yield _finding(Conflict(alone, _ANYWHERE), 0, search)
    elif isinstance(answer, Unknown):
        message = f"unknown whether {listed(alone)} can keep holding: {answer.reason}"
        yield Finding(Kind.UNKNOWN, message, requirement.span)
    elif (later := _special_steps(alone)[1:]) and search.glance(from_step(0)(alone)):
        # It can hold at first, so a later failure is not one of starting up, as that of `TAU > 100` is.
        step = next((step for step in later if search.refutes(from_step(step)(alone))), None)
        if step is not None:
            yield _finding(Conflict(alone, from_step(step)), step, search)


def _special_steps(group: Members) -> list[int]:
    """Step 0, and the steps around each number that TAU is compared with."""
    steps = {0}
    for node in walk(member.formula for member in group):
        if node.op.family is Family.COMPARISON and CLOCK in inputs_of(node):
            numbers = [part.value for part in walk([node]) if part.op is Op.CONSTANT]
            steps.update(
                int(number) + move for number in numbers if abs(number) <= 2**31 for move in (-1, 0, 1)
            )
    return sorted(step for step in steps if 0 <= step < 2**31)


class _Hunt:
    def __init__(self, search: Search) -> None:
        self.search = self._patient = search
        self._found: list[Members] = []

    def findings(self, group: Members, demand: Demand, start: int) -> Iterator[Finding]:
        """Leaves out each member of a minimal set in turn, to uncover the sets that lack it."""
        pending = related_groups(group)
        seen: set[Members] = set()
        tries = 0
        while pending and tries < _MAX_TRIES and not self.search.spent:
            members = pending.pop()
            if len(members) < 2 or members in seen:
                continue
            seen.add(members)
            core = next((core for core in self._found if {*core} <= {*members}), None)
            if core is None:
                answer = smallest_conflict(members, demand, self.search)
                # A search that time cut short may have left innocent members in the set.
                if isinstance(answer, Conflict) and not self.search.spent:
                    core = answer.members
                    yield _finding(answer, start, self._patient)
                    if not self._found:
                        self.search = self.search.sharing_one_timeout()
                    self._found.append(core)
                elif isinstance(answer, Unknown) and not self._found:
                    message = f"unknown whether {listed(members)} can hold together: {answer.reason}"
                    yield Finding(Kind.UNKNOWN, message, members[0].span)
            tries += bool(self._found)
            for dropped in core or ():
                pending += related_groups([member for member in members if member is not dropped])


def _finding(conflict: Conflict, start: int, search: Search) -> Finding:
    members, demand = conflict
    ahead = reach(demand(members)).ahead
    reached = (
        "every trace that goes on for ever"
        if ahead == UNBOUNDED
        else f"every trace that reaches step {start + ahead:,}"
    )
    if len(members) == 1:
        message = f"cannot keep holding: {reached} violates it"
    elif search.refutes(_AT_ONE_STEP(members)):
        message = "contradict each other: they never all hold at the same step"
    else:
        message = f"contradict each other: {reached} violates one of them"
    return Finding(Kind.CONTRADICTION, f"{listed(members)} {message}", members[0].span)
