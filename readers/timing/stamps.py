"""A column of times in memory, as whole nanoseconds."""

import datetime
import reprlib
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from mltlkit.common.errors import TraceError
from mltlkit.monitor_c.times import (
    MAX_TIME,
    TIME_NEEDS_UNIT,
    TIME_OF_ANOTHER_FORM,
    TIME_OUT_OF_RANGE,
    TIME_UNITS,
    TimeForm,
    parse_time,
)
from mltlkit.readers.timing.log import Times

_MISSING = "is no time, and every row needs one"


class _BadTimeError(Exception):
    """Has the row and the cause."""


def read_times(
    column: Any, key: str, unit: str | None, place: Callable[[int], str]
) -> tuple[Times, TimeForm]:
    """`column` holds numbers of `unit`, dates, durations, times of day, or any of those as text."""
    # pandas gives dates that have a zone as objects, unless it is asked for their time in UTC.
    zoned = getattr(getattr(column, "dtype", None), "tz", None) is not None
    values = np.asarray(column.to_numpy("datetime64[ns]") if zoned else column)
    if values.ndim != 1:
        raise TraceError(f"{place(0)}: error: column {key!r}: it needs one time for each row")
    try:
        if np.ma.is_masked(column):
            _require(~np.ma.getmaskarray(column), _MISSING)
        if values.dtype.kind in "mM":
            return _from_calendar(values), TimeForm.DATE if values.dtype.kind == "M" else TimeForm.NUMBER
        if values.dtype.kind in "iuf":
            return _from_numbers(values, unit), TimeForm.NUMBER
        return _from_objects(values, unit)
    except _BadTimeError as error:
        row, cause = error.args
        shown = reprlib.repr(str(values[row]))
        raise TraceError(f"{place(row)}: error: column {key!r}: {shown} {cause}") from None


def _require(fine: NDArray[np.bool_], cause: str) -> None:
    if not fine.all():
        raise _BadTimeError(int(fine.argmin()), cause)


def _from_calendar(values: NDArray[Any]) -> Times:
    _require(~np.isnat(values), _MISSING)
    kind = values.dtype.kind
    _require(abs(values.astype(f"{kind}8[s]").view(np.int64)) < MAX_TIME // 10**9, TIME_OUT_OF_RANGE)
    return values.astype(f"{kind}8[ns]").view(np.int64)


def _from_numbers(values: NDArray[Any], unit: str | None) -> Times:
    _require(values == values, _MISSING)
    if unit is None:
        _require(np.zeros(len(values), np.bool_), TIME_NEEDS_UNIT)
    size = TIME_UNITS[unit or "s"]
    _require(abs(values.astype(np.float64)) < MAX_TIME // size, TIME_OUT_OF_RANGE)
    if values.dtype.kind != "f":
        return values.astype(np.int64) * size
    # The float 1710773350.126 is 119 ns more than the decimal that it stands for, and would miss its step.
    # So each is rounded to the last decimal place that it can hold.
    with np.errstate(divide="ignore"):
        places = np.ceil(np.log10(np.spacing(abs(values)).astype(np.float64) * size))
    grain = 10 ** np.clip(places, 0, np.log10(size)).astype(np.int64)
    whole = np.floor(values)
    grains = np.rint((values.astype(np.float64) - whole) * (size // grain)).astype(np.int64)
    times: Times = whole.astype(np.int64) * size + grains * grain
    return times


def _from_objects(values: NDArray[Any], unit: str | None) -> tuple[Times, TimeForm]:
    times, first_form = np.empty(len(values), np.int64), None
    for row, value in enumerate(values):
        if value is None:
            raise _BadTimeError(row, _MISSING)
        try:
            if isinstance(value, datetime.timedelta):
                times[row], form = parse_time(str(value // datetime.timedelta(microseconds=1)), "us")
            else:
                times[row], form = parse_time(str(value), unit)
        except ValueError as error:
            raise _BadTimeError(row, str(error)) from None
        if first_form not in (None, form):
            raise _BadTimeError(row, TIME_OF_ANOTHER_FORM)
        first_form = form
    return times, first_form or TimeForm.NUMBER
