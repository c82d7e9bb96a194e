"""Columns in memory, or of a Parquet or Arrow file, whose rows are the steps."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import numpy as np

from mltlkit.common.formula import Signal
from mltlkit.common.table import Table
from mltlkit.monitor_c.engine import Engine
from mltlkit.monitor_c.feeding import Sink, feed_table
from mltlkit.monitor_c.reader import Progress, holds
from mltlkit.readers.arrays import Columns, checked_arrays, require_one_length
from mltlkit.readers.keys import without_style
from mltlkit.readers.logs.timed_columns import time_column_of
from mltlkit.readers.source import ReadOptions, TraceSource
from mltlkit.readers.timing.labels import jumps, labelled_row, read_labels


class ColumnRows(TraceSource):
    def __init__(
        self, given: Columns, name: str, signals: Sequence[Signal], options: ReadOptions, has_period: bool
    ) -> None:
        super().__init__(name, signals)
        self._arrays = checked_arrays(given, signals, holds(options.missing), name)
        self.steps = self._arrays.rows
        if has_period:
            used = {without_style(signal.header or signal.name) for signal in signals}
            self.warn_of_unused_times(str(key) for key in given.keys if without_style(str(key)) not in used)
        if options.time_column is not None:
            column = time_column_of(given, options.time_column, name)
            require_one_length({options.time_column: len(column), "the inputs": self.steps}, name)
            self.timed, self._texts, self._has_unit = True, np.asarray(column), options.time_unit is not None
            self._times, self._form, self._unit = read_labels(column, options.time_unit)
            self.warn_of_pace(*jumps(self._times))

    def blocks(self) -> Iterator[Table]:
        if self._arrays.rows:
            yield Table(self._arrays.columns, np.arange(self._arrays.rows))

    def feed(self, engine: Engine, sink: Sink[Any], progress: Progress | None) -> None:
        feed_table(engine, self._arrays, sink, progress)

    def times_at(self, steps: Iterable[int]) -> dict[int, str]:
        rows = range(self._arrays.rows if self.timed else 0)
        return {step: str(self._texts[step]) for step in steps if step in rows}

    def step_at(self, time: str) -> int:
        if not self.timed:
            return super().step_at(time)
        return labelled_row([self._times], time, self._form, self._unit, self._has_unit)[1]
