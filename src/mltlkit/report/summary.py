"""What a whole campaign says of each requirement, in memory that does not grow with the traces."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from mltlkit.analysis.check.plan import Item
from mltlkit.analysis.check.results import Refusal
from mltlkit.report.check import timed_stretch
from mltlkit.report.concerns import Judged, Kind
from mltlkit.report.margins import cause_text, margin_json, margin_text
from mltlkit.report.wording import counted, printable, shortened, table_lines

if TYPE_CHECKING:
    from mltlkit.analysis.margins.least import Margin

_CAUSE_WIDTH = 50
_KINDS_OF_WARNING = {
    Kind.EMPTY: "empty",
    Kind.UNDECIDED: "undecided",
    Kind.VACUOUS: "vacuous",
    Kind.WARNING: "other",
}


class Traces:
    """How many traces have something in common, and the first of them."""

    def __init__(self) -> None:
        self.count = 0
        self.first = ""

    def add(self, trace: str) -> None:
        self.count += 1
        self.first = self.first or trace

    def __str__(self) -> str:
        return printable(self.first) + (", ..." if self.count > 1 else "")


@dataclass(slots=True)
class Standing:
    item: Item
    violated: Traces
    exercised: int = 0
    margin: "Margin | None" = None  # the least
    margin_trace: str | None = None  # the first that has it
    margin_step: str = ""  # with its time
    margin_index: int | None = None  # of that trace


class Summary:
    def __init__(self, items: Sequence[Item]) -> None:
        self.standings = [Standing(item, Traces()) for item in items]
        self.traces = self.violated = self.refused = 0
        self.failed = Traces()  # by --fail-on
        self.warned = {kind: Traces() for kind in Kind}

    def add(self, judged: Judged) -> None:
        result = judged.result
        self.traces += 1
        if isinstance(result, Refusal):
            self.refused += 1
            return
        self.violated += bool(result.violated)
        if judged.failed_on:
            self.failed.add(result.trace)
        for kind in {concern.kind for concern in judged.own_concerns}:
            self.warned[kind].add(result.trace)
        for standing, finding in zip(self.standings, result.findings, strict=True):
            if finding.tally.false:
                standing.violated.add(result.trace)
            standing.exercised += finding.exercised
            margin = result.margins.get(finding.item.id)
            if margin and (standing.margin is None or margin.value < standing.margin.value):
                standing.margin, standing.margin_trace = margin, result.trace
                standing.margin_step = timed_stretch(margin.step, margin.step, result.times)
                standing.margin_index = self.traces - 1


def totals_text(summary: Summary) -> str:
    clean = summary.traces - summary.refused - summary.violated
    text = f"{counted(summary.traces, 'trace')}: {summary.violated:,} with violations, {clean:,} without"
    if empty := summary.warned[Kind.EMPTY].count:
        text += f" ({empty:,} empty)"
    return text + (f", {summary.refused:,} not read" if summary.refused else "")


def failures_note(summary: Summary) -> list[str]:
    """One line, or none."""
    count = summary.failed.count
    return [f"--fail-on fails {counted(count, 'trace')} ({summary.failed})"] if count else []


def notes(summary: Summary) -> list[str]:
    """In place of each trace's own warnings. Two kinds name no trace, as `exercised` covers them."""
    warned = [
        f"{traces.count:,} {_KINDS_OF_WARNING[kind]}" + f" ({traces})" * (kind in (Kind.EMPTY, Kind.WARNING))
        for kind, traces in summary.warned.items()
        if traces.count
    ]
    return [f"Traces with warnings: {', '.join(warned)}"] * bool(warned) + failures_note(summary)


def summary_table(summary: Summary, *, margins: bool) -> str:
    last = ("margin", "closest call") if margins else ("first violated in",)
    rows = [("requirement", "result", "violated", "exercised", *last)]
    rows += (tuple(_cells(standing, margins)) for standing in summary.standings)
    return "\n".join(
        [*table_lines(rows, "<<>>><" if margins else "<<>><"), totals_text(summary), *notes(summary)]
    )


def _cells(standing: Standing, margins: bool) -> Iterator[str]:
    violated, margin = standing.violated, standing.margin
    yield standing.item.name
    yield "VIOLATED" if violated.count else "holds" if standing.exercised else "untested"
    yield from (str(violated.count), str(standing.exercised))
    if not margins:
        yield printable(violated.first) or "-"
        return
    yield margin_text(margin)
    if margin is None or margin.value == float("inf"):
        yield "-"
    else:
        cause = shortened(cause_text(margin), _CAUSE_WIDTH)
        yield f"{printable(standing.margin_trace or '')}, step {standing.margin_step}" + f": {cause}" * bool(
            cause
        )


def summary_json(summary: Summary, *, margins: bool) -> str:
    entries = [
        {"label": each.item.name, "violated": each.violated.count, "exercised": each.exercised}
        | ({"margin": margin_json(each.margin), "margin_trace": each.margin_trace} if margins else {})
        for each in summary.standings
    ]
    return json.dumps({"traces": summary.traces, "summary": entries})
