"""Running a plan on a trace, in memory that does not grow with the trace."""

import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from typing import NamedTuple

from mltlkit.analysis.check.plan import Item, Plan
from mltlkit.common.errors import Error
from mltlkit.common.formula import Formula
from mltlkit.monitor_c.lookup import cells_at
from mltlkit.monitor_c.nans import NanCount
from mltlkit.monitor_c.reader import STANDARD_INPUT, Progress
from mltlkit.monitor_c.tails import Tail
from mltlkit.monitor_c.tallies import Tally, run_tallies


class Settings(NamedTuple):
    finish: bool = False
    missing: str = "error"
    time_column: str | None = None
    intervals: int = 0  # how many to keep for each requirement


class TraceFile(NamedTuple):
    path: str
    name: str  # for messages


class Contract(NamedTuple):
    """Counts of steps."""

    inactive: int
    invalid: int
    verified: int


class Finding(NamedTuple):
    item: Item
    tally: Tally
    contract: Contract | None
    unfired: tuple[Formula, ...]  # the triggers that were true on no step


class Result(NamedTuple):
    trace: str
    rows: int
    steps: int
    tallies: Sequence[Tally]  # of the user's ids; those of the items count certain violations as false
    findings: Sequence[Finding]
    times: Mapping[int, str]  # the time column's text at each step that the tallies name
    division_warning: str | None
    nans: Sequence[NanCount]

    @property
    def violated(self) -> list[Finding]:
        return [finding for finding in self.findings if finding.tally.false]


class Refusal(NamedTuple):
    """A trace that could not be read."""

    trace: str
    message: str


def trace_name(path: str) -> str:
    return "<stdin>" if path == STANDARD_INPUT else path


@contextmanager
def trace_file(path: str, *, read_twice: bool) -> Iterator[TraceFile]:
    """With `read_twice`, what comes through a pipe is kept in a temporary file."""
    piped = path == STANDARD_INPUT or (os.path.exists(path) and not os.path.isfile(path))
    if not (piped and read_twice):
        yield TraceFile(path, trace_name(path))
        return
    import shutil
    import tempfile

    with ExitStack() as stack:
        try:
            with open(os.dup(0) if path == STANDARD_INPUT else path, "rb") as source:
                copy = stack.enter_context(tempfile.NamedTemporaryFile(prefix="mltlkit-", suffix=".csv"))
                shutil.copyfileobj(source, copy)
            copy.flush()
        except OSError as error:
            raise Error(f"{trace_name(path)}: {error.strerror}") from None
        yield TraceFile(copy.name, trace_name(path))


def check_trace(plan: Plan, trace: TraceFile, settings: Settings, progress: Progress | None = None) -> Result:
    times_at(plan, trace, settings, ())  # a misspelt heading is refused before a long run, not after it
    outcome = run_tallies(
        plan.program,
        trace.path,
        max_intervals=settings.intervals,
        finish=settings.finish,
        missing=settings.missing,
        name=trace.name,
        progress=progress,
        tails=True,
        nans=True,
    )
    judged = outcome.verdicts
    for item in plan.items:
        judged[item.id] = judged[item.id].with_certain(outcome.tails[item.id].false, settings.intervals)
    tallies = judged[: plan.ids]
    named = {step for tally in tallies for interval in tally.intervals for step in interval}
    named |= {tally.first_violation for tally in tallies if tally.first_violation is not None}
    return Result(
        trace.name,
        outcome.rows,
        outcome.steps,
        tallies,
        [_finding(item, judged, outcome.tails) for item in plan.items],
        times_at(plan, trace, settings, named),
        outcome.warning,
        outcome.nans,
    )


def times_at(plan: Plan, trace: TraceFile, settings: Settings, steps: Iterable[int]) -> dict[int, str]:
    if settings.time_column is None:
        return {}
    return cells_at(
        trace.path,
        plan.program.signals,
        settings.time_column,
        steps,
        missing=settings.missing,
        name=trace.name,
    )


def _finding(item: Item, tallies: Sequence[Tally], tails: Sequence[Tail]) -> Finding:
    tally = tallies[item.id]
    contract = None
    if item.is_contract:
        contract = Contract(tallies[item.id - 1].false, tally.false, tallies[item.id + 1].true)
    unfired = tuple(
        node
        for node, id in item.triggers
        if tallies[id].false and not tallies[id].true and not tails[id].true.edges
    )
    return Finding(item, tally, contract, unfired)
