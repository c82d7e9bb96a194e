"""Plants faults in a copy of the core and the compiler, one at a time, and reports which tests catch each.

Exits 1 if a fault survives both the suites and the hyper tester, and 2 if the experiment itself is broken.
"""

import json
import os
import runpy
import shutil
import subprocess
import sys
import sysconfig
import tomllib
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stdout
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple
from xml.etree import ElementTree

import click

from mltlkit.cli.shared import EXIT_FINDING, define_command
from mltlkit.common.errors import Error

ROOT = Path(__file__).resolve().parents[2]
TABLE = Path(__file__).with_suffix(".toml")

# A small exhaustive space, then a random search; both stop at the first failure.
HYPER_OPTIONS = ("--depth=1", "--max-bound=2", "--steps=5", "--max-failures=1", "--json")
SUITE_TIMEOUT = "20"
BUILD_FLAGS = ("-O1", "-fPIC", "-Wno-error")  # a fault may leave a variable unused
STATIC_FOLDER = "compiler/backends/static_c/"
# Quick to build; no warning can pass for a catch; and the comparisons of a processor without floats.
STATIC_CFLAGS = "-O0 -w -DMLTL_COMPARE_BITS=1"


class PlantedFault(NamedTuple):
    name: str
    file: str
    old: str
    new: str

    @property
    def backend(self) -> str:
        return "static" if self.file.startswith(STATIC_FOLDER) else "bytecode"

    def planted_in(self, text: str) -> str:
        if text.count(self.old) != 1:
            raise Error(
                f"{TABLE.name}: {self.name}: {self.file} has {self.old!r} {text.count(self.old)} times"
            )
        return text.replace(self.old, self.new)


# Only whether a fault is found matters here, and not how small its counterexample gets.
NO_MINIMISING = PlantedFault(
    "", "harness/hyper/minimise.py", "_PATIENCE_SECONDS = 30", "_PATIENCE_SECONDS = 0"
)


def read_faults() -> list[PlantedFault]:
    """Raises unless every one fits the checkout."""
    files = tomllib.loads(TABLE.read_text())
    faults = [
        PlantedFault(name, file, *edit) for file, edits in files.items() for name, edit in edits.items()
    ]
    for fault in faults:
        fault.planted_in((ROOT / fault.file).read_text())
    return faults


class Copy:
    """The package as it is installed, in a folder that comes first on the module path."""

    def __init__(self, folder: Path, backend: str) -> None:
        self._folder = folder
        self._backend = f"--backend={backend}"
        self._package = folder / "mltlkit"
        left_out = shutil.ignore_patterns("build", "*.so", "__pycache__")
        shutil.copytree(ROOT / "src/mltlkit", self._package, ignore=left_out)
        for part in ("common", "compiler", "harness", "monitor_c", "readers"):
            shutil.copytree(ROOT / part, self._package / part, ignore=left_out)
        for part in ("suites", "mltl", "trace", "oracle"):
            shutil.copytree(ROOT / part, folder / "data" / part)
        minimiser = self._package / NO_MINIMISING.file
        minimiser.write_text(NO_MINIMISING.planted_in(minimiser.read_text()))
        with redirect_stdout(sys.stderr):  # cffi says what it writes, and standard output is the report
            runpy.run_path(str(ROOT / "build.py"))["ffibuilder"].emit_c_code(str(folder / "native.c"))
        headers = (sysconfig.get_path("include"), "mltlkit/monitor_c/include", "mltlkit/monitor_c/host")
        self._must("cc", "-c", "-fPIC", *(f"-I{path}" for path in headers), "native.c")
        self._build()
        loaded = self._must(sys.executable, "-c", "import mltlkit.monitor_c._native as m; print(m.__file__)")
        if not Path(loaded.strip()).is_relative_to(folder):
            raise Error(f"Python loads {loaded.strip()} instead of the copy")

    @contextmanager
    def with_fault(self, fault: PlantedFault) -> Iterator[None]:
        path = self._package / fault.file
        healthy = path.read_text()
        self._write(path, fault.planted_in(healthy))
        yield
        self._write(path, healthy)

    def suites_fail(self, jobs: int) -> bool:
        report = self._folder / "junit.xml"
        report.unlink(missing_ok=True)
        options = ["--root=data", f"--junit={report}", f"--jobs={jobs}", f"--timeout={SUITE_TIMEOUT}", "all"]
        run = self._run(*_command("r2u2test"), self._backend, *options)
        return _verdict(run, report.exists() and ElementTree.parse(report).find(".//failure") is not None)

    def hyper_fails(self, jobs: int, examples: int) -> bool:
        options = [*HYPER_OPTIONS, self._backend, f"--jobs={jobs}", f"--examples={examples}"]
        run = self._run(*_command("hyper"), *options)
        return _verdict(run, bool(run.stdout) and json.loads(run.stdout)["failures"] > 0)

    def _write(self, path: Path, text: str) -> None:
        path.write_text(text)
        if path.suffix == ".py":
            # Also renews the cached bytecode, which an edit within the same second might not.
            self._must(sys.executable, "-m", "py_compile", str(path))
        elif path.is_relative_to(self._package / "monitor_c"):
            self._build()

    def _build(self) -> None:
        """With make, which compiles only the changed file, where setuptools would compile them all."""
        monitor = self._package / "monitor_c"
        self._must("make", "-C", str(monitor), "RELEASE=copy", f"CFLAGS={' '.join(BUILD_FLAGS)}")
        objects = [str(path) for path in monitor.glob("build/**/*.o") if path.name != "main.o"]
        self._must("cc", "-shared", "native.o", *objects, "-lm", "-o", str(monitor / "_native.so"))

    def _run(self, *command: str) -> "subprocess.CompletedProcess[str]":
        environment = {**os.environ, "PYTHONPATH": str(self._folder), "PYTHONDONTWRITEBYTECODE": ""}
        environment["CFLAGS"] = STATIC_CFLAGS  # the core's build names its own
        return subprocess.run(command, cwd=self._folder, env=environment, capture_output=True, text=True)

    def _must(self, *command: str) -> str:
        run = self._run(*command)
        if run.returncode:
            raise _broken(run)
        return run.stdout


def _command(module: str) -> list[str]:
    return [sys.executable, "-c", f"from mltlkit.cli.{module} import command; command()"]


def _verdict(run: "subprocess.CompletedProcess[str]", reported_failure: bool) -> bool:
    """A traceback also exits 1, so the command's own report has to say that a test failed."""
    if run.returncode != (EXIT_FINDING if reported_failure else 0):
        raise _broken(run)
    return reported_failure


def _broken(run: "subprocess.CompletedProcess[str]") -> Error:
    return Error(f"{' '.join(run.args)} exited with status {run.returncode}:\n{run.stdout}{run.stderr}")


@define_command("plant_faults", "python tests/faults/plant_faults.py -k until")
@click.option(
    "-k", "words", multiple=True, metavar="TEXT", help="Only faults with this in their name or file."
)
@click.option("--jobs", type=click.IntRange(min=1), default=os.cpu_count(), help="For each test command.")
@click.option("--examples", type=click.IntRange(min=1), default=1000, help="Of each random search.")
@click.option(
    "--backend", type=click.Choice(["bytecode", "static"]), default="bytecode", help="Whose faults."
)
def command(words: tuple[str, ...], jobs: int, examples: int, backend: str) -> None:
    """Plant faults one at a time, and print a Markdown table of the tests that catch each."""
    faults = [each for each in read_faults() if any(word in each.name + each.file for word in words or [""])]
    faults = [fault for fault in faults if fault.backend == backend]
    if not faults:
        raise Error("no fault matches -k")
    caught = []
    with TemporaryDirectory(prefix="mltlkit-faults-") as folder:
        copy = Copy(Path(folder).resolve(), backend)
        if copy.suites_fail(jobs) or copy.hyper_fails(jobs, examples):
            raise Error("the tests fail with no fault planted")
        click.echo("| fault | in | suites | hyper |\n|---|---|---|---|")
        for fault in faults:
            with copy.with_fault(fault):
                by_hyper = copy.hyper_fails(jobs, examples)
                # Where each case is a build of its own, the suites are slow, and get only what hyper misses.
                spared = by_hyper and backend == "static"
                caught.append((not spared and copy.suites_fail(jobs), by_hyper))
            cells = " | ".join("caught" if each else "missed" for each in caught[-1])
            cells = cells.replace("missed", "not run") if spared else cells
            click.echo(f"| {fault.name} | `{Path(fault.file).name}` | {cells} |")
    suites, hyper = map(sum, zip(*caught, strict=True))
    survivors = caught.count((False, False))
    click.echo(f"\nOf {len(faults)}: the suites catch {suites}, hyper {hyper}; {survivors} survive both.")
    if survivors:
        sys.exit(EXIT_FINDING)


if __name__ == "__main__":
    command()
