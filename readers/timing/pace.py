"""How often a series has samples, and which period would suit it."""

from collections.abc import Iterable

import numpy as np

from mltlkit.readers.timing.log import Times

_MOST_INTERVALS = 10_000
_ROUND_NUMBERS = (10, 20, 25, 40, 50, 100)
_JITTER = 1.02


def some_intervals(times: Times) -> Times:
    """Sorted times between neighbouring samples, from all along the series. None is 0."""
    if len(times) <= _MOST_INTERVALS:
        intervals = np.diff(times)
    else:
        # Multiples of the golden ratio spread evenly, and fall in with no pattern of the log's own.
        at = (np.arange(_MOST_INTERVALS) * 0.6180339887498949 % 1 * (len(times) - 1)).astype(np.int64)
        intervals = times[at + 1] - times[at]
    return np.sort(intervals[intervals > 0])


def usual_interval(times: Times) -> int | None:
    intervals = some_intervals(times)
    return int(intervals[(len(intervals) - 1) // 2]) if len(intervals) else None


def round_period(most: int) -> int:
    """The longest period such as 1ms, 2.5ms or 4ms that is at most `most` nanoseconds."""
    scale: int = 10 ** (len(str(most)) - 1)
    return max(number * scale // 10 for number in _ROUND_NUMBERS if number * scale // 10 <= most)


def suitable_period(series: Iterable[Times]) -> int:
    """About the interval of the fastest."""
    return suitable_period_for(min(filter(None, map(usual_interval, series)), default=10**9))


def suitable_period_for(interval: int) -> int:
    return round_period(int(interval * _JITTER))
