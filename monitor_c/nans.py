"""Counting the steps on which each input is NaN."""

from typing import NamedTuple

from mltlkit.monitor_c._native import ffi
from mltlkit.monitor_c.engine import Engine


class NanCount(NamedTuple):
    signal: str
    steps: int
    first: int


class NanCounter:
    """Counts the rows that `engine` is fed from now on, and must live as long as it is fed."""

    def __init__(self, engine: Engine) -> None:
        self._signals = engine.program.signals
        self._counts = engine.pointer.nans = ffi.new("mltl_nans[]", len(self._signals))

    def counts(self) -> list[NanCount]:
        """Of the inputs that had any."""
        pairs = zip(self._signals, self._counts, strict=True)
        return [NanCount(signal.name, count.steps, count.first) for signal, count in pairs if count.steps]
