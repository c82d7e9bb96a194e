"""Running one case, and deciding whether it passed."""

import os
import re
from collections.abc import Callable
from pathlib import Path

from mltlkit.common.specification import Specification
from mltlkit.harness.suites.cases import Case, Expect
from mltlkit.harness.suites.compare import cut_at_end, past_time_ids
from mltlkit.harness.suites.mismatches import require_equal
from mltlkit.harness.suites.oracles import UNREADABLE, read_oracle, true_log
from mltlkit.harness.targets.compilers import read_with
from mltlkit.harness.targets.faults import Fault, Kind, blame
from mltlkit.harness.targets.isolation import HARNESS, Announce
from mltlkit.harness.targets.logs import read_log
from mltlkit.harness.targets.target import Build, Target
from mltlkit.harness.targets.tools import Job

# A line of the input with carets under it.
_QUOTATION = re.compile(r"^.*\n[ \t]*\^+$", re.MULTILINE)


def judge(target: Target, case: Case, folder: Path, announce: Announce, *, parse_only: bool) -> None:
    """Returns if the case passes, and raises `Fault` if not."""
    job = Job(case.spec, case.trace, folder, case.settings)

    def compile_spec() -> Build:
        announce("compiler")
        return target.build(job)

    def compile_and_run() -> None:
        assert case.trace
        build = compile_spec()
        announce("monitor")
        build.run(job, case.trace)
        announce(HARNESS)

    if case.expect is Expect.COMPILE_ERROR:
        _require_refusal(case, compile_spec)
    elif parse_only:
        compile_spec()
    elif case.expect is Expect.TRACE_ERROR:
        # A compiler that reads the header may be the one to refuse the trace, but never for the spec's sake.
        with blame(Kind.BAD_TEST, "the spec is at fault, where the trace should be"):
            read_with(case.settings, case.spec)
        _require_refusal(case, compile_and_run)
    else:
        compile_and_run()
        _check_verdicts(case, job, not target.foreign_monitor)


def _require_refusal(case: Case, action: Callable[[], object]) -> None:
    try:
        action()
    except Fault as fault:
        if fault.kind is not Kind.REFUSED:
            raise
        if case.message not in _own_words(fault.details, case):
            raise Fault(Kind.OTHER_ERROR, f'the error does not say "{case.message}"', fault.details) from None
    else:
        raise Fault(Kind.ACCEPTED, f'the input was accepted, where an error should say "{case.message}"')


def _own_words(text: str, case: Case) -> str:
    """Neither where the files happen to be, nor what an error quotes from them, may decide a test."""
    text = _QUOTATION.sub("", text)
    for path in filter(None, (case.spec, case.trace, case.settings.map)):
        text = text.replace(os.fspath(path.absolute()), path.name).replace(os.fspath(path), path.name)
    return text


def _check_verdicts(case: Case, job: Job, ours: bool) -> None:
    with blame(Kind.BAD_TEST, UNREADABLE):
        specification = read_with(case.settings, case.spec)
        steps = _count_steps(case, specification)
        if steps == 0:
            raise Fault(Kind.BAD_TEST, "the trace has no rows, so any monitor would pass")
        expected = read_oracle(case, specification, steps)
        # An empty oracle passes a monitor that does nothing, so it stands only if no step is decided.
        if not expected and true_log(case, specification)[0]:
            raise Fault(Kind.BAD_TEST, f"{case.oracle} holds no verdict, though the trace decides some")
    with blame(Kind.GARBLED, "the monitor printed something other than verdicts in order"):
        actual = read_log(job.log, specification.requirements)
    if not ours:
        actual = cut_at_end(actual, past_time_ids(specification.requirements), steps)
    require_equal(case, specification, expected, actual, job.folder)


def _count_steps(case: Case, specification: Specification) -> int:
    with case.source(specification) as source:
        return max((block.steps for block in source.blocks()), default=0)
