"""Sets of steps of an unknown trace: one z3 term, built of and, or and not, for each stretch of steps."""

from bisect import bisect_right
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate

from mltlkit.harness.semantics.bits import Bit, Term, all_of, any_of, as_term, at_least, identity, negation

# Of some consecutive steps: whether the goal is reached in them, and whether the left operand holds on all.
_Progress = tuple[Bit, Bit]
_NO_STEPS: _Progress = (False, True)


@dataclass(frozen=True, slots=True, eq=False)
class TermSteps:
    """`bits[i]` says whether the steps from `starts[i]` to the next start are in the set."""

    starts: list[int]
    bits: list[Bit]
    length: int

    @staticmethod
    def of(starts: Iterable[int], bits: Iterable[Bit], length: int) -> "TermSteps":
        steps = TermSteps([], [], length)
        for start, bit in zip(starts, bits, strict=True):
            if not steps.bits or identity(bit) != identity(steps.bits[-1]):
                steps.starts.append(start)
                steps.bits.append(bit)
        return steps

    @staticmethod
    def each(bits: Sequence[Bit]) -> "TermSteps":
        """From one term for each step."""
        return TermSteps.of(range(len(bits)), bits, len(bits))

    def at(self, step: int) -> Bit:
        return self.bits[bisect_right(self.starts, step) - 1]

    def terms(self) -> list[Term]:
        """One z3 term for each step."""
        return [as_term(self.at(step)) for step in range(self.length)]

    def __and__(self, other: "TermSteps") -> "TermSteps":
        return self._stepwise(all_of, (self, other))

    def __or__(self, other: "TermSteps") -> "TermSteps":
        return self._stepwise(any_of, (self, other))

    def __invert__(self) -> "TermSteps":
        return TermSteps(self.starts, [negation(bit) for bit in self.bits], self.length)

    def everywhere(self) -> "TermSteps":
        return TermSteps([0], [True], self.length) if self.length else self

    def mirrored(self) -> "TermSteps":
        stops = [*self.starts, self.length][1:]
        return TermSteps([self.length - stop for stop in reversed(stops)], self.bits[::-1], self.length)

    def leading(self) -> "TermSteps":
        return TermSteps.of(self.starts, accumulate(self.bits, lambda *pair: all_of(pair)), self.length)

    def until(self, goal: "TermSteps", lower: int, upper: int, *, beyond: bool) -> "TermSteps":
        # Repeating a step changes no Until, so a window needs each stretch that it touches only once.
        stretches = sorted({*self.starts, *goal.starts})
        progress = [(goal.at(start), self.at(start)) for start in stretches] + [(beyond, False)]
        stretches.append(self.length)
        changes = {max(start - bound, 0) for start in stretches for bound in (lower, upper)}
        starts = sorted(changes - {self.length})
        windows = (
            (bisect_right(stretches, start + lower) - 1, bisect_right(stretches, start + upper))
            for start in starts
        )
        return TermSteps.of(starts, _reached(progress, windows), self.length)

    def at_least(self, count: int, members: Sequence["TermSteps"]) -> "TermSteps":
        return self._stepwise(lambda bits: at_least(count, bits), members)

    def _stepwise(self, rule: Callable[[list[Bit]], Bit], members: Sequence["TermSteps"]) -> "TermSteps":
        starts = sorted({start for member in members for start in member.starts})
        bits = (rule([member.at(start) for member in members]) for start in starts)
        return TermSteps.of(starts, bits, self.length)


def _reached(progress: Sequence[_Progress], windows: Iterable[tuple[int, int]]) -> Iterator[Bit]:
    """Whether the goal is reached in each slice of `progress`. Both ends of the slices only move forwards.

    A slice is a suffix of the stretches before a pivot and a prefix of those after it. Neighbours share
    these, so the number of terms does not grow with the width of the window.
    """
    suffixes: dict[int, _Progress] = {}
    prefix, prefix_stop = _NO_STEPS, 0
    for first, stop in windows:
        if first not in suffixes:
            suffixes, suffix = {}, _NO_STEPS
            for index in reversed(range(first, stop)):
                suffix = suffixes[index] = _then(progress[index], suffix)
            prefix, prefix_stop = _NO_STEPS, stop
        for index in range(prefix_stop, stop):
            prefix = _then(prefix, progress[index])
        prefix_stop = stop
        yield _then(suffixes[first], (prefix[0], False))[0]


def _then(early: _Progress, late: _Progress) -> _Progress:
    return any_of((early[0], all_of((early[1], late[0])))), all_of((early[1], late[1]))
