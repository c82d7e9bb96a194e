"""The results of `check` as a table, as warnings and as JSON."""

import json
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence

from mltlkit.analysis.check.results import Finding, Refusal, Result
from mltlkit.monitor_c.tallies import Tally
from mltlkit.report.wording import counted, node_text, printable, shortened, stretch_text

TIME_WIDTH = 40
_SUSPECT_PERCENT = 90
_STEPS_FOR_A_SHARE = 100
_HEADINGS = ("requirement", "result", "true", "false", "undecided", "first violation", "")
_ALIGNMENTS = "<<>>><<"


def status(tally: Tally) -> str:
    return "VIOLATED" if tally.false else "holds" if tally.true else "no verdict"


def size_text(result: Result) -> str:
    steps = f" over {counted(result.steps, 'step')}" if result.steps != result.rows else ""
    return counted(result.rows, "row") + steps


def summary_text(result: Result) -> str:
    return f"{len(result.violated):,} of {counted(len(result.findings), 'requirement')} violated"


def contract_text(finding: Finding) -> str:
    if finding.contract is None:
        return ""
    return "contract: " + ", ".join(f"{count} {name}" for name, count in finding.contract._asdict().items())


def intervals_text(tally: Tally, times: Mapping[int, str]) -> str:
    listed = ", ".join(_interval(*interval, times) for interval in tally.intervals)
    left = tally.interval_count - len(tally.intervals)
    return f"{listed} and {left:,} more" if left else listed


def result_text(result: Result) -> str:
    rows = [_HEADINGS, *(_row(finding, result.times) for finding in result.findings)]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    template = "  ".join(f"{{:{side}{width}}}" for side, width in zip(_ALIGNMENTS, widths, strict=True))
    lines = [f"{printable(result.trace)}: {size_text(result)}, {summary_text(result)}", ""]
    lines += [template.format(*row).rstrip() for row in rows]
    if listed := [finding for finding in result.violated if finding.tally.intervals]:
        width = max(len(finding.item.name) for finding in listed)
        lines += ["", "Violated on steps:"]
        lines += [
            f"  {each.item.name:{width}}  {intervals_text(each.tally, result.times)}" for each in listed
        ]
    return "\n".join(lines)


def totals_text(results: Sequence[Result | Refusal]) -> str:
    checked = [result for result in results if isinstance(result, Result)]
    violated = sum(bool(result.violated) for result in checked)
    refused = f", {len(results) - len(checked):,} not read" if len(checked) < len(results) else ""
    clean = len(checked) - violated
    return f"{counted(len(results), 'trace')}: {violated:,} with violations, {clean:,} without{refused}"


def trace_warnings(result: Result) -> Iterator[str]:
    yield from map(printable, result.reader_warnings)
    if result.division_warning:
        yield printable(result.division_warning)
    for signal, steps, first in result.nans:
        yield (
            f"{printable(result.trace)}: warning: {signal} is NaN on {counted(steps, 'step')}, "
            f"first at step {first}; NaN makes every comparison false, except !="
        )
    if not result.rows:
        yield f"{printable(result.trace)}: warning: the trace has no rows, so nothing was checked"


def finding_warnings(finding: Finding) -> Iterator[str]:
    tally = finding.tally
    if tally.undecided and not tally.true and not tally.false:
        yield "no step is decided, as the trace ends too soon; --finish judges it on the rows that it has"
    decided = tally.true + tally.false
    if decided >= _STEPS_FOR_A_SHARE and (percent := 100 * tally.false // decided) >= _SUSPECT_PERCENT:
        yield f"false on {percent}% of its decided steps, so the requirement itself may be wrong"
    # An aggregator's elements share the text of their trigger.
    written = Counter(node.name or node_text(node) for node, _ in finding.item.triggers if finding.unfired)
    kind = "assumption" if finding.contract else "trigger"
    for text, count in Counter(node.name or node_text(node) for node in finding.unfired).items():
        share = f" for {count} of {written[text]} elements" if count < written[text] else ""
        yield f"the {kind} '{text}' never fired{share}, so what it guards was not tested"


def warnings(result: Result) -> Iterator[str]:
    yield from trace_warnings(result)
    for finding in result.findings:
        for warning in finding_warnings(finding):
            yield f"{printable(result.trace)}: warning: {finding.item.name}: {warning}"


def result_json(result: Result | Refusal, *, named: bool, intervals: bool) -> str:
    """One line. Each flag adds the keys that go with one of the command's options."""
    document: dict[str, object] = {"trace": result.trace} if named else {}
    if isinstance(result, Refusal):
        return json.dumps({**document, "error": result.message})
    requirements = []
    violated = {finding.item.id for finding in result.violated}
    for tally in result.tallies:
        keys = ["id", "label", "true", "false", "undecided", "first_violation"]
        keys += ["intervals", "interval_count"] if intervals else []
        entry = {key: getattr(tally, key) for key in keys} | {"violated": tally.id in violated}
        if result.timed:
            first = tally.first_violation
            entry["first_violation_time"] = None if first is None else result.times.get(first)
        if result.timed and intervals:
            entry["interval_times"] = [list(map(result.times.get, interval)) for interval in tally.intervals]
        requirements.append(entry)
    return json.dumps({**document, "rows": result.rows, "requirements": requirements})


def _row(finding: Finding, times: Mapping[int, str]) -> tuple[str, ...]:
    tally = finding.tally
    first = tally.first_violation
    counts = map(str, (tally.true, tally.false, tally.undecided))
    violation = "-" if first is None else _interval(first, first, times)
    return (finding.item.name, status(tally), *counts, violation, contract_text(finding))


def _interval(first: int, last: int, times: Mapping[int, str]) -> str:
    cells = [
        printable(shortened(times[step], TIME_WIDTH)) for step in sorted({first, last}) if times.get(step)
    ]
    return stretch_text(first, last) + (f" ({' to '.join(cells)})" if cells else "")
