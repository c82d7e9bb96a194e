"""The scripts that the test bench replays. `assets/bench.v.in` lists their commands."""

from collections.abc import Mapping, Sequence
from typing import Any

from numpy.typing import NDArray

from mltlkit.common.formula import Signal


def row_commands(signals: Sequence[Signal], columns: Mapping[str, NDArray[Any]], rows: int) -> list[str]:
    """A line for each row, of the signals that have ports."""
    patterns = [
        columns[signal.name].astype(signal.type.dtype, copy=False).view(f"u{signal.type.size}").tolist()
        for signal in signals
    ]
    line = "row" + " {:x}" * len(signals) + "\n"
    return list(map(line.format, *patterns)) if signals else [line] * rows
