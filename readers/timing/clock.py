"""Where a log's steps fall in time, and how those times are written."""

from collections.abc import Iterable
from datetime import datetime, timedelta
from math import ceil
from typing import NamedTuple

from mltlkit.common.durations import nanoseconds_in
from mltlkit.monitor_c.times import TimeForm, parse_time

_SECOND = 10**9
_DAY = 86_400 * _SECOND


def time_text(time: int, form: TimeForm) -> str:
    """Exact: `12.5s`, `10:14:00.25` or `2024-03-01T10:14:00.25`."""
    seconds, rest = divmod(abs(time) if form is TimeForm.NUMBER else time, _SECOND)
    fraction = f".{rest:09}".rstrip("0").rstrip(".")
    if form is TimeForm.NUMBER:
        return f"{'-' * (time < 0)}{seconds}{fraction}s"
    if form is TimeForm.CLOCK:
        return f"{seconds // 3600:02}:{seconds // 60 % 60:02}:{seconds % 60:02}{fraction}"
    return (datetime(1970, 1, 1) + timedelta(seconds=seconds)).isoformat() + fraction


def asked_time(text: str, form: TimeForm, unit: str | None, start: int, lead: int = 0) -> int:
    """A time that a user typed, on a clock of that form which starts at `start`. Raises `ValueError`.

    A time of day gets the first date that puts it no more than `lead` before `start`.
    """
    length = nanoseconds_in(text.strip().removeprefix("-"))
    if length is None:
        time, given = parse_time(text, unit or "s")
    else:
        time, given = ceil(-length if text.strip().startswith("-") else length), TimeForm.NUMBER
    if given is TimeForm.CLOCK and form is TimeForm.DATE:
        earliest = start - lead
        return earliest + (time - earliest) % _DAY
    if given is not form and (given, form) != (TimeForm.DATE, TimeForm.NUMBER):  # ROS counts from 1970
        raise ValueError(f"is not written as the trace's times are, such as {time_text(start, form)}")
    return time


class Clock(NamedTuple):
    """All in nanoseconds, on the log's own clock."""

    start: int  # the time of step 0, which is a multiple of the period
    period: int
    form: TimeForm

    def time_of(self, step: int) -> int:
        return self.start + step * self.period

    def step_of(self, time: int) -> int:
        """The first step that sees a sample of that time."""
        return -((self.start - time) // self.period)

    def texts(self, steps: Iterable[int]) -> dict[int, str]:
        return {step: self.text(step) for step in steps}

    def text(self, step: int) -> str:
        return time_text(self.time_of(step), self.form)
