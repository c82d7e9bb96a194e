"""A compiler and a monitor under test, and what it takes for one to feed the other."""

import os
from pathlib import Path
from typing import NamedTuple

from mltlkit.common.files import read_bytes, write_file
from mltlkit.compiler.options import R2U2_FORMAT
from mltlkit.harness.targets.compilers import choose_compiler, in_own_format
from mltlkit.harness.targets.faults import Fault, Kind, blame
from mltlkit.harness.targets.monitors import choose_monitor
from mltlkit.harness.targets.tools import Compiler, Job, Monitor


class ToolChoice(NamedTuple):
    """The values of `--monitor`, `--c2po` and `--r2u2`."""

    monitor: str = "c"
    c2po: str | None = None
    r2u2: str | None = None

    def flags(self) -> list[str]:
        """That make the same choice from any folder."""
        flags = ["--monitor", self.monitor]
        for flag, path in (("--c2po", self.c2po), ("--r2u2", self.r2u2)):
            if path is not None:
                flags += [flag, os.path.abspath(path) if os.path.isfile(path) else path]
        return flags


class Toolchain:
    """Its methods raise `Fault` when a tool refuses, crashes or hangs."""

    def __init__(self, compiler: Compiler, monitor: Monitor) -> None:
        self.compiler = compiler
        self.monitor = monitor

    def compile(self, job: Job) -> None:
        if not self.monitor.ours:
            job = job._replace(settings=job.settings._replace(format=R2U2_FORMAT))
        job.bytecode.unlink(missing_ok=True)
        with blame(Kind.REFUSED, "the compiler refused the spec"):
            self.compiler.compile(job)
        if not job.bytecode.is_file():
            raise Fault(Kind.CRASH, "the compiler exited with status 0 but wrote no bytecode")

    def run(self, job: Job, trace: Path) -> None:
        """Runs the compiled job on a trace, and leaves the verdicts in `job.log`."""
        bytecode = job.bytecode
        job.log.unlink(missing_ok=True)
        with blame(Kind.REFUSED, "the monitor refused its input"):
            if self.monitor.ours and (translated := in_own_format(read_bytes(bytecode), str(bytecode))):
                bytecode = bytecode.with_suffix(".mltlkit.bin")
                write_file(bytecode, translated)
            self.monitor.run(job, bytecode, trace)


def prepare_toolchain(choice: ToolChoice) -> Toolchain:
    """Finds, and if need be builds, the tools. Raises `Error` if one is unusable."""
    toolchain = Toolchain(choose_compiler(choice.c2po), choose_monitor(choice.monitor, choice.r2u2))
    toolchain.compiler.prepare()
    toolchain.monitor.prepare()
    return toolchain
