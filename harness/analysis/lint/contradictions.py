"""Minimal sets of requirements that cannot all hold."""

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from mltlkit.common.formula import Formula, apply
from mltlkit.common.operators import Op
from mltlkit.common.specification import Requirement
from mltlkit.harness.analysis.lint.findings import Finding, Kind
from mltlkit.harness.analysis.solving.formulas import (
    AT_FIRST_STEP,
    conjunction,
    independent_groups,
    inputs_of,
    reach,
)
from mltlkit.harness.analysis.solving.naming import title_of
from mltlkit.harness.analysis.solving.search import Impossible, Search, Unknown, Witness

# Listing every minimal set can take exponentially many tries. This limit applies only once one is found.
_MAX_TRIES = 40

_Members = tuple[Requirement, ...]


def _at_one_step(members: _Members) -> Formula:
    return conjunction(*(member.formula for member in members))


def _for_a_stretch(members: _Members) -> Formula:
    """Long enough for each requirement's windows to hand an obligation on to the next."""
    reaches = [reach(member.formula) for member in members]
    return apply(Op.GLOBALLY, _at_one_step(members), upper=sum(each.back + each.ahead for each in reaches))


def _from_the_start(members: _Members) -> Formula:
    return conjunction(AT_FIRST_STEP, _for_a_stretch(members))


def contradictions(requirements: Sequence[Requirement], search: Search) -> Iterator[Finding]:
    found: list[_Members] = []
    pending = _groups(requirements)
    # Some requirements, such as `O[1,5] p` at step 0, miss the strongest demand all by themselves. That is
    # no contradiction, so they are held to a weaker one.
    for demand in _from_the_start, _for_a_stretch, _at_one_step:
        hunt, weaker = _Hunt(search, demand, found), []
        for group in pending:
            if hunt.glance(group):
                continue
            able = tuple(each for each in group if not isinstance(search.find(demand((each,))), Impossible))
            yield from hunt.findings(able)
            if len(able) < len(group):
                weaker.append(group)
        pending = weaker


def _groups(requirements: Sequence[Requirement]) -> list[_Members]:
    groups = independent_groups(requirements, (inputs_of(each.formula) for each in requirements))
    return [tuple(group) for group in groups if len(group) > 1]


class _Hunt(NamedTuple):
    search: Search
    demand: Callable[[_Members], Formula]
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
            tries += bool(self.found) and not core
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
            return _shrunk(members, lambda rest: not self._refuted(self.demand(rest)))
        return () if isinstance(answer, Witness) else answer

    def _refuted(self, goal: Formula) -> bool:
        return isinstance(self.search.find(goal), Impossible)

    def _finding(self, core: _Members) -> Finding:
        if self._refuted(_at_one_step(core)):
            why = "they never all hold at the same step"
        else:
            steps = reach(_for_a_stretch(core)).ahead + reach(_at_one_step(core)).back + 1
            why = f"every trace of {steps:,} or more steps violates one of them"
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
