"""The compiler and monitor under test, and the judging of one case. Runs inside a worker."""

import traceback
import warnings
from abc import ABC, abstractmethod
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache, lru_cache
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from mltlkit.common.errors import CompileWarning, Error
from mltlkit.common.formula import Formula
from mltlkit.common.formula_tools import rebuilt
from mltlkit.common.source import Source
from mltlkit.common.table import Table
from mltlkit.compiler.frontend.reader import parse_specification
from mltlkit.compiler.pipeline import build_bytecode
from mltlkit.harness.hyper.cases import Case
from mltlkit.harness.hyper.certainty import require_certain_violations
from mltlkit.harness.semantics.known_values import PLATFORM_FUNCTIONS
from mltlkit.harness.suites.compare import cut_at_end, differences, past_time_ids
from mltlkit.harness.suites.timing import require_on_time
from mltlkit.harness.targets.choice import ToolChoice, prepare_target
from mltlkit.harness.targets.compiled import (
    CompiledBuild,
    CompiledTarget,
    Reports,
    Traces,
    arrivals_of,
    verdict_lines,
)
from mltlkit.harness.targets.faults import NO_VERDICTS, Fault, Kind, blame
from mltlkit.harness.targets.logs import Log, log_of, log_of_arrivals, parse_log, read_log
from mltlkit.harness.targets.monitors import step_through
from mltlkit.harness.targets.settings import Settings
from mltlkit.harness.targets.target import Build, Target
from mltlkit.harness.targets.tools import Job
from mltlkit.harness.targets.workers import Note, cpu_limit
from mltlkit.monitor_c.program import Program
from mltlkit.monitor_c.runs import run_runs
from mltlkit.monitor_c.stepper import Stepper

BUILT_IN = ToolChoice()
CASE_SECONDS = 10  # a healthy case takes milliseconds
COMPILE_SECONDS = 60  # of an outside compiler
REPLAY_SECONDS = 60
_SECONDS_PER_ROW = 0.01  # far more than a simulator of hardware takes


class Subject(ABC):
    can_finish = True

    def judge(self, case: Case) -> Fault | None:
        expected = case.expected()
        try:
            for how, actual in self._logs(case):
                for difference in differences(expected, actual):
                    return Fault(difference.kind, f"id {difference.id}, {difference}{how}")
        except Fault as fault:
            return fault
        return None

    def suited(self, case: Case) -> Case:
        """A drawn case, less any operator or kind of row that the target has no way to take."""
        return case

    @abstractmethod
    def _logs(self, case: Case) -> Iterator[tuple[str, Log]]:
        """The verdicts from each way of running the case, with the words for that way."""


class BuiltIn(Subject):
    def _logs(self, case: Case) -> Iterator[tuple[str, Log]]:
        finish, block_rows = case.settings.finish, case.settings.block_rows
        with cpu_limit(CASE_SECONDS), own_faults():
            program = compile_text(case.text, case.settings._replace(finish=False, block_rows=None))
            outcome = run_runs(program, case.table, finish=finish, block_rows=block_rows, tails=True)
            logs = [("", log_of(run for runs in outcome.verdicts for run in runs.as_list()))]
            arrivals = None
            if block_rows == 1 and finish:
                # On a monitor that has been used before.
                stepper = Stepper(program)
                step_through(stepper, case.table, finish=False)
                stepper.reset()
                arrivals = step_through(stepper, case.table, finish=True)
                logs.append((" (through mltl_step, after mltl_reset)", log_of_arrivals(arrivals)))
        yield from logs
        if arrivals is not None:
            require_on_time(case.specification, case.table, arrivals)
        require_certain_violations(case, outcome)


class Outside(Subject):
    """A target that takes files. A spec is built once for all its traces."""

    def __init__(self, target: Target) -> None:
        self._target = target
        self._folder = TemporaryDirectory(prefix="mltlkit-hyper-")
        self._built: tuple[tuple[str, list[str]], Build] | None = None
        self.can_finish = not target.foreign_monitor

    def suited(self, case: Case) -> Case:
        """The semantics has only the host's maths, so on a board such a function gives way to its operand."""

        def without_maths(_: Formula, node: Formula) -> Formula:
            return node.operands[0] if node.op in PLATFORM_FUNCTIONS and node.type.is_float else node

        return (
            case._replace(formulas=rebuilt(case.formulas, without_maths)) if self._target.own_maths else case
        )

    def _job(self, case: Case) -> Job:
        folder = Path(self._folder.name)
        return Job(folder / "spec.c2po", folder / "trace.csv", folder, case.settings, CASE_SECONDS)

    def _build(self, case: Case) -> Build:
        wanted = case.text, case.settings.compiler_flags()
        if self._built is None or self._built[0] != wanted:
            self._built = None
            job = self._job(case)
            job.spec.write_text(case.text)
            self._built = wanted, self._target.build(job._replace(timeout=COMPILE_SECONDS))
        return self._built[1]

    def _logs(self, case: Case) -> Iterator[tuple[str, Log]]:
        job = self._job(case)
        assert job.trace
        job.trace.write_text(case.table.to_csv())
        with cpu_limit(CASE_SECONDS), own_faults():
            arrivals = self._build(case).run(job, job.trace)
        requirements = case.specification.requirements
        with blame(Kind.GARBLED, "the monitor printed something other than verdicts"):
            log = read_log(job.log, requirements)
        if self._target.foreign_monitor:
            log = cut_at_end(log, past_time_ids(requirements), case.table.steps)
        yield "", log
        if arrivals is not None and not self._target.foreign:
            with blame(Kind.GARBLED, NO_VERDICTS):
                log = log_of_arrivals(arrivals)
            yield " (a row at a time)", log
            require_on_time(case.specification, case.table, arrivals)


class Compiled(Outside):
    """A target that tells with which row each verdict came."""

    def replay(self, case: Case, traces: Traces) -> Reports:
        """Runs the case's spec, on these traces in place of its own."""
        with cpu_limit(COMPILE_SECONDS), own_faults():
            build = self._build(case)
            assert isinstance(build, CompiledBuild)
            return build.replay(traces, REPLAY_SECONDS + len(traces.spans) * _SECONDS_PER_ROW)

    def suited(self, case: Case) -> Case:
        case = super().suited(case)
        target, signals = self._target, case.specification.signals
        assert isinstance(target, CompiledTarget)
        case = case._replace(formulas=rebuilt(case.formulas, lambda _, node: target.stand_in(node, signals)))
        if target.takes_spans:
            return case
        return case._replace(table=Table(case.table.columns, np.arange(case.table.rows)))

    def _logs(self, case: Case) -> Iterator[tuple[str, Log]]:
        reports = self.replay(case, Traces.of(case.table, finish=case.settings.finish))
        with blame(Kind.GARBLED, "the monitor reported something other than verdicts in order"):
            log = parse_log(Source("verdicts", verdict_lines(reports)))
        yield "", log
        require_on_time(case.specification, case.table, arrivals_of(reports))


@cache
def subject_for(tools: ToolChoice) -> Subject:
    if tools.built_in:
        return BuiltIn()
    return (Compiled if tools.compiled else Outside)(prepare_target(tools))


def judge_alone(note: Note, tools: ToolChoice, case: Case) -> Fault | None:
    subject = subject_for(tools)
    note(True)
    return subject.judge(case)


@lru_cache(maxsize=1)
def compile_text(text: str, settings: Settings) -> Program:
    with warnings.catch_warnings(action="ignore", category=CompileWarning):  # of thresholds drawn on purpose
        specification = parse_specification(Source("spec.c2po", text), options=settings.spec_options())
    return Program(build_bytecode(specification, settings.compiler_options()))


@contextmanager
def own_faults() -> Iterator[None]:
    """Every spec and trace here is valid, so any exception from the code under test is a finding."""
    try:
        yield
    except (Fault, OSError):
        raise
    except Error as error:
        raise Fault(Kind.REFUSED, str(error).partition("\n")[0]) from None
    except Exception as error:
        raise Fault(Kind.CRASH, f"internal error: {error!r}", traceback.format_exc()) from None
