"""What sampling a log does not check, told as warnings."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from mltlkit.common.durations import duration_text
from mltlkit.readers.source import HOLE_FACTOR
from mltlkit.readers.timing.clock import Clock, time_text
from mltlkit.readers.timing.log import Samples, Times
from mltlkit.readers.timing.pace import round_period, some_intervals

_MOST_NAMED = 6
_ENOUGH_UNEVEN_INTERVALS = 50  # to tell a hole from the long waits that an uneven series has anyway
_PIECE = 1 << 15  # samples, whose intervals stay in the cache


class _Hole(NamedTuple):
    start: int
    end: int
    count_in_series: int
    series: str


def losses(inputs: Mapping[str, Samples], valueless: Sequence[str], clock: Clock) -> Iterator[str]:
    """`valueless` are the inputs that have no initial value."""
    if silent := [name for name, samples in inputs.items() if not len(samples.times)]:
        yield f"the log has no sample of {_listed(silent)}, so every step has the initial value"
    inputs = {name: samples for name, samples in inputs.items() if len(samples.times)}
    if not inputs:
        return
    yield from _late_start(inputs, valueless, clock)
    # The inputs of one series share one array of times, which is looked at once.
    sharing = defaultdict(list)
    for name, samples in inputs.items():
        sharing[id(samples.times)].append(name)
    extremes = {key: _extreme_intervals(inputs[names[0]].times) for key, names in sharing.items()}
    crowded = [names for key, names in sharing.items() if extremes[key][0] < clock.period]
    yield from _unseen_changes([{name: inputs[name] for name in names} for names in crowded], clock)
    yield from _holes(inputs, {key: longest for key, (_, longest) in extremes.items()}, clock)


def _listed(names: Sequence[str]) -> str:
    shown = [*names[:_MOST_NAMED], *[f"{len(names) - _MOST_NAMED} more"] * (len(names) > _MOST_NAMED)]
    return " and ".join(filter(None, (", ".join(shown[:-1]), shown[-1])))


def _extreme_intervals(times: Times) -> tuple[float, int]:
    least, most = float("inf"), 0
    for first in range(0, len(times) - 1, _PIECE):
        intervals = np.diff(times[first : first + _PIECE + 1])
        least, most = min(least, int(intervals.min())), max(most, int(intervals.max()))
    return least, most


def _late_start(inputs: Mapping[str, Samples], valueless: Sequence[str], clock: Clock) -> Iterator[str]:
    earliest = min(int(samples.times[0]) for samples in inputs.values())
    if (lost := -clock.step_of(earliest)) > 0:
        late = sorted(name for name in valueless if clock.step_of(int(inputs[name].times[0])) == 0)
        yield (
            f"the first {duration_text(lost * clock.period)} of the log are not checked, as there is no "
            f"sample of {_listed(late)} before step 0, at {clock.text(0)}; an initial value, as in "
            "`x: float = 0.0;`, starts the trace sooner"
        )


def _changes(values: NDArray[Any]) -> NDArray[np.bool_]:
    changed: NDArray[np.bool_] = values[1:] != values[:-1]
    if values.dtype.kind == "f":
        changed &= (values[1:] == values[1:]) | (values[:-1] == values[:-1])  # NaN to NaN is no change
    return changed


def _unseen_changes(groups: Sequence[Mapping[str, Samples]], clock: Clock) -> Iterator[str]:
    """A value is unseen if the next change comes before the next step does."""
    counts, firsts, briefest = {}, [], []
    for group in groups:
        times = next(iter(group.values())).times
        steps = -((clock.start - times) // clock.period)
        if not (steps[1:] == steps[:-1]).any():
            continue
        counting = np.append(times[1:] != times[:-1], True)  # of samples with one time, the last
        if 2 * np.count_nonzero(counting) <= len(times) and any(
            _changes(each.values)[~counting[:-1]].any() for each in group.values()
        ):
            yield (
                f"most samples of {_listed(list(group))} share their time with the next, and only the last "
                "of those is checked; the times may have been saved with too few digits"
            )
        if not counting.all():
            times, steps = times[counting], steps[counting]
        for name, samples in group.items():
            values = samples.values if len(samples.values) == len(times) else samples.values[counting]
            starts = np.flatnonzero(np.append(True, _changes(values)))
            seen_at = steps[starts]
            unseen = (seen_at[1:] == seen_at[:-1]) & (seen_at[1:] >= 0)
            if unseen.any():
                counts[name] = int(unseen.sum())
                firsts.append(int(times[starts[unseen.argmax()]]))
                briefest.append(int(np.diff(times[starts]).min()))
    if counts:
        yield (
            f"changes fell between steps, and were not checked: "
            f"{_listed([f'{count:,} of {name}' for name, count in counts.items()])}, the first at "
            f"{time_text(min(firsts), clock.form)}; a period of {duration_text(round_period(min(briefest)))} "
            "would see them"
        )


def _longest_hole(name: str, times: Times, longest: int | None, end: int, period: int) -> _Hole | None:
    intervals = some_intervals(times)
    if len(intervals) < 3:
        return None
    usual, slow = (int(intervals[(len(intervals) - 1) * quarters // 4]) for quarters in (2, 3))
    # Samples that come in bursts, or with events, have no rate to fall short of, and may stop for good.
    if 2 * np.count_nonzero((intervals >= usual // 2) & (intervals <= 2 * usual)) < len(intervals):
        if len(intervals) < _ENOUGH_UNEVEN_INTERVALS:
            return None
        slow, end = int(intervals[(len(intervals) - 1) * 99 // 100]), int(times[-1])
    allowed = max(HOLE_FACTOR * slow, period)
    if longest is not None and max(longest, end - int(times[-1])) <= allowed:
        return None
    gaps = np.diff(times, append=max(end, int(times[-1])))
    at, count = int(gaps.argmax()), int(np.count_nonzero(gaps > allowed))
    return _Hole(int(times[at]), int(times[at] + gaps[at]), count, name) if count else None


def _holes(inputs: Mapping[str, Samples], longest: Mapping[int, int], clock: Clock) -> Iterator[str]:
    end = max(int(samples.times[-1]) for samples in inputs.values())
    judged = {id(each.series.times): (each.series.name, each.series.times) for each in inputs.values()}
    columns = {name for name, samples in inputs.items() if id(samples.times) not in judged}
    judged |= {id(inputs[name].times): (name, inputs[name].times) for name in columns}
    found = (_longest_hole(*each, longest.get(key), end, clock.period) for key, each in judged.items())
    # When the logger itself stalls, every series has the same hole.
    groups: list[list[_Hole]] = []
    for hole in sorted(filter(None, found)):
        if groups and hole.start < min(each.end for each in groups[-1]):
            groups[-1].append(hole)
        else:
            groups.append([hole])
    for group in groups:
        # A table's hole is in each of its columns too.
        group = [hole for hole in group if hole.series not in columns] or group
        start, stop, *_ = min(group, key=lambda hole: hole.end - hole.start)
        count = max(hole.count_in_series for hole in group)
        yield (
            f"a hole of {duration_text(stop - start)} in {_listed([hole.series for hole in group])}, from "
            f"{time_text(start, clock.form)} (step {max(0, clock.step_of(start))})"
            f"{f', is the longest of {count:,}' * (count > 1)}; inputs keep their last values there, "
            "which age(x) can test"
        )
