"""The traces that are timed, and the check that our verdicts on them are right."""

from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

import click
import numpy as np
from numpy.typing import NDArray

from mltlkit.common.table import Table
from mltlkit.common.verdicts import Run
from mltlkit.compiler.frontend.reader import read_specification
from mltlkit.harness.semantics.oracle import oracle_runs
from mltlkit.monitor_c.tables import read_table

FLIP_CHANCES = {"a0": 0.5, "a1": 0.2, "a2": 0.05, "a3": 0.01}
MIXED_ROWS = 2_000_000
LONG_ROCKET_ROWS = 1_000_000
CHECKED_ROWS = 30_000

Verdicts = list[NDArray[np.bool_]]


class Workload(NamedTuple):
    name: str
    spec: Path
    r2u2_spec: Path
    trace: Path
    rows: int


def flipping_columns(rows: int) -> dict[str, NDArray[np.bool_]]:
    random = np.random.default_rng(1)
    return {
        name: np.logical_xor.accumulate(random.random(rows) < chance) for name, chance in FLIP_CHANCES.items()
    }


def mixed(data: Path, folder: Path) -> Workload:
    spec, trace = data / "workloads/mixed.c2po", folder / "mixed.csv"
    trace.write_text(Table(flipping_columns(MIXED_ROWS), np.arange(MIXED_ROWS)).to_csv())
    return Workload("mixed", spec, spec, trace, MIXED_ROWS)


def rocket(data: Path, folder: Path, rows: int | None = None) -> Workload:
    """The flight as recorded or, with `rows`, repeated to that length."""
    spec, for_r2u2, trace = (
        data / "conformance/flight/rocket.c2po",
        folder / "rocket.c2po",
        folder / "rocket.csv",
    )
    for_r2u2.write_text(spec.read_text().replace("prev(400,", "prev(400.0,"))
    header, *flight = spec.with_suffix(".csv").read_text().splitlines()
    rows = rows or len(flight)
    trace.write_text("\n".join([header, *(flight * (rows // len(flight) + 1))[:rows], ""]))
    return Workload("rocket", spec, for_r2u2, trace, rows)


def expand(runs: Iterable[Run], requirements: int) -> Verdicts:
    by_id: list[list[Run]] = [[] for _ in range(requirements)]
    for run in runs:
        by_id[run.id].append(run)
    return [
        np.repeat(np.array([run.value for run in own], bool), np.diff([-1, *(run.time for run in own)]))
        for own in by_id
    ]


def printed_runs(log: str) -> Iterable[Run]:
    for line in log.splitlines():
        number, _, rest = line.partition(":")
        yield Run(int(number), int(rest[:-2]), rest[-1] == "T")


def check_verdicts(workload: Workload, results: dict[str, Verdicts]) -> None:
    """The first rows against the z3 semantics, and all the rows between our own ways of running."""
    specification = read_specification(workload.spec)
    table = read_table(workload.trace, specification.used_signals())
    start = Table(
        {name: column[:CHECKED_ROWS] for name, column in table.columns.items()}, table.ends[:CHECKED_ROWS]
    )
    expected = expand(oracle_runs(specification, start), len(specification.requirements))
    first = next(iter(results.values()))
    for way, verdicts in results.items():
        for number, (actual, right, other) in enumerate(zip(verdicts, expected, first, strict=True)):
            if not (np.array_equal(actual[: len(right)], right) and np.array_equal(actual, other)):
                raise click.ClickException(
                    f"{workload.name}: {way} has wrong verdicts for requirement {number}"
                )
