"""A time column that only labels the steps, as it does when the specification has no period."""

from collections.abc import Sequence
from contextlib import suppress
from typing import Any

import numpy as np

from mltlkit.common.durations import nanoseconds_in
from mltlkit.common.errors import TraceError
from mltlkit.monitor_c.times import MAX_TIME, TimeForm
from mltlkit.readers.source import HOLE_FACTOR
from mltlkit.readers.timing.clock import asked_time
from mltlkit.readers.timing.log import Times
from mltlkit.readers.timing.pace import some_intervals
from mltlkit.readers.timing.stamps import read_times


def read_labels(column: Any, unit: str | None) -> tuple[Times, TimeForm, str]:
    """No times if any label is not one. Numbers of no known unit get one in which they fit."""
    for tried in (unit,) if unit else ("ms", "us", "ns"):
        with suppress(TraceError):
            return *read_times(column, "", tried, str), tried
    return np.empty(0, np.int64), TimeForm.NUMBER, "s"


def jumps(times: Times) -> tuple[int, int, int]:
    """How often time goes back, the first row at which it does, and the row after the longest hole; or 0."""
    intervals, usual = np.diff(times), some_intervals(times)
    back = np.flatnonzero(intervals < 0)
    has_hole = len(usual) >= 3 and intervals.max() // HOLE_FACTOR > usual[(len(usual) - 1) * 3 // 4]
    return len(back), int(back[0]) + 1 if len(back) else 0, int(intervals.argmax()) + 1 if has_hole else 0


def labelled_row(
    blocks: Sequence[Times], text: str, form: TimeForm, unit: str, is_true_unit: bool
) -> tuple[int, int]:
    """The first row whose label is at or after `text`, as its block and its place there."""
    if not blocks or not len(blocks[0]) or blocks[0][0] < -MAX_TIME:
        raise ValueError("cannot be found, as the time column does not hold times")
    if form is TimeForm.NUMBER and not is_true_unit and nanoseconds_in(text) is not None:
        raise ValueError("has a unit, but the time column has none; give --time-unit")
    start = int(blocks[0][0])
    time = asked_time(text, form, unit, start)
    if time < start:
        raise ValueError("is before the trace's first row")
    for number, block in enumerate(blocks):
        if (reached := block >= time).any():
            return number, int(reached.argmax())
    raise ValueError("is after the trace's last row")
