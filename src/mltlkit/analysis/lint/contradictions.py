"""Minimal sets of requirements that cannot all hold."""

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from mltlkit.analysis.lint.findings import Finding, Kind
from mltlkit.analysis.reach import reach
from mltlkit.analysis.solving.formulas import AT_FIRST_STEP, CLOCK, conjunction, independent_groups, inputs_of
from mltlkit.analysis.solving.naming import title_of
from mltlkit.analysis.solving.search import Impossible, Search, Unknown, Witness
from mltlkit.common.formula import Formula, apply, constant, walk
from mltlkit.common.operators import Family, Op
from mltlkit.common.specification import Requirement

# Listing every minimal set can take exponentially many tries. They count only once a set has been found.
_MAX_TRIES = 100

_Members = tuple[Requirement, ...]


class _Demand(NamedTuple):
    """Where requirements are asked to hold."""

    start: int | None  # None: anywhere
    lasting: bool = True  # on a stretch of steps, rather than on one

    def __call__(self, members: _Members) -> Formula:
        goal = conjunction(*(member.formula for member in members))
        if self.lasting:
            # Long enough for each requirement's windows to hand an obligation on to the next.
            reaches = [reach(member.formula) for member in members]
            goal = apply(Op.GLOBALLY, goal, upper=sum(each.back + each.ahead for each in reaches))
        if self.start is None:
            return goal
        anchor = apply(Op.EQ, apply(Op.TAU), constant(self.start)) if self.start else AT_FIRST_STEP
        return conjunction(anchor, goal)


_AT_ONE_STEP = _Demand(None, lasting=False)


def contradictions(requirements: Sequence[Requirement], search: Search) -> Iterator[Finding]:
    for group in _groups(requirements):
        found: list[_Members] = []
        # Some requirements, such as `O[1,5] p` at step 0, miss a demand all by themselves. That is no
        # contradiction, so the group is then held to a weaker one.
        for demands in map(_Demand, _special_steps(group)), [_Demand(None)], [_AT_ONE_STEP]:
            all_able = True
            for demand in demands:
                hunt = _Hunt(search, demand, found)
                if not hunt.glance(group):
                    able = tuple(each for each in group if not hunt.refuted(demand((each,))))
                    all_able &= able == group
                    yield from hunt.findings(able)
            if all_able:
                break


def self_contradiction(requirement: Requirement, search: Search) -> Iterator[Finding]:
    """For a requirement that can hold at one step, but may then have to fail at another."""
    goal, title = _Demand(None)((requirement,)), title_of(requirement)
    answer = search.find(goal) if goal.upper else None
    if isinstance(answer, Impossible):
        why = f"every trace that reaches step {reach(goal).ahead:,} violates it"
        yield Finding(Kind.CONTRADICTION, f"{title} cannot keep holding: {why}", requirement.span)
    elif isinstance(answer, Unknown):
        message = f"unknown whether {title} can keep holding: {answer.reason}"
        yield Finding(Kind.UNKNOWN, message, requirement.span)


def _special_steps(group: _Members) -> list[int]:
    """Step 0, and the steps around each number that TAU is compared with."""
    steps = {0}
    for node in walk(member.formula for member in group):
        if node.op.family is Family.COMPARISON and CLOCK in inputs_of(node):
            numbers = [int(part.value) for part in walk([node]) if part.op is Op.CONSTANT]
            steps.update(number + move for number in numbers for move in (-1, 0, 1))
    return sorted(step for step in steps if 0 <= step < 2**31)


def _groups(requirements: Sequence[Requirement]) -> list[_Members]:
    groups = independent_groups(requirements, (inputs_of(each.formula) for each in requirements))
    return [tuple(group) for group in groups if len(group) > 1]


class _Hunt(NamedTuple):
    search: Search
    demand: _Demand
    found: list[_Members]

    def glance(self, members: _Members) -> bool:
        """True if they can certainly hold together."""
        return self.search.glance(self.demand(members)) is not None

    def findings(self, group: _Members) -> Iterator[Finding]:
        """Leaves out each member of a minimal set in turn, to uncover the sets that lack it."""
        pending = _groups(group)
        seen: set[_Members] = set()
        tries = 0
        while pending and tries < _MAX_TRIES:
            members = pending.pop()
            if members in seen:
                continue
            seen.add(members)
            core = next((core for core in self.found if {*core} <= {*members}), None)
            if core is None:
                answer = self._minimal(members)
                if isinstance(answer, Unknown):
                    message = f"unknown whether {_listed(members)} can hold together: {answer.reason}"
                    yield Finding(Kind.UNKNOWN, message, members[0].span)
                elif core := answer:
                    self.found.append(core)
                    yield self._finding(core)
            tries += bool(self.found)
            for dropped in core or ():
                pending += _groups([member for member in members if member is not dropped])

    def _minimal(self, members: _Members) -> _Members | Unknown:
        """Empty if they can hold together."""
        if self.glance(members):
            return ()
        # Proofs are dear at long bounds, so first try to need only one, of a set shrunk at a glance.
        suspects = _shrunk(members, self.glance)
        answer = self.search.find(self.demand(suspects))
        if isinstance(answer, Impossible):
            return suspects
        if suspects != members:
            answer = self.search.find(self.demand(members))
        if isinstance(answer, Impossible):
            return _shrunk(members, lambda rest: not self.refuted(self.demand(rest)))
        return () if isinstance(answer, Witness) else answer

    def refuted(self, goal: Formula) -> bool:
        return isinstance(self.search.find(goal), Impossible)

    def _finding(self, core: _Members) -> Finding:
        if self.refuted(_AT_ONE_STEP(core)):
            why = "they never all hold at the same step"
        else:
            step = (self.demand.start or 0) + reach(self.demand(core)).ahead
            why = f"every trace that reaches step {step:,} violates one of them"
        return Finding(Kind.CONTRADICTION, f"{_listed(core)} contradict each other: {why}", core[0].span)


def _shrunk(members: _Members, compatible: Callable[[_Members], bool]) -> _Members:
    """Drops members, many at a time while that works, as long as the rest still conflict."""
    chunk = len(members)
    while chunk > 1:
        chunk, index = (chunk + 1) // 2, 0
        while index < len(members):
            rest = members[:index] + members[index + chunk :]
            if len(rest) < 2 or compatible(rest):
                index += chunk
            else:
                members = rest
    return members


def _listed(members: _Members) -> str:
    *others, last = map(title_of, members)
    return f"{', '.join(others)} and {last}"
