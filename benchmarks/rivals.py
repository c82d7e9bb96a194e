"""Monitors that are timed from inside, ours and the peers', each as a program of its own.

A program is run as `PROGRAM SPEC ROWS VERDICTS`. A peer's SPEC has a formula on each line, in the peer's own
syntax. ROWS has a byte for each row, whose bit i is input i. The program writes VERDICTS with a byte for each
step, whose bit i is formula i, and prints the CPU seconds that monitoring took: not reading, converting or
compiling.
"""

from collections.abc import Iterable, Mapping
from functools import partial
from pathlib import Path
from typing import NamedTuple

import click
import numpy as np
from numpy.typing import NDArray

from benchmarks.measuring import Command, best_times, output_of

DRIVERS = Path(__file__).with_name("drivers")
Bytes = NDArray[np.uint8]


class Rival(NamedTuple):
    program: Path
    spec: bytes


def build_driver(name: str, arguments: Command, program: Path) -> Path:
    output_of(
        ["cc", "-std=c99", "-O2", "-ffp-contract=off", DRIVERS / name, *arguments, "-lm", "-o", program]
    )
    return program


def as_bytes(columns: Iterable[NDArray[np.bool_]]) -> Bytes:
    """Column i as bit i, cut to the shortest."""
    whole = list(columns)
    rows = min(map(len, whole))
    return np.packbits([column[:rows] for column in whole], axis=0, bitorder="little").reshape(rows)


def race(rivals: Mapping[str, Rival], rows: Bytes, expected: Bytes, folder: Path) -> dict[str, float]:
    """Each rival's best seconds for a row. Its verdicts must start with the `expected` ones."""
    rows.tofile(folder / "rows")

    def trial(name: str) -> float:
        (folder / "spec").write_bytes(rivals[name].spec)
        (folder / "verdicts").unlink(missing_ok=True)
        printed = output_of([rivals[name].program, folder / "spec", folder / "rows", folder / "verdicts"])
        if not np.array_equal(np.fromfile(folder / "verdicts", np.uint8)[: len(expected)], expected):
            raise click.ClickException(f"the verdicts of {name} differ from those of spec.run")
        return float(printed)

    times = best_times({name: partial(trial, name) for name in rivals})
    return {name: seconds / len(rows) for name, seconds in times.items()}
