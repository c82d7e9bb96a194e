"""Requirements that can hold together, but only on traces where one of their triggers never fires."""

from collections.abc import Iterator
from typing import NamedTuple

from mltlkit.analysis.lint.conflicts import Conflict, Demand, Members, listed, smallest_conflict
from mltlkit.analysis.lint.findings import Finding, Kind
from mltlkit.analysis.solving.formulas import conjunction
from mltlkit.analysis.solving.naming import text_of
from mltlkit.analysis.solving.search import Search, Unknown
from mltlkit.analysis.triggers import triggers
from mltlkit.common.formula import Formula, apply, walk
from mltlkit.common.formula_tools import interned
from mltlkit.common.operators import Op

_MANY = 16  # triggers, above which one trace is sought for all: a `foreach` has one for each element


class _Firing(NamedTuple):
    trigger: Formula
    formula: Formula  # true at a step whose verdict the trigger's firing bears on
    owners: Members  # the requirements that have this trigger


def forbidden_triggers(group: Members, search: Search) -> Iterator[Finding]:
    """For related requirements that have no other finding."""
    search = search.sharing_one_timeout()
    pending, left_open = [_firings(group)], False
    while pending and not search.spent:
        firings = pending.pop()
        if len(firings) > _MANY:
            if not search.glance(_while(conjunction(*(each.formula for each in firings)))(group)):
                pending += [firings[len(firings) // 2 :], firings[: len(firings) // 2]]
            continue
        for firing in firings:
            answer = _conflict(firing, group, search)
            left_open |= isinstance(answer, Unknown)
            if isinstance(answer, Conflict) and not search.spent:
                yield _finding(firing, answer.members)
    if left_open or search.spent:
        message = f"not settled whether every trigger of {listed(group)} can fire while they hold"
        yield Finding(Kind.UNSETTLED_TRIGGER, message, group[0].span)


def _while(fired: Formula) -> Demand:
    return Demand(fired, before=True)


def _conflict(firing: _Firing, group: Members, search: Search) -> Conflict | Unknown | None:
    demand = _while(firing.formula)
    if search.spent or search.glance(demand(group)):
        return None
    # With `!fault; fault -> F[0,5] safe;` the trigger is forbidden on purpose, and the second is a fallback.
    if search.refutes(demand(tuple(member for member in group if member not in firing.owners))):
        return None
    answer = smallest_conflict(group, demand, search)
    return None if isinstance(answer, Conflict) and {*answer.members}.isdisjoint(firing.owners) else answer


def _finding(firing: _Firing, members: Members) -> Finding:
    text = f"`{text_of(firing.trigger)}`"
    if len(members) == 1:
        message = f"{listed(members)} forbids its own trigger {text}: once that fires, it is violated"
    else:
        message = f"{listed(members)} together forbid {text}: once that fires, one of them is violated"
    return Finding(Kind.FORBIDDEN_TRIGGER, message, members[0].span)


def _firings(group: Members) -> list[_Firing]:
    found = [
        (member, trigger, formula)
        for member in group
        for trigger, formula in _where_they_count(member.formula, triggers(member)).items()
    ]
    alike = interned([part for _, trigger, formula in found for part in (trigger, formula)])
    owners: dict[Formula, Members] = {}
    for (member, _, _), trigger in zip(found, alike[::2], strict=True):
        owners[trigger] = (*owners.get(trigger, ()), member)
    pairs = dict.fromkeys(zip(alike[::2], alike[1::2], strict=True))
    return [_Firing(trigger, formula, owners[trigger]) for trigger, formula in pairs]


def _where_they_count(root: Formula, wanted: tuple[Formula, ...]) -> dict[Formula, Formula]:
    """For the trigger of `G[2,5] (p -> q)`, `F[2,5] p`. Where one stands twice, the first place serves."""
    chosen = set(wanted)
    below: dict[Formula, dict[Formula, Formula]] = {}
    for node in walk([root]):
        here = below[node] = {}
        if node.op is Op.IMPLIES:
            trigger, response = node.operands
            # `p -> false` is a way to forbid p on purpose.
            if trigger in chosen and response.op is not Op.CONSTANT:
                here[trigger] = trigger
        elif node.op in (Op.AND, Op.FOREACH):
            for operand in reversed(node.operands):
                here.update(below[operand])
        elif node.op in (Op.GLOBALLY, Op.HISTORICALLY):
            some = Op.FINALLY if node.op is Op.GLOBALLY else Op.ONCE
            for trigger, inner in below[node.operands[0]].items():
                here[trigger] = apply(some, inner, lower=node.lower, upper=node.upper)
    return below[root]
