"""Targets that turn each spec into a program of its own, which tells with which row each verdict came.

Such a target supplies only `CompiledTarget.compile` and `Replayer.replay`. Building is slow and running is
fast, so the hyper tester puts many formulas into one spec, and many traces into one replay.
"""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from mltlkit.common.files import read_bytes, write_file
from mltlkit.common.formula import Formula, Signal
from mltlkit.common.specification import Specification
from mltlkit.common.table import Table
from mltlkit.common.verdicts import Run
from mltlkit.compiler.backends.r2u2.reader import decode_specification
from mltlkit.compiler.options import OWN_FORMAT, Options
from mltlkit.harness.targets.compilers import BuiltInCompiler, read_with
from mltlkit.harness.targets.faults import Fault, Kind, blame
from mltlkit.harness.targets.logs import ARRIVAL, Arrivals
from mltlkit.harness.targets.target import Build, Target
from mltlkit.harness.targets.tools import Job
from mltlkit.monitor_c.tables import read_table

REPORT = np.dtype([("trace", "<u4"), ("row", "<u4"), ("id", "<u4"), ("value", "<u4"), ("last_step", "<u8")])
"""Requirement `id` has `value`, 0 or 1, from its previous report in this trace up to `last_step`. Rows count
from 0 in each trace, and what finishing brings has the row after the last."""

Reports = NDArray[np.void]
"""Of `REPORT`. Those of one trace and id are in the order in which the monitor gave them."""


class Traces(NamedTuple):
    """Several traces, end to end. The monitor is reset between them."""

    columns: Mapping[str, NDArray[Any]]  # by signal name; there may be more than the spec uses
    spans: NDArray[np.int64]  # for each row, the steps that it covers
    rows: NDArray[np.int64]  # for each trace, how many rows it has
    finish: bool  # whether each trace is declared over after its last row

    @classmethod
    def of(cls, table: Table, *, finish: bool) -> "Traces":
        return cls(table.columns, np.diff(table.ends, prepend=-1), np.array([table.rows]), finish)


class Replayer(ABC):
    @abstractmethod
    def replay(self, traces: Traces, timeout: float | None) -> Reports:
        """Raises `Fault`. `timeout` is for `run_program`."""


class CompiledTarget(Target):
    @abstractmethod
    def compile(
        self, specification: Specification, options: Options, folder: Path, timeout: float | None
    ) -> Replayer:
        """Raises `Unsupported` for what the back end cannot do, `Error` for a bad spec, or `Fault`."""

    def stand_in(self, node: Formula, signals: tuple[Signal, ...]) -> Formula:
        """For the random search: the node, or one of its type if the back end would refuse it by name."""
        return node

    def build(self, job: Job) -> "CompiledBuild":
        with blame(Kind.REFUSED, "the compiler refused the spec"):
            if job.settings.format == OWN_FORMAT:
                specification = read_with(job.settings, job.spec)
            else:
                BuiltInCompiler().compile(job)
                specification = decode_specification(read_bytes(job.bytecode), str(job.bytecode))
            replayer = self.compile(specification, job.settings.compiler_options(), job.folder, job.timeout)
        return CompiledBuild(self, specification, replayer)


class CompiledBuild(Build):
    def __init__(self, target: Target, specification: Specification, replayer: Replayer) -> None:
        self._target = target
        self._specification = specification
        self._replayer = replayer

    def replay(self, traces: Traces, timeout: float | None) -> Reports:
        if not self._target.takes_spans and (traces.spans != 1).any():
            raise Fault(Kind.UNSUPPORTED, "this monitor takes one step a row, and the trace has `@T` rows")
        return self._replayer.replay(traces, timeout)

    def run(self, job: Job, trace: Path) -> Arrivals:
        job.log.unlink(missing_ok=True)
        with blame(Kind.REFUSED, "the monitor refused its input"):
            table = read_table(trace, self._specification.used_signals(), missing=job.settings.missing)
        reports = self.replay(Traces.of(table, finish=job.settings.finish), job.timeout)
        write_file(job.log, verdict_lines(reports))
        return arrivals_of(reports)


def arrivals_of(reports: Reports) -> Arrivals:
    """Of a single trace."""
    return reports[["row", "id", "last_step", "value"]].astype(ARRIVAL)


def verdict_lines(reports: Reports) -> str:
    fields = reports[["id", "last_step", "value"]].tolist()
    return "".join(f"{Run(number, step, bool(value))}\n" for number, step, value in fields)
