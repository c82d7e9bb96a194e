"""Finding a smallest set of requirements that cannot meet a demand together."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from mltlkit.analysis.reach import SHORT_WIDTH, reach
from mltlkit.analysis.solving.formulas import AT_FIRST_STEP, CLOCK, conjunction, independent_groups, inputs_of
from mltlkit.analysis.solving.naming import title_of
from mltlkit.analysis.solving.search import Impossible, Search, Unknown, Witness
from mltlkit.analysis.solving.shortening import loosened
from mltlkit.common.formula import Formula, apply, constant
from mltlkit.common.operators import Op
from mltlkit.common.specification import Requirement

Members = tuple[Requirement, ...]

_SHORT_WIDTHS = (1, 6)  # in steps: how much of each interval the first attempts look at
_SHORT_REACH = 8  # steps
_FEW = 8  # members, above which related ones are tried before all


class Demand(NamedTuple):
    """That requirements hold at one step, and on a stretch of steps around it."""

    anchor: Formula | None = None  # true at that step; None: any step will do
    before: bool = False  # the stretch also covers the steps before it, as far as the trace has any
    steps: int | None = None  # how many more steps it covers; None: as many as the members need

    def __call__(self, members: Members) -> Formula:
        together = conjunction(constant(True), *(member.formula for member in members))
        parts = [apply(Op.GLOBALLY, together, upper=self.stretch(members))]
        if self.before and (back := sum(reach(member.formula, SHORT_WIDTH).back for member in members)):
            parts.append(apply(Op.HISTORICALLY, together, upper=back if self.steps is None else self.steps))
        return conjunction(*([self.anchor] if self.anchor else []), *parts)

    def stretch(self, members: Members) -> int:
        """By default, long enough for each requirement's windows to hand an obligation on to the next."""
        if self.steps is not None:
            return self.steps
        return sum(
            each.back + each.ahead for each in (reach(member.formula, SHORT_WIDTH) for member in members)
        )


def from_step(step: int) -> Demand:
    return Demand(apply(Op.EQ, apply(Op.TAU), constant(step)) if step else AT_FIRST_STEP)


class Conflict(NamedTuple):
    members: Members
    demand: Demand  # with the stretch on which the conflict was proved


def smallest_conflict(members: Members, demand: Demand, search: Search) -> Conflict | Unknown | None:
    """None if they can meet the demand together."""
    if search.hasty().glance(demand(members)):
        return None
    found = _on_a_short_trace(members, demand, search) or _proved(members, demand, search)
    if not isinstance(found, Conflict):
        return found
    # A member may be in the set only because its windows made the stretch long enough for the others to fail.
    fixed = found.demand._replace(steps=found.demand.stretch(found.members))
    return Conflict(_shrunk(found.members, lambda rest: not search.refutes(fixed(rest))), fixed)


def related_groups(members: Sequence[Requirement]) -> list[Members]:
    """Members of different groups share no input, and do not both read TAU."""
    return list(map(tuple, independent_groups(members, (inputs_of(each.formula) for each in members))))


def listed(members: Members) -> str:
    *others, last = map(title_of, members)
    return f"{', '.join(others)} and {last}" if others else last


def _proved(members: Members, demand: Demand, search: Search) -> Conflict | Unknown | None:
    if search.glance(demand(members)):
        return None
    # A large proof is dear, so first try one of a set shrunk at a glance. For a small one it does not pay:
    # a glance ignores rounding, and may leave a set that only a slow search among floats can clear.
    small = len(members) <= _FEW and sum(reach(demand(members))) <= _SHORT_REACH
    answer = search.find(demand(members)) if small else None
    if answer is None or isinstance(answer, Unknown):
        suspects = _shrunk(members, lambda rest: search.glance(demand(rest)) is not None)
        if suspects != members and search.refutes(demand(suspects)):
            return Conflict(suspects, demand)
        answer = answer or search.find(demand(members))
    if isinstance(answer, Impossible):
        return Conflict(members, demand)
    return None if isinstance(answer, Witness) else answer


def _on_a_short_trace(members: Members, demand: Demand, search: Search) -> Conflict | None:
    """Most conflicts show within a few steps, and those questions are small whatever the bounds."""
    overall = search.sharing_one_timeout()  # each attempt that starts in this time may use a whole timeout
    originals, stretch = {member.id: member for member in members}, demand.stretch(members)
    for width in _SHORT_WIDTHS:
        short = demand._replace(steps=min(width - 1, stretch))
        formulas = loosened([member.formula for member in members], width)
        loose = tuple(replace(each, formula=new) for each, new in zip(members, formulas, strict=True))
        if search.hasty().glance(short(loose)):
            continue
        for related in _neighbourhoods(loose):
            if overall.spent:
                return None
            found = _proved(related, short, search)
            if isinstance(found, Conflict):
                return Conflict(tuple(originals[member.id] for member in found.members), short)
    return None


def _neighbourhoods(members: Members) -> Iterator[Members]:
    """For each member, those that read only its inputs; then those that read any of them; then all."""
    if len(members) > _FEW:
        inputs = [inputs_of(member.formula) - {CLOCK} for member in members]
        pairs = list(zip(members, inputs, strict=True))
        seen = {members}
        for related in set.issubset, set.intersection:
            for own in sorted(dict.fromkeys(map(frozenset, inputs)), key=len):
                near = tuple(member for member, names in pairs if related(names, own))
                if near and near not in seen:
                    seen.add(near)
                    yield near
    yield members


def _shrunk(members: Members, compatible: Callable[[Members], bool]) -> Members:
    """Drops members, many at a time while that works, as long as the rest still conflict."""
    chunk = len(members)
    while chunk > 1:
        chunk, index = (chunk + 1) // 2, 0
        while index < len(members):
            rest = members[:index] + members[index + chunk :]
            if not rest or compatible(rest):
                index += chunk
            else:
                members = rest
    return members
