"""The three-valued verdict rules, written once for known steps and for z3 terms."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import reduce
from typing import Any, Generic, Protocol, Self, TypeVar

from mltlkit.common.operators import Family, Op, of_families, require_rows


class StepSet(Protocol):
    """Some of a trace's steps: those on which a two-valued statement holds."""

    def __and__(self, other: Self) -> Self: ...

    def __or__(self, other: Self) -> Self: ...

    def __invert__(self) -> Self: ...

    def everywhere(self) -> Self:
        """All the steps of the same trace."""

    def mirrored(self) -> Self:
        """The same with time running backwards."""

    def leading(self) -> Self:
        """The steps before the first one that is missing."""

    def until(self, goal: Self, lower: int, upper: int, *, beyond: bool) -> Self:
        """Each t with `goal` at some k in t+lower..t+upper and this set on t+lower..k-1.

        `beyond` says whether `goal` holds past the end of the trace.
        """

    def at_least(self, count: int, members: Sequence[Self]) -> Self:
        """The steps of the same trace that are in `count` or more of `members`."""


Steps = TypeVar("Steps", bound=StepSet)


@dataclass(frozen=True, slots=True)
class Truth(Generic[Steps]):
    """A formula's value at every step. A step that is `possible` but not `true` is undecided."""

    true: Steps
    possible: Steps

    @property
    def false(self) -> Steps:
        return ~self.possible

    @property
    def settled(self) -> bool:
        """Known to have no undecided step, which halves the work."""
        return self.true is self.possible

    def __invert__(self) -> "Truth[Steps]":
        return decided(self.false) if self.settled else Truth(self.false, ~self.true)

    def __and__(self, other: "Truth[Steps]") -> "Truth[Steps]":
        return _monotone(lambda sets: sets[0] & sets[1], (self, other))

    def __or__(self, other: "Truth[Steps]") -> "Truth[Steps]":
        return _monotone(lambda sets: sets[0] | sets[1], (self, other))


def decided(steps: Steps) -> Truth[Steps]:
    """True on `steps` and false on all others."""
    return Truth(steps, steps)


def apply_operator(
    op: Op,
    operands: Sequence[Truth[Steps]],
    lower: int = 0,
    upper: int = 0,
    *,
    count: int = 0,
    finish: bool = False,
    in_order: bool = True,
) -> Truth[Steps]:
    """One logical, temporal or set operator. For a counting one, `operands` are only the bodies.

    Without `in_order`, no step waits for an earlier one. What is false then is a certain violation.
    """
    if op.family is Family.FOLD:
        join = JOINS[op]
        return reduce(lambda left, right: apply_operator(join, (left, right), in_order=in_order), operands)
    if op.family is Family.COUNT:
        truth = _counted(op, operands, count)
    elif op.temporal:
        truth = _windowed(op, operands, lower, upper, finish)
    else:
        truth = CONNECTIVES[op](*operands)
    return _in_order(truth) if in_order else truth


# Kleene's logic follows from `~`, `&` and `|`; these serve anything that has the three.
CONNECTIVES: dict[Op, Callable[..., Any]] = {
    Op.NOT: lambda p: ~p,
    Op.AND: lambda p, q: p & q,
    Op.OR: lambda p, q: p | q,
    Op.IMPLIES: lambda p, q: ~p | q,
    Op.IFF: lambda p, q: (p & q) | (~p & ~q),
    Op.XOR: lambda p, q: (p & ~q) | (~p & q),
}
JOINS = {Op.FOREACH: Op.AND, Op.FORSOME: Op.OR}
# These look for a step on which their last operand holds. With True, the first must hold until then.
_GUARDED = {Op.FINALLY: False, Op.UNTIL: True, Op.ONCE: False, Op.SINCE: True}
# `op(p, q)` is `!other(!p, !q)`. The operator table says so too, but the compiler relies on that.
NEGATED = {Op.GLOBALLY: Op.FINALLY, Op.RELEASE: Op.UNTIL, Op.HISTORICALLY: Op.ONCE, Op.TRIGGER: Op.SINCE}
require_rows(
    {*CONNECTIVES, *JOINS, *_GUARDED, *NEGATED, Op.FOREXACTLY, Op.FORATLEAST, Op.FORATMOST},
    of_families(Family.LOGIC, Family.FOLD, Family.COUNT, Family.FUTURE, Family.PAST),
    "the meanings in harness/semantics/rules.py",
)


def _monotone(rule: Callable[[list[Steps]], Steps], operands: Sequence[Truth[Steps]]) -> Truth[Steps]:
    """Kleene's reading of a rule without negations: undecided operands count as false, then as true."""
    true = rule([operand.true for operand in operands])
    if all(operand.settled for operand in operands):
        return decided(true)
    return Truth(true, rule([operand.possible for operand in operands]))


def _windowed(op: Op, operands: Sequence[Truth[Steps]], lower: int, upper: int, finish: bool) -> Truth[Steps]:
    if op in NEGATED:
        return ~_windowed(NEGATED[op], [~operand for operand in operands], lower, upper, finish)
    goal = operands[-1]
    keep = operands[0] if _GUARDED[op] else decided(goal.true.everywhere())

    def until(sets: list[Steps]) -> Steps:
        return sets[0].until(sets[1], lower, upper, beyond=False)

    if op.family is Family.PAST:
        return _monotone(lambda sets: until([steps.mirrored() for steps in sets]).mirrored(), (keep, goal))
    if finish:
        return _monotone(until, (keep, goal))
    return Truth(until([keep.true, goal.true]), keep.possible.until(goal.possible, lower, upper, beyond=True))


def _counted(op: Op, bodies: Sequence[Truth[Steps]], count: int) -> Truth[Steps]:
    def at_least(wanted: int) -> Truth[Steps]:
        return _monotone(lambda sets: sets[0].at_least(wanted, sets), bodies)

    if op is Op.FORATLEAST:
        return at_least(count)
    at_most = ~at_least(count + 1)
    return at_most if op is Op.FORATMOST else at_most & at_least(count)


def _in_order(truth: Truth[Steps]) -> Truth[Steps]:
    """Every step after an undecided one is undecided too."""
    if truth.settled:
        return truth
    reached = (truth.true | truth.false).leading()
    return Truth(truth.true & reached, truth.possible | ~reached)
