"""The compiler and monitor under test, and the judging of one case. Runs inside a worker."""

import traceback
import warnings
from abc import ABC, abstractmethod
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache, lru_cache
from pathlib import Path
from tempfile import TemporaryDirectory

from mltlkit.common.errors import Error
from mltlkit.common.source import Source
from mltlkit.common.table import Table
from mltlkit.common.verdicts import Run
from mltlkit.compiler.frontend.reader import parse_specification
from mltlkit.compiler.options import Options
from mltlkit.compiler.pipeline import build_bytecode
from mltlkit.harness.hyper.cases import Case
from mltlkit.harness.suites.compare import cut_at_end, differences, past_time_ids
from mltlkit.harness.targets.faults import Fault, Kind, blame
from mltlkit.harness.targets.logs import Log, log_of, read_log
from mltlkit.harness.targets.settings import Settings
from mltlkit.harness.targets.toolchain import ToolChoice, prepare_toolchain
from mltlkit.harness.targets.tools import Job
from mltlkit.harness.targets.workers import Note, cpu_limit
from mltlkit.monitor_c.program import Program
from mltlkit.monitor_c.runs import run_runs
from mltlkit.monitor_c.stepper import Stepper

BUILT_IN = ToolChoice()
CASE_SECONDS = 10  # a healthy case takes milliseconds
COMPILE_SECONDS = 60  # of an outside compiler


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

    @abstractmethod
    def _logs(self, case: Case) -> Iterator[tuple[str, Log]]:
        """The verdicts from each way of running the case, with the words for that way."""


class BuiltIn(Subject):
    def _logs(self, case: Case) -> Iterator[tuple[str, Log]]:
        finish, block_rows = case.settings.finish, case.settings.block_rows
        with cpu_limit(CASE_SECONDS), own_faults():
            program = compile_text(case.text, case.settings._replace(finish=False, block_rows=None))
            outcome = run_runs(program, case.table, finish=finish, block_rows=block_rows)
            logs = [("", log_of(run for runs in outcome.verdicts for run in runs.as_list()))]
            if block_rows == 1 and finish:
                # The calls that firmware makes, on a monitor that has been used before.
                stepper = Stepper(program)
                _step_through(stepper, case.table)
                stepper.reset()
                runs = _step_through(stepper, case.table) + stepper.finish()
                logs.append((" (through mltl_step, after mltl_reset)", log_of(runs)))
        return iter(logs)


class Outside(Subject):
    """Tools that take files. A spec is compiled once for all its traces."""

    def __init__(self, tools: ToolChoice) -> None:
        self._toolchain = prepare_toolchain(tools)
        self._folder = TemporaryDirectory(prefix="mltlkit-hyper-")
        self._compiled: tuple[str, list[str]] | None = None
        self.can_finish = self._toolchain.monitor.ours

    def _logs(self, case: Case) -> Iterator[tuple[str, Log]]:
        folder = Path(self._folder.name)
        spec, trace = folder / "spec.c2po", folder / "trace.csv"
        job = Job(spec, trace, folder, case.settings, CASE_SECONDS)
        trace.write_text(case.table.to_csv())
        wanted = case.text, case.settings.compiler_flags()
        with cpu_limit(CASE_SECONDS), own_faults():
            if wanted != self._compiled:
                self._compiled = None
                spec.write_text(case.text)
                self._toolchain.compile(job._replace(timeout=COMPILE_SECONDS))
                self._compiled = wanted
            self._toolchain.run(job, trace)
        requirements = case.specification.requirements
        with blame(Kind.GARBLED, "the monitor printed something other than verdicts"):
            log = read_log(job.log, requirements)
        if not self._toolchain.monitor.ours:
            log = cut_at_end(log, past_time_ids(requirements), case.table.steps)
        yield "", log


@cache
def subject_for(tools: ToolChoice) -> Subject:
    return BuiltIn() if tools == BUILT_IN else Outside(tools)


def judge_alone(note: Note, tools: ToolChoice, case: Case) -> Fault | None:
    subject = subject_for(tools)
    note(True)
    return subject.judge(case)


@lru_cache(maxsize=1)
def compile_text(text: str, settings: Settings) -> Program:
    specification = parse_specification(Source("spec.c2po", text), options=settings.spec_options())
    options = Options(settings.rewrite, settings.cse, settings.aux, settings.scq_constant)
    return Program(build_bytecode(specification, options))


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


def _step_through(stepper: Stepper, table: Table) -> list[Run]:
    columns = [table.columns[signal.name].tolist() for signal in stepper.engine.program.signals]
    runs, reached = [], -1
    with warnings.catch_warnings(action="ignore"):  # of division by zero, which is drawn on purpose
        for end, *values in zip(table.ends.tolist(), *columns, strict=True):
            runs += stepper.step(values, end - reached)
            reached = end
    return runs
