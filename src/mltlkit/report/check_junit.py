"""The results of `check` as JUnit XML: a suite for each trace, a case for each requirement."""

from collections.abc import Iterable, Iterator

from mltlkit.analysis.check.results import Refusal, Result
from mltlkit.report.check import contract_text, finding_warnings, intervals_text, trace_warnings
from mltlkit.report.junit import JUnitCase, JUnitFailure, junit_xml
from mltlkit.report.wording import counted


def results_junit(spec_name: str, results: Iterable[Result | Refusal]) -> str:
    return junit_xml(spec_name, (case for result in results for case in _cases(result)))


def _cases(result: Result | Refusal) -> Iterator[JUnitCase]:
    if isinstance(result, Refusal):
        yield JUnitCase(
            result.trace, "the trace is readable", failure=JUnitFailure("bad trace", result.message)
        )
        return
    for finding in result.findings:
        tally = finding.tally
        failure = None
        if tally.false:
            message = f"violated on {counted(tally.false, 'step')}, first at step {tally.first_violation}"
            details = f"steps {intervals_text(tally, result.times)}" if tally.intervals else ""
            failure = JUnitFailure("violation", message, details)
        counts = f"{tally.true} true, {tally.false} false, {tally.undecided} undecided"
        notes = (counts, contract_text(finding), *trace_warnings(result), *finding_warnings(finding))
        yield JUnitCase(
            result.trace, finding.item.name, failure=failure, output="\n".join(filter(None, notes))
        )
