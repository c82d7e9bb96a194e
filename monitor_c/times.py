"""The C reader's grammar of times, which every table and `--at` share."""

from enum import IntEnum

from mltlkit.monitor_c._native import ffi, lib
from mltlkit.monitor_c.program import c_text

TIME_UNITS = {"s": 10**9, "ms": 10**6, "us": 10**3, "ns": 1}
# The difference of two times then fits 64 bits. As a date, this is in the year 2116.
MAX_TIME = 2**62 - 1

TIME_NEEDS_UNIT = c_text(lib.mltl_time_complaint(lib.MLTL_TIME_NEEDS_UNIT))
TIME_OUT_OF_RANGE = c_text(lib.mltl_time_complaint(lib.MLTL_TIME_OUT_OF_RANGE))
TIME_OF_ANOTHER_FORM = c_text(lib.mltl_time_complaint(lib.MLTL_TIME_OF_ANOTHER_FORM))


class TimeForm(IntEnum):
    NUMBER = lib.MLTL_TIME_NUMBER
    CLOCK = lib.MLTL_TIME_CLOCK  # counts from midnight
    DATE = lib.MLTL_TIME_DATE  # counts from 1970, in UTC if it names a zone


def parse_time(text: str, unit: str | None) -> tuple[int, TimeForm]:
    """In nanoseconds. The `ValueError` for a bad time completes a sentence that starts with the text."""
    cell, time = text.strip().encode(errors="replace"), ffi.new("mltl_time *")
    status = lib.mltl_parse_time(cell, len(cell), TIME_UNITS.get(unit or "", 0), time)
    if status != lib.MLTL_TIME_FINE:
        raise ValueError(c_text(lib.mltl_time_complaint(status)))
    return time.nanoseconds, TimeForm(time.form)
