"""Running a plan on a trace, in memory that does not grow with the trace."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from mltlkit.analysis.check.plan import Item, Plan
from mltlkit.common.formula import Formula
from mltlkit.monitor_c.nans import NanCount
from mltlkit.monitor_c.reader import Progress
from mltlkit.monitor_c.tails import Tail
from mltlkit.monitor_c.tallies import Tally, run_tallies
from mltlkit.readers.source import ReadOptions, TraceSource


class Settings(NamedTuple):
    finish: bool = False
    reading: ReadOptions = ReadOptions()
    intervals: int = 0  # how many to keep for each requirement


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
    times: Mapping[int, str]  # the time of each step that the tallies name
    division_warning: str | None
    nans: Sequence[NanCount]
    timed: bool = False
    reader_warnings: Sequence[str] = ()

    @property
    def violated(self) -> list[Finding]:
        return [finding for finding in self.findings if finding.tally.false]


class Refusal(NamedTuple):
    """A trace that could not be read."""

    trace: str
    message: str


def check_trace(
    plan: Plan, trace: TraceSource, settings: Settings, progress: Progress | None = None
) -> Result:
    outcome = run_tallies(
        plan.program,
        trace,
        max_intervals=settings.intervals,
        finish=settings.finish,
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
        trace.times_at(named),
        outcome.warning,
        outcome.nans,
        trace.timed,
        tuple(trace.warnings),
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
