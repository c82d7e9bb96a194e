"""What every kind of trace offers to the commands that read it."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

from mltlkit.common.formula import Signal
from mltlkit.monitor_c.engine import Engine
from mltlkit.monitor_c.feeding import Feeder, Sink, feed_table
from mltlkit.monitor_c.reader import Progress

if TYPE_CHECKING:
    from mltlkit.common.table import Table


class ReadOptions(NamedTuple):
    """What a user may say about how to read a trace."""

    missing: str = "error"  # or "hold"
    time_column: str | None = None

    def flags(self) -> list[str]:
        """Those that differ from the defaults, as a command line spells them."""
        given = {key: value for key, value in self._asdict().items() if value != self._field_defaults[key]}
        return [f"--{key.replace('_', '-')}={value}" for key, value in given.items()]


class TraceSource(Feeder, ABC):
    """A trace, bound to the signals of one specification. It gives one value of each for every step.

    It may be read any number of times, unless it comes through a pipe and was not opened with `read_twice`.
    Every method raises `TraceError` for bad input.
    """

    timed = False  # whether `times_at` has anything to say

    def __init__(self, name: str, signals: Sequence[Signal]) -> None:
        self.name = name
        self.signals = signals
        self.warnings: list[str] = []  # ready to print, and complete once the trace has been read to its end

    @abstractmethod
    def blocks(self) -> Iterator["Table"]:
        """The rows, a piece at a time. No piece is empty, and `ends` count from the start of the trace."""

    def table(self) -> "Table":
        from mltlkit.monitor_c.tables import joined

        return joined(self.blocks(), self.signals)

    def feed(self, engine: Engine, sink: Sink[Any], progress: Progress | None) -> None:
        for block in self.blocks():
            feed_table(engine, block, sink)

    def times_at(self, steps: Iterable[int]) -> dict[int, str]:
        """The time of each of `steps` that the trace has, as reports show it."""
        return {}

    def lines_around(self, step: int) -> tuple[int, dict[int, str]]:
        """The number of the line that holds `step`, and the lines near it. (0, {}) if there is none."""
        return 0, {}

    def warn(self, message: str) -> None:
        """A second reading finds the same things again, and they are told once."""
        if message not in self.warnings:
            self.warnings.append(message)
