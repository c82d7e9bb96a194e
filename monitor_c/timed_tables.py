"""Reading a CSV file's samples and their times into numpy columns."""

import os
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import DTypeLike, NDArray

from mltlkit.common.formula import Signal
from mltlkit.monitor_c._native import ffi, lib
from mltlkit.monitor_c.engine import require_memory
from mltlkit.monitor_c.reader import TimeColumn, holds, open_trace
from mltlkit.monitor_c.times import TimeForm

_BLOCK_ROWS = 8192


class TimedTable(NamedTuple):
    times: NDArray[np.int64]  # of each row, in nanoseconds; with no time column, the rows' numbers
    columns: list[NDArray[Any]]  # for each signal, its cells that are not empty
    present: list[NDArray[np.bool_] | None]  # for each signal, the rows that have those; None if all do
    form: TimeForm
    warning: str | None


class _Column:
    """Grows in place. Joining blocks at the end would take twice the memory, and twice the page faults."""

    def __init__(self, dtype: DTypeLike) -> None:
        self._cells, self._count = np.empty(0, dtype), 0

    def append(self, pointer: Any, count: int, expected: int) -> None:
        if self._count + count > len(self._cells):
            cells = np.empty(max(expected, 2 * self._count + count), self._cells.dtype)
            cells[: self._count] = self._cells[: self._count]
            self._cells = cells
        ffi.memmove(self._cells[self._count :], pointer, count * self._cells.itemsize)
        self._count += count

    def whole(self) -> NDArray[Any]:
        return self._cells[: self._count]


def read_timed_table(
    path: str, signals: Sequence[Signal], time: TimeColumn | None, missing: str, name: str
) -> TimedTable:
    """With `missing` as "hold", an empty cell is no sample."""
    columns = [_Column(signal.type.dtype) for signal in signals]
    gaps = [_Column(np.bool_) for _ in signals] if holds(missing) else []
    times = _Column(np.int64)
    with open_trace(path, signals, missing, _BLOCK_ROWS, name, time) as reader:
        if gaps:
            require_memory(lib.mltl_reader_keep_gaps(reader.pointer))
        rows, size, total = reader.rows, os.path.getsize(path), 0
        while reader.read_block():
            total += rows.count
            # Pages that are never written cost nothing, so the guess is on the high side.
            expected = 5 * total * size // (4 * reader.supplied) if total >= _BLOCK_ROWS else 0
            times.append(rows.columns[len(signals)] if time else rows.ends, rows.count, expected)
            for index, column in enumerate(columns):
                column.append(rows.columns[index], rows.count, expected)
            for index, column in enumerate(gaps):
                column.append(lib.mltl_reader_gaps(reader.pointer, index), rows.count, expected)
        present = [~each.whole() if each.whole().any() else None for each in gaps] or [None] * len(signals)
        values = [
            column.whole() if kept is None else column.whole()[kept]
            for column, kept in zip(columns, present, strict=True)
        ]
        return TimedTable(times.whole(), values, present, TimeForm(reader.pace().form), reader.warning())
