"""A CSV file with a column of times, through the C reader."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from mltlkit.common.errors import TraceError
from mltlkit.common.formula import Binding, Signal
from mltlkit.common.operators import Type
from mltlkit.monitor_c.lookup import line_of_sample
from mltlkit.monitor_c.reader import TimeColumn, open_trace
from mltlkit.monitor_c.timed_tables import TimedTable, read_timed_table
from mltlkit.readers.source import ReadOptions
from mltlkit.readers.timing.log import Log, Samples, Series


class TimedCsv(Log):
    def __init__(self, path: str, name: str, options: ReadOptions, series: str = "the table") -> None:
        super().__init__(name)
        self._path, self._options, self._series_name = path, options, series
        self._time = (
            None if options.time_column is None else TimeColumn(options.time_column, options.time_unit)
        )
        self.has_times = self._time is not None

    def read(self, signals: Sequence[Signal]) -> list[Samples]:
        table = self._table(signals, self._options.missing)
        series = self._series(table)
        return [_samples(series, table, index) for index in range(len(signals))]

    def survey(self) -> Iterator[tuple[str, Samples]]:
        with open_trace(self._path, [], name=self.name, time=self._time) as reader:
            headings, of_times = reader.headings(), reader.columns()
        # Whatever is wrong with the rows or their times is reported here, and not taken for a column of text.
        series = self._series(self._table([], "error"))
        columns = [at for at, heading in enumerate(headings) if heading and at not in of_times]
        if not headings:
            raise self.error("the table has no header, so its columns have no names")
        found = dict(self._typed_columns(columns, series))
        text = Samples(series, series.times, np.broadcast_to(np.array("", object), len(series.times)))
        return ((headings[at], found.get(at, text)) for at in columns if len(found.get(at, text).times))

    def _typed_columns(self, columns: Sequence[int], series: Series) -> Iterator[tuple[int, Samples]]:
        """A cell has no type, so columns are tried as numbers, and halved until those of text stand alone."""
        for kind in (Type.FLOAT, Type.BOOL) if len(columns) == 1 else (Type.FLOAT,):
            try:
                signals = [Signal(f"column {at}", kind, binding=Binding.COLUMN, column=at) for at in columns]
                table = self._table(signals, "hold")
            except TraceError:
                continue
            # With `hold`, a table without times counts its empty rows too.
            own = series if len(table.times) == len(series.times) else series._replace(times=table.times)
            for index, at in enumerate(columns):
                samples = _samples(own, table, index)
                yield at, samples._replace(values=_narrowest(samples.values))
            return
        if len(columns) > 1:
            for half in (columns[: len(columns) // 2], columns[len(columns) // 2 :]):
                yield from self._typed_columns(half, series)

    def _table(self, signals: Sequence[Signal], missing: str) -> TimedTable:
        table = read_timed_table(self._path, signals, self._time, missing, self.name)
        self.form = table.form
        if table.warning and table.warning not in self.warnings:
            self.warnings.append(table.warning)
        return table

    def _series(self, table: TimedTable) -> Series:
        def place(row: int) -> str:
            assert self._time
            return f"{self.name}:{line_of_sample(self._path, self._time, row)}"

        series = Series(self._series_name, table.times, place)
        self.require_order(series)
        return series


def _samples(series: Series, table: TimedTable, index: int) -> Samples:
    rows = table.present[index]
    return Samples(series, series.times if rows is None else series.times[rows], table.columns[index])


def _narrowest(values: NDArray[Any]) -> NDArray[Any]:
    """Whole numbers as ints, and a column of both 0 and 1 and nothing else as bools."""
    is_whole = values.dtype.kind == "f" and bool(np.all((abs(values) < 2**63) & (values == np.trunc(values))))
    if not is_whole or not len(values):
        return values
    return values.astype(np.bool_ if (values.min(), values.max()) == (0, 1) else np.int64)
