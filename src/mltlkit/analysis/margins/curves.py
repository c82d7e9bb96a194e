"""A margin at every step, and the operators on it. A row of many steps costs no more than one."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from mltlkit.analysis.explain.steps import Integers, edges_of
from mltlkit.monitor_c.extremes import Floats, greatest_between, guarded_greatest, sliding_greatest


class Curve(NamedTuple):
    """Has `values[i]` from `starts[i]` on. Where every row is one step, `starts` is None, which is faster."""

    starts: Integers | None
    values: Floats
    steps: int

    def piece(self, step: int) -> int:
        return step if self.starts is None else int(self.starts.searchsorted(step, "right")) - 1

    def at(self, step: int) -> float:
        return float(self.values[self.piece(step)])

    def start_of(self, piece: int) -> int:
        return piece if self.starts is None else int(self.starts[piece])

    def with_values(self, values: Floats) -> "Curve":
        return Curve(self.starts, values, self.steps)

    def spread(self, steps: int) -> Floats:
        """One value for each of the first `steps` steps."""
        if self.starts is None:
            return self.values[:steps]
        return self.values.repeat(np.diff(self.starts.clip(max=steps), append=steps))


def aligned(curves: Sequence[Curve]) -> Sequence[Curve]:
    """The same curves, cut into the same pieces."""
    if all(curve.starts is curves[0].starts for curve in curves):
        return curves
    owns = [curve.starts for curve in curves if curve.starts is not None]
    starts = edges_of(*owns)
    return [
        Curve(starts, curve.values[own.searchsorted(starts, "right") - 1], curve.steps)
        for curve, own in zip(curves, owns, strict=True)
    ]


def over_windows(curve: Curve, near: int, far: int, sign: int) -> Curve:
    """At each step, the greatest value from `near` to `far` steps later; with `sign` -1, the least."""
    steps = curve.steps
    near, far = (max(-steps, min(offset, steps)) for offset in (near, far))
    if near == far == 0:
        return curve
    if curve.starts is None:
        return curve.with_values(sliding_greatest(curve.values, near, far, sign))
    # The answer can change only where an end of the window meets a new piece, or leaves the trace.
    edges = np.append(curve.starts, steps)
    starts = edges_of(np.zeros(1, np.int64), (edges - near).clip(0, steps), (edges - far).clip(0, steps))
    starts = starts[starts < steps]
    firsts = (edges.searchsorted(starts + near, "right") - 1).clip(min=0)
    lasts = curve.starts.searchsorted(starts + far, "right") - 1
    values = greatest_between(curve.values, firsts, lasts, sign)
    changes = np.append(True, values[1:] != values[:-1])
    return Curve(starts[changes], values[changes], steps)


def guarded(guard: Curve, goal: Curve, direction: int, sign: int) -> Curve:
    """U or S without bounds; with `sign` -1, R or T. Repeating a step changes none of them."""
    guard, goal = aligned([guard, goal])
    return goal.with_values(guarded_greatest(guard.values, goal.values, direction, sign))
