"""A DataFrame, a mapping of arrays, or a Parquet or Arrow file, with a column of times."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from mltlkit.common.formula import Signal
from mltlkit.common.operators import Type
from mltlkit.monitor_c.reader import holds
from mltlkit.readers.arrays import Columns, column_positions, present_values, require_one_length, row_place
from mltlkit.readers.keys import Keys
from mltlkit.readers.source import ReadOptions
from mltlkit.readers.timing.log import Log, Samples, Series
from mltlkit.readers.timing.stamps import read_times


def time_column_of(given: Columns, heading: str, name: str) -> Any:
    if given.index is not None and heading in (given.index.name, "index") and heading not in given.keys:
        return given.index
    signal = Signal(heading, Type.FLOAT)
    keys = Keys(given.keys, [signal], name)
    if (position := keys.find(signal)) is None:
        raise keys.missing(signal)
    return given.at(position)


class TimedColumns(Log):
    def __init__(self, given: Columns, name: str, options: ReadOptions, series: str = "the table") -> None:
        super().__init__(name)
        self._given, self._options = given, options
        self._place = row_place(name)
        if options.time_column is None:
            self.has_times = False
            times = np.arange(given.rows or 0)
        else:
            column = time_column_of(given, options.time_column, name)
            times, self.form = read_times(column, options.time_column, options.time_unit, self._place)
        self._series = Series(series, times, self._place)
        self.require_order(self._series)

    def read(self, signals: Sequence[Signal]) -> list[Samples]:
        found = []
        for signal, position in zip(signals, column_positions(self._given, signals, self.name), strict=True):
            rows, values = present_values(
                self._given.at(position), signal, holds(self._options.missing), self._place
            )
            lengths = {signal.name: len(values if rows is None else rows)}
            require_one_length(lengths | {str(self._options.time_column): len(self._series.times)}, self.name)
            times = self._series.times if rows is None else self._series.times[rows]
            found.append(Samples(self._series, times, values))
        return found

    def survey(self) -> Iterator[tuple[str, Samples]]:
        for position, key in enumerate(self._given.keys):
            column = self._given.at(position)
            if key != self._options.time_column and column.null_count < len(column):
                present = np.asarray(column.is_valid())
                times = self._series.times if present.all() else self._series.times[present]
                yield key, Samples(self._series, times, np.asarray(column.drop_null()))
