"""The result of `check` on one trace, as tables."""

import math
from collections.abc import Mapping, Sequence

from mltlkit.analysis.check.results import Finding, Result
from mltlkit.common.durations import duration_text
from mltlkit.monitor_c.tallies import Tally
from mltlkit.report.concerns import Kind
from mltlkit.report.margins import cause_text, margin_text
from mltlkit.report.wording import (
    counted,
    padded,
    printable,
    shown_width,
    stretch_text,
    table_lines,
    time_text,
)

_HEADINGS = ("requirement", "result", "true", "false", "undecided", "first violation", "")
_ALIGNMENTS = "<<>>><<"
_MARGIN_HEADINGS = ("requirement", "margin", "at step", "set by")


def status(tally: Tally) -> str:
    return "VIOLATED" if tally.false else "holds" if tally.true else "no verdict"


def size_text(result: Result) -> str:
    if clock := result.clock:
        return f"{counted(result.steps, 'step')} of {duration_text(clock.period)} from {clock.text(0)}"
    steps = f" over {counted(result.steps, 'step')}" if result.steps != result.rows else ""
    return counted(result.rows, "row") + steps


def summary_text(result: Result) -> str:
    return f"{len(result.violated):,} of {counted(len(result.findings), 'requirement')} violated"


def contract_text(finding: Finding) -> str:
    if finding.contract is None:
        return ""
    return "contract: " + ", ".join(f"{count} {name}" for name, count in finding.contract._asdict().items())


def intervals_text(tally: Tally, times: Mapping[int, str]) -> str:
    listed = ", ".join(timed_stretch(*interval, times) for interval in tally.intervals)
    left = tally.interval_count - len(tally.intervals)
    return f"{listed} and {left:,} more" if left else listed


def margin_line(result: Result, finding: Finding) -> str:
    margin = result.margins.get(finding.item.id)
    if margin is None:
        return ""
    cause = f", set by {cause_text(margin)}" if margin.cause else ""
    return (
        f"margin {margin_text(margin)} at step {timed_stretch(margin.step, margin.step, result.times)}{cause}"
    )


def result_text(result: Result, failed_on: Sequence[Kind] = (), *, margins: bool = False) -> str:
    rows = [_HEADINGS, *(_row(finding, result.times) for finding in result.findings)]
    lines = [f"{printable(result.trace)}: {size_text(result)}, {summary_text(result)}", ""]
    lines += table_lines(rows, _ALIGNMENTS)
    if listed := [finding for finding in result.violated if finding.tally.intervals]:
        width = max(shown_width(finding.item.name) for finding in listed)
        lines += ["", "Violated on steps:"]
        for each in listed:
            lines.append(f"  {padded(each.item.name, width)}  {intervals_text(each.tally, result.times)}")
            if each.item.description:
                lines.append(f"  {'':{width}}  {printable(each.item.description)}")
    if margins:
        rows = [_MARGIN_HEADINGS, *(_margin_row(result, finding) for finding in result.findings)]
        lines += ["", *table_lines(rows, "<><<")]
    if failed_on:
        lines += ["", f"--fail-on fails this trace: {', '.join(failed_on)}"]
    return "\n".join(lines)


def _margin_row(result: Result, finding: Finding) -> tuple[str, ...]:
    margin = result.margins.get(finding.item.id)
    if margin is None or margin.value == math.inf:
        return finding.item.name, margin_text(margin), "-", "-"
    step = timed_stretch(margin.step, margin.step, result.times)
    return finding.item.name, margin_text(margin), step, cause_text(margin) or "-"


def _row(finding: Finding, times: Mapping[int, str]) -> tuple[str, ...]:
    tally = finding.tally
    first = tally.first_violation
    counts = map(str, (tally.true, tally.false, tally.undecided))
    violation = "-" if first is None else timed_stretch(first, first, times)
    return (finding.item.name, status(tally), *counts, violation, contract_text(finding))


def timed_stretch(first: int, last: int, times: Mapping[int, str]) -> str:
    cells = [time_text(times[step]) for step in sorted({first, last}) if times.get(step)]
    return stretch_text(first, last) + (f" ({' to '.join(cells)})" if cells else "")
