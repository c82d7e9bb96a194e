"""Sets of steps of a given trace. Cost follows the number of stretches, never their length or a bound."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

StepArray = NDArray[np.int64]


@dataclass(frozen=True, slots=True, eq=False)
class KnownSteps:
    """The steps from `edges[0]` to before `edges[1]`, from `edges[2]` to before `edges[3]`, and so on."""

    edges: StepArray  # strictly increasing, within 0..length
    length: int

    @staticmethod
    def of(starts: StepArray, values: NDArray[np.bool_], length: int) -> "KnownSteps":
        """Each of `values` lasts from its start to the next one."""
        padded = np.concatenate(([False], values, [False]))
        return KnownSteps(np.append(starts, length)[padded[1:] != padded[:-1]], length)

    def holds(self, steps: StepArray | int) -> Any:
        return self.edges.searchsorted(steps, "right") & 1 == 1

    def first(self, start: int = 0) -> int | None:
        """The earliest step of the set that is not before `start`."""
        index = int(self.edges.searchsorted(start, "right"))
        if index & 1:
            return start
        return int(self.edges[index]) if index < len(self.edges) else None

    def __and__(self, other: "KnownSteps") -> "KnownSteps":
        return self.at_least(2, (self, other))

    def __or__(self, other: "KnownSteps") -> "KnownSteps":
        return self.at_least(1, (self, other))

    def __invert__(self) -> "KnownSteps":
        edges = np.concatenate(([0], self.edges, [self.length]))
        return self._joined(edges[::2], edges[1::2])

    def everywhere(self) -> "KnownSteps":
        return ~KnownSteps(self.edges[:0], self.length)

    def mirrored(self) -> "KnownSteps":
        return KnownSteps(self.length - self.edges[::-1], self.length)

    def leading(self) -> "KnownSteps":
        return KnownSteps(self.edges[: 2 if self.holds(0) else 0], self.length)

    def until(self, goal: "KnownSteps", lower: int, upper: int, *, beyond: bool) -> "KnownSteps":
        starts, stops = goal.edges[::2], goal.edges[1::2] - lower
        if beyond:
            starts, stops = np.append(starts, self.length), np.append(stops, self.length)
        # A window may open ahead of a stretch of the goal, as far back as this set runs up to it unbroken.
        index = self.edges.searchsorted(starts - 1, "right")
        unbroken_from = np.where(index & 1, np.append(0, self.edges)[index], starts)
        return self._joined(np.maximum(np.maximum(unbroken_from - lower, starts - upper), 0), stops)

    def at_least(self, count: int, members: Sequence["KnownSteps"]) -> "KnownSteps":
        if count <= 0:
            return self.everywhere()
        edges = np.concatenate([member.edges for member in members])
        order = edges.argsort(kind="stable")
        edges = edges[order]
        # Every member has an even number of edges, so the even places open a stretch and the odd close one.
        enough = np.flatnonzero((1 - 2 * (order & 1)).cumsum() >= count)
        return self._joined(edges[enough], edges[enough + 1])

    def _joined(self, starts: StepArray, stops: StepArray) -> "KnownSteps":
        """From stretches in order, which may be empty, touch or overlap."""
        filled = starts < stops
        starts, stops = starts[filled], stops[filled]
        edges = np.empty(2 * len(starts), np.int64)
        edges[::2], edges[1::2] = starts, stops
        kept = np.ones(len(edges), np.bool_)
        kept[1:-1] = (starts[1:] > stops[:-1]).repeat(2)
        return KnownSteps(edges[kept], self.length)
