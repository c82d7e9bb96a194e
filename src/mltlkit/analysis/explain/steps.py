"""Sets and functions of steps, held as stretches, so that a row of a billion steps costs no more than one."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

Integers = NDArray[np.int64]
NEVER = 2**63 - 2**40  # past every step and window, even one without a bound, with room left for arithmetic


@dataclass(frozen=True, slots=True, eq=False)
class Steps:
    """Sorted stretches `firsts[i]` to `lasts[i]`, none touching another."""

    firsts: Integers
    lasts: Integers

    @staticmethod
    def between(first: int, last: int) -> "Steps":
        count = int(first <= last)
        return Steps(np.full(count, first, np.int64), np.full(count, last, np.int64))

    @staticmethod
    def covering(firsts: Integers, lasts: Integers) -> "Steps":
        """From stretches in any order, which may overlap or be empty."""
        filled = firsts <= lasts
        firsts, lasts = firsts[filled], lasts[filled]
        if len(firsts) < 2:
            return Steps(firsts, lasts)
        firsts.sort(kind="stable")
        lasts.sort(kind="stable")
        gaps = firsts[1:] > lasts[:-1] + 1
        return Steps(firsts[np.append(True, gaps)], lasts[np.append(gaps, True)])

    @staticmethod
    def from_edges(edges: Sequence[int] | Integers) -> "Steps":
        """From, in turn, the step on which a stretch begins and the step after it."""
        both = np.asarray(edges, np.int64)
        return Steps(both[::2], both[1::2] - 1)

    @staticmethod
    def union(sets: Iterable["Steps"]) -> "Steps":
        firsts, lasts = zip(*((steps.firsts, steps.lasts) for steps in sets), strict=True)
        return Steps.covering(np.concatenate(firsts), np.concatenate(lasts))

    def __bool__(self) -> bool:
        return len(self.firsts) > 0

    def __and__(self, other: "Steps") -> "Steps":
        starts = other.lasts.searchsorted(self.firsts)
        mine, theirs = expand(starts, other.firsts.searchsorted(self.lasts, "right"))
        return Steps(
            np.maximum(self.firsts[mine], other.firsts[theirs]),
            np.minimum(self.lasts[mine], other.lasts[theirs]),
        )

    def without(self, other: "Steps") -> "Steps":
        return self & Steps(np.append(-NEVER, other.lasts + 1), np.append(other.firsts - 1, NEVER))

    @property
    def first(self) -> int:
        return int(self.firsts[0])

    @property
    def count(self) -> int:
        return int((self.lasts - self.firsts + 1).sum())

    @property
    def key(self) -> bytes:
        """Equal for equal sets."""
        return self.firsts.tobytes() + self.lasts.tobytes()

    def windows(self, near: int, far: int) -> "Steps":
        """Every step that lies from `near` to `far` steps after one of these."""
        return Steps.covering(self.firsts + near, self.lasts + far)

    def facing(self, direction: int) -> "Steps":
        """With -1, on a reversed time axis, where a past operator reads like its future twin."""
        return self if direction > 0 else Steps(-self.lasts[::-1], -self.firsts[::-1])

    def next_from(self, steps: Integers) -> Integers:
        """For each step, the first member that is not before it, or NEVER."""
        stretch = self.lasts.searchsorted(steps)
        if not self:
            return np.full(len(steps), NEVER)
        found = np.maximum(self.firsts.take(stretch, mode="clip"), steps)
        return np.where(stretch < len(self.firsts), found, NEVER)

    def cut_at(self, edges: Integers) -> tuple[Integers, Integers]:
        """The firsts and lasts of the pieces left when a new one starts at each of the sorted `edges`."""
        _, inside = expand(edges.searchsorted(self.firsts, "right"), edges.searchsorted(self.lasts, "right"))
        cuts = edges[inside]
        return np.sort(np.append(self.firsts, cuts)), np.sort(np.append(self.lasts, cuts - 1))


def expand(starts: NDArray[np.intp], stops: NDArray[np.intp]) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
    """Every pair (i, j) with j in range(starts[i], stops[i]), as two arrays."""
    counts = stops - starts
    owners = np.arange(len(starts)).repeat(counts)
    return owners, np.arange(len(owners)) + (stops - counts.cumsum())[owners]


@dataclass(frozen=True, slots=True, eq=False)
class Profile:
    """A function of the step that has `values[i]` from `starts[i]` on. `starts[0]` is 0."""

    starts: Integers
    values: NDArray[Any]

    @staticmethod
    def merged(starts: Integers, values: NDArray[Any]) -> "Profile":
        changes = np.append(True, values[1:] != values[:-1])
        return Profile(starts[changes], values[changes])

    def piece(self, steps: Integers) -> NDArray[np.intp]:
        return self.starts.searchsorted(steps, "right") - 1

    def at(self, steps: Integers) -> NDArray[Any]:
        return self.values[self.piece(steps)]

    def over(self, extreme: np.ufunc, firsts: Integers, lasts: Integers) -> NDArray[Any]:
        """The `np.minimum` or `np.maximum` on each stretch, in time that is logarithmic in its width."""
        low, high = self.piece(firsts), self.piece(lasts)
        result, table, width = self.values[low], self.values, 1
        while len(wide := np.flatnonzero(high - low >= width)):
            # table[i] is the extreme of `width` pieces from i, so two entries span up to twice as many.
            wide = wide[high[wide] - low[wide] < 2 * width]
            result[wide] = extreme(table[low[wide]], table[high[wide] - width + 1])
            table, width = extreme(table[:-width], table[width:]), 2 * width
        return result


def edges_of(*starts: Integers) -> Integers:
    """The sorted steps that occur in any of the arrays."""
    # The arrays are sorted already, which a stable sort makes use of and np.unique does not.
    edges: Integers = np.sort(np.concatenate(starts), kind="stable")
    return edges.compress(np.append(True, edges[1:] != edges[:-1]))
