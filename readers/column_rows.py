"""Columns in memory whose rows are the steps."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from mltlkit.common.formula import Signal
from mltlkit.common.table import Table
from mltlkit.monitor_c.engine import Engine
from mltlkit.monitor_c.feeding import Sink, feed_table
from mltlkit.monitor_c.reader import Progress, holds
from mltlkit.readers.arrays import checked_arrays
from mltlkit.readers.source import ReadOptions, TraceSource


class ColumnRows(TraceSource):
    def __init__(self, trace: Any, signals: Sequence[Signal], options: ReadOptions) -> None:
        super().__init__("trace", signals)
        self._arrays = checked_arrays(trace, signals, holds(options.missing))
        self.steps = self._arrays.rows

    def blocks(self) -> Iterator[Table]:
        if self._arrays.rows:
            yield Table(self._arrays.columns, np.arange(self._arrays.rows))

    def feed(self, engine: Engine, sink: Sink[Any], progress: Progress | None) -> None:
        feed_table(engine, self._arrays, sink, progress)
