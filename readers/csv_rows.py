"""A CSV file whose rows are the steps. It streams through the C reader, in constant memory."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

from mltlkit.common.formula import Signal
from mltlkit.monitor_c.engine import Engine
from mltlkit.monitor_c.feeding import Sink, feed_reader
from mltlkit.monitor_c.reader import Progress, Reader, TimeColumn, open_trace
from mltlkit.monitor_c.times import TIME_UNITS, TimeForm
from mltlkit.readers.source import ReadOptions, TraceSource

if TYPE_CHECKING:
    from mltlkit.common.table import Table

_BLOCK_ROWS = 4096


class CsvRows(TraceSource):
    takes_spans = True  # whether an `@T` row may cover several steps

    def __init__(
        self, path: str, name: str, signals: Sequence[Signal], options: ReadOptions, has_period: bool = False
    ) -> None:
        super().__init__(name, signals)
        self._path, self._options, self._has_period = path, options, has_period
        self.timed = options.time_column is not None
        self._time = None
        if options.time_column is not None:
            self._time = TimeColumn(options.time_column, options.time_unit, strict=False)
        self.times_at(())  # a misspelt heading is refused before a long run, not after it

    def blocks(self) -> Iterator["Table"]:
        from mltlkit.monitor_c.tables import blocks_of

        with self._reader(self.signals, _BLOCK_ROWS) as reader:
            yield from blocks_of(reader, self.signals)

    def feed(self, engine: Engine, sink: Sink[Any], progress: Progress | None) -> None:
        with self._reader(engine.program.signals, engine.pointer.block_rows) as reader:
            feed_reader(engine, reader, sink, progress)

    def times_at(self, steps: Iterable[int]) -> dict[int, str]:
        heading = self._options.time_column
        if heading is None:
            return {}
        from mltlkit.monitor_c.lookup import cells_at

        return cells_at(
            self._path, self.signals, heading, steps, missing=self._options.missing, name=self.name
        )

    def step_at(self, time: str) -> int:
        from mltlkit.monitor_c.tables import copy_array
        from mltlkit.readers.timing.labels import labelled_row

        if self._time is None:
            return super().step_at(time)
        times, ends = [], []
        with self._reader(self.signals, _BLOCK_ROWS) as reader:
            while reader.read_block():
                times.append(copy_array(reader.rows.columns[len(self.signals)], reader.rows.count, "i8"))
                ends.append(copy_array(reader.rows.ends, reader.rows.count, "i8"))
            pace = reader.pace()
        unit = next(name for name, size in TIME_UNITS.items() if size == pace.unit)
        block, row = labelled_row(times, time, TimeForm(pace.form), unit, self._options.time_unit is not None)
        return int(ends[block][row])

    def lines_around(self, step: int) -> tuple[int, dict[int, str]]:
        from mltlkit.monitor_c.lookup import lines_around

        return lines_around(self._path, self.signals, step, missing=self._options.missing)

    @contextmanager
    def _reader(self, signals: Sequence[Signal], block_rows: int) -> Iterator[Reader]:
        with open_trace(
            self._path, signals, self._options.missing, block_rows, self.name, self._time
        ) as reader:
            if not self.takes_spans:
                reader.refuse_spans()
            yield reader
            if warning := reader.warning():
                self.warn(warning)
            if self._has_period:
                used = set(reader.columns())
                self.warn_of_unused_times(text for at, text in enumerate(reader.headings()) if at not in used)
            pace = reader.pace()
        self.warn_of_pace(pace.back_count, pace.back_step, pace.hole_step)
