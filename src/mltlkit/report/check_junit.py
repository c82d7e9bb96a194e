"""The results of `check` as JUnit XML: a suite for each trace, a case for each requirement."""

from collections.abc import Collection, Iterable, Iterator

from mltlkit.analysis.check.results import Finding, Refusal, Result
from mltlkit.report.check import contract_text, intervals_text, margin_line, timed_stretch
from mltlkit.report.concerns import Concern, Kind, finding_concerns, trace_concerns
from mltlkit.report.junit import JUnitCase, JUnitFailure
from mltlkit.report.wording import counted


def result_cases(
    result: Result | Refusal, fail_on: Collection[Kind], *, margins: bool
) -> Iterator[JUnitCase]:
    if isinstance(result, Refusal):
        yield JUnitCase(
            result.trace, "the trace is readable", failure=JUnitFailure("bad trace", result.message)
        )
        return
    of_trace = list(trace_concerns(result))
    # The case is there when it passes too, so that a CI server can tell when it began to fail.
    if Kind.EMPTY in fail_on or Kind.WARNING in fail_on:
        name = "the trace draws no warning" if Kind.WARNING in fail_on else "the trace has rows"
        yield JUnitCase(result.trace, name, failure=_failure_on(of_trace, fail_on))
    for finding in result.findings:
        tally, own = finding.tally, list(finding_concerns(finding))
        description = finding.item.description
        failure = _violation(result, finding) or _failure_on(own, fail_on)
        if failure:
            failure = failure._replace(details=_lines([failure.details, description]))
        notes = (
            description,
            f"{tally.true} true, {tally.false} false, {tally.undecided} undecided",
            contract_text(finding),
            margin_line(result, finding) if margins else "",
            *(concern.text for concern in (*of_trace, *own)),
        )
        yield JUnitCase(result.trace, finding.item.name, failure=failure, output=_lines(notes))


def _violation(result: Result, finding: Finding) -> JUnitFailure | None:
    tally = finding.tally
    if not tally.false:
        return None
    message = f"violated on {counted(tally.false, 'step')}, first at step {tally.first_violation}"
    first = tally.first_violation or 0
    if tally.intervals:
        return JUnitFailure("violation", message, f"steps {intervals_text(tally, result.times)}")
    when = f"from step {timed_stretch(first, first, result.times)}" if result.timed else ""
    return JUnitFailure("violation", message, when)


def _failure_on(concerns: Iterable[Concern], fail_on: Collection[Kind]) -> JUnitFailure | None:
    failing = [concern for concern in concerns if concern.fails(fail_on)]
    if not failing:
        return None
    return JUnitFailure(failing[0].kind.value, failing[0].text, _lines(each.text for each in failing[1:]))


def _lines(texts: Iterable[str]) -> str:
    return "\n".join(filter(None, texts))
