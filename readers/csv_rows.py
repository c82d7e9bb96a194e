"""A CSV file whose rows are the steps. It streams through the C reader, in constant memory."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

from mltlkit.common.formula import Signal
from mltlkit.monitor_c.engine import Engine
from mltlkit.monitor_c.feeding import Sink, feed_reader
from mltlkit.monitor_c.lookup import cells_at, lines_around
from mltlkit.monitor_c.reader import Progress, Reader, open_trace
from mltlkit.readers.source import ReadOptions, TraceSource

if TYPE_CHECKING:
    from mltlkit.common.table import Table

_BLOCK_ROWS = 4096


class CsvRows(TraceSource):
    takes_spans = True  # whether an `@T` row may cover several steps

    def __init__(self, path: str, name: str, signals: Sequence[Signal], options: ReadOptions) -> None:
        super().__init__(name, signals)
        self._path, self._options = path, options
        self.timed = options.time_column is not None
        self.times_at(())  # a misspelt heading is refused before a long run, not after it

    def blocks(self) -> Iterator["Table"]:
        from mltlkit.monitor_c.tables import blocks_of

        with self._reader(self.signals, _BLOCK_ROWS) as reader:
            if not self.takes_spans:
                reader.refuse_spans()
            yield from blocks_of(reader, self.signals)

    def feed(self, engine: Engine, sink: Sink[Any], progress: Progress | None) -> None:
        with self._reader(engine.program.signals, engine.pointer.block_rows) as reader:
            feed_reader(engine, reader, sink, progress)

    def times_at(self, steps: Iterable[int]) -> dict[int, str]:
        heading = self._options.time_column
        if heading is None:
            return {}
        return cells_at(
            self._path, self.signals, heading, steps, missing=self._options.missing, name=self.name
        )

    def lines_around(self, step: int) -> tuple[int, dict[int, str]]:
        return lines_around(self._path, self.signals, step, missing=self._options.missing)

    @contextmanager
    def _reader(self, signals: Sequence[Signal], block_rows: int) -> Iterator[Reader]:
        with open_trace(self._path, signals, self._options.missing, block_rows, self.name) as reader:
            yield reader
            if warning := reader.warning():
                self.warn(warning)
