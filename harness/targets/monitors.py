"""The monitors that can be put under test."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from mltlkit.common.errors import Error
from mltlkit.common.files import read_bytes
from mltlkit.harness.targets.faults import Fault, Kind
from mltlkit.harness.targets.processes import find_program, is_ours, run_program
from mltlkit.harness.targets.rust import refuse_overflow, rust_program
from mltlkit.harness.targets.tools import Job, Monitor
from mltlkit.monitor_c.printing import print_verdicts
from mltlkit.monitor_c.program import Program


class BuiltInMonitor(Monitor):
    def run(self, job: Job, bytecode: Path, trace: Path) -> None:
        settings = job.settings
        program = Program(read_bytes(bytecode), str(bytecode))
        with job.log.open("wb") as log:
            print_verdicts(
                program,
                trace,
                log.fileno(),
                finish=settings.finish,
                missing=settings.missing,
                block_rows=settings.block_rows,
            )


class ProgramMonitor(Monitor):
    """A program that is called as `r2u2 spec.bin trace.csv`: R2U2's C monitor, or a build of ours."""

    def __init__(self, path: str) -> None:
        self._path = path
        self._command: list[str] = []

    def prepare(self) -> None:
        self._command = [find_program(self._path, "--r2u2")]
        self.ours = is_ours([*self._command, "-v"])

    def run(self, job: Job, bytecode: Path, trace: Path) -> None:
        flags = job.settings.monitor_flags()
        if flags and not self.ours:
            raise Fault(Kind.UNSUPPORTED, f"R2U2's monitors have no {flags[0]}")
        command = [*self._command, *flags, str(bytecode.absolute()), str(trace.absolute())]
        run_program("monitor", command, job.log, job.timeout)


class RustMonitor(ProgramMonitor):
    """R2U2's `r2u2_cli`, given as a program or as the manifest to build it from."""

    ours = False

    def prepare(self) -> None:
        self._command = [rust_program(self._path, "--r2u2"), "run"]

    def run(self, job: Job, bytecode: Path, trace: Path) -> None:
        super().run(job, bytecode, trace)
        refuse_overflow(job.log)


def _c_monitor(path: str | None) -> Monitor:
    return BuiltInMonitor() if path is None else ProgramMonitor(path)


def _rust_monitor(path: str | None) -> Monitor:
    if path is None:
        raise Error("--monitor rust needs --r2u2, with the path of r2u2_cli or of its Cargo.toml")
    return RustMonitor(path)


def _board_monitor(name: str, path: str | None) -> Monitor:
    from mltlkit.harness.targets.boards import BoardMonitor

    if path is not None:
        raise Error(f"--monitor {name} builds its own image, and takes no --r2u2")
    return BoardMonitor(name)


MONITORS: dict[str, Callable[[str | None], Monitor]] = {
    "c": _c_monitor,
    "rust": _rust_monitor,
    **{name: partial(_board_monitor, name) for name in ("cortex-m4", "rv32")},
}


def choose_monitor(kind: str, path: str | None) -> Monitor:
    return MONITORS[kind](path)
