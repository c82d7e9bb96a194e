"""Running a plan on a trace. Without margins, memory does not grow with the trace."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, NamedTuple

from mltlkit.analysis.check.plan import Item, Plan
from mltlkit.common.formula import Formula
from mltlkit.monitor_c.nans import NanCount
from mltlkit.monitor_c.reader import Progress
from mltlkit.monitor_c.tails import Tail
from mltlkit.monitor_c.tallies import Tally, run_tallies
from mltlkit.readers.source import ReadOptions, TraceSource

if TYPE_CHECKING:
    from mltlkit.analysis.margins.least import Margin
    from mltlkit.readers.timing.clock import Clock


class Settings(NamedTuple):
    finish: bool = False
    reading: ReadOptions = ReadOptions()
    intervals: int = 0  # how many to keep for each requirement
    margins: bool = False  # which hold the trace in memory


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
    exercised: bool  # a step is decided, and every trigger has fired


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
    margins: Mapping[int, "Margin"] = {}  # on request, by id
    clock: "Clock | None" = None  # if the steps were sampled from a log
    spec_warnings: Sequence[str] = ()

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
    margins = {}
    if settings.margins:
        from mltlkit.analysis.check.margins import plan_margins

        margins = plan_margins(plan, trace.table(), outcome)
        named |= {margin.step for margin in margins.values()}
    return Result(
        trace.name,
        outcome.rows,
        outcome.steps,
        tallies,
        [_finding(item, judged, outcome.tails) for item in plan.items],
        trace.times_at(named),
        outcome.warning,
        [count for count in outcome.nans if count.signal not in plan.ignored],
        trace.timed,
        tuple(trace.warnings),
        margins,
        trace.clock,
        plan.warnings,
    )


def _finding(item: Item, tallies: Sequence[Tally], tails: Sequence[Tail]) -> Finding:
    tally = tallies[item.id]
    contract = None
    if item.is_contract:
        contract = Contract(tallies[item.id - 1].false, tally.false, tallies[item.id + 1].true)

    def fired(id: int) -> bool:
        return bool(tallies[id].true or tails[id].true.edges)

    is_decided = bool(tally.true or tally.false)
    # While neither has a verdict, the trace is too short to say that a trigger never fired.
    unfired = tuple(node for node, id in item.triggers if (is_decided or tallies[id].false) and not fired(id))
    # Bytecode has no triggers, but it does have a contract's assumption.
    conditions = [id for _, id in item.triggers] + [item.id - 1] * item.is_contract
    exercised = is_decided and all(map(fired, conditions))
    return Finding(item, tally, contract, unfired, exercised)
