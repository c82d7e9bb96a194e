"""Checking oracle files against the reference semantics, and rewriting them from it."""

from contextlib import suppress
from pathlib import Path

from mltlkit.common.errors import Error
from mltlkit.common.files import write_file
from mltlkit.common.specification import Specification
from mltlkit.harness.semantics.oracle import oracle_runs
from mltlkit.harness.suites.cases import Case
from mltlkit.harness.suites.compare import cut_at_end, past_time_ids
from mltlkit.harness.suites.mismatches import require_equal
from mltlkit.harness.targets.compilers import read_with
from mltlkit.harness.targets.faults import Kind, blame
from mltlkit.harness.targets.logs import Log, log_of, log_text, read_log

UNREADABLE = "the harness cannot read the test's files"


def true_log(case: Case, specification: Specification) -> tuple[Log, int]:
    """The right verdicts, and the number of steps in the trace."""
    with case.source(specification) as source:
        table = source.table()
    return log_of(oracle_runs(specification, table, finish=case.settings.finish)), table.steps


def check_oracle(case: Case, folder: Path) -> None:
    """Raises `Fault` unless the oracle, as the actual log, has the verdicts that the semantics expects."""
    with blame(Kind.BAD_TEST, UNREADABLE):
        specification = read_with(case.settings, case.spec)
        truth, steps = true_log(case, specification)
        stored = read_oracle(case, specification, steps)
    require_equal(case, specification, truth, stored, folder)


def rewrite_oracle(case: Case) -> None:
    """Leaves a file that is right as it is, comments and all."""
    assert case.oracle
    with blame(Kind.BAD_TEST, UNREADABLE):
        specification = read_with(case.settings, case.spec)
        truth, steps = true_log(case, specification)
    with suppress(Error):
        if read_oracle(case, specification, steps) == truth:
            return
    with blame(Kind.BAD_TEST, "the oracle cannot be written"):
        case.oracle.parent.mkdir(parents=True, exist_ok=True)
        write_file(case.oracle, log_text(truth))


def read_oracle(case: Case, specification: Specification, steps: int) -> Log:
    assert case.oracle
    requirements = specification.requirements
    return cut_at_end(read_log(case.oracle, requirements), past_time_ids(requirements), steps)
