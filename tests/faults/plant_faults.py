"""Plants chosen faults in a copy of the core and the compiler, one at a time, and reports what catches each.

Exits 1 if a fault survives every check, and 2 if the experiment itself is broken.
"""

import json
import os
import sys
import tomllib
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple
from xml.etree import ElementTree

import click

from faults.tree import ROOT, Tree, broken
from mltlkit.cli.shared import EXIT_FINDING, define_command
from mltlkit.common.errors import Error

TABLE = Path(__file__).with_suffix(".toml")

SPACE = ("--depth=1", "--max-bound=2", "--steps=5")
_CELLS = {True: "caught", False: "missed", None: "not run"}
SUITE_TIMEOUT = "20"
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
    def __init__(self, folder, backend, jobs):
        self._tree = Tree(folder)
        self._tree.environment["CFLAGS"] = STATIC_CFLAGS  # the core's build names its own
        self._options = (f"--backend={backend}", f"--jobs={jobs}")
        self._tree.copy_product()
        self._tree.copy_tests()
        minimiser = self._tree.folder / NO_MINIMISING.file
        minimiser.write_text(NO_MINIMISING.planted_in(minimiser.read_text()))
        self._tree.build()

    @contextmanager
    def with_fault(self, fault):
        path = self._tree.folder / fault.file
        healthy = path.read_text()
        self._write(path, fault.planted_in(healthy))
        self.build()
        yield
        self._write(path, healthy)

    def build(self):
        """Until then, the C extension still has the last fault."""
        self._tree.build()

    def suites_fail(self):
        report = self._tree.folder / "junit.xml"
        report.unlink(missing_ok=True)
        run = self._run("r2u2test", f"--junit={report}", f"--timeout={SUITE_TIMEOUT}", "all")
        return found_failure(
            run, report.exists() and ElementTree.parse(report).find(".//failure") is not None
        )

    def hyper_fails(self, *search):
        run = self._run("hyper", *search, "--max-failures=1", "--json")
        return found_failure(run, bool(run.stdout) and json.loads(run.stdout)["failures"] > 0)

    def _write(self, path, text):
        path.write_text(text)
        if path.suffix == ".py":
            # Also renews the cached bytecode, which an edit within the same second might not.
            self._tree.must(sys.executable, "-m", "py_compile", path)

    def _run(self, module, *arguments):
        script = f"from mltlkit.cli.{module} import command; command()"
        return self._tree.run(sys.executable, "-c", script, *self._options, *arguments)


def found_failure(run, reported_failure):
    """A traceback also exits 1, so the command's own report has to say that a test failed."""
    if run.returncode != (EXIT_FINDING if reported_failure else 0):
        raise broken(run)
    return reported_failure


def _checks(copy, backend, examples):
    """The quickest first. Where each case is a build of its own, that is not the suites."""
    searches = {
        "exhaustive": lambda: copy.hyper_fails(*SPACE),
        "random": lambda: copy.hyper_fails(f"--examples={examples}"),
        "lead-in": lambda: copy.hyper_fails(*SPACE, "--lead-in=62"),
    }
    suites = {"suites": copy.suites_fail}
    return searches | suites if backend == "static" else suites | searches


@define_command("plant_faults", "PYTHONPATH=tests python -m faults.plant_faults -k until")
@click.option(
    "-k", "words", multiple=True, metavar="TEXT", help="Only faults with this in their name or file."
)
@click.option("--jobs", type=click.IntRange(min=1), default=os.cpu_count(), help="For each test command.")
@click.option("--examples", type=click.IntRange(min=1), default=1000, help="Of each random search.")
@click.option(
    "--backend", type=click.Choice(["bytecode", "static"]), default="bytecode", help="Whose faults."
)
@click.option("--first", is_flag=True, help="Leave a fault at the first check that catches it.")
def command(words, jobs, examples, backend, first):
    """Plant faults one at a time, and print a Markdown table of the checks that catch each."""
    faults = [each for each in read_faults() if any(word in each.name + each.file for word in words or [""])]
    faults = [fault for fault in faults if fault.backend == backend]
    if not faults:
        raise Error("no fault matches -k")
    survivors = 0
    with TemporaryDirectory(prefix="mltlkit-faults-") as folder:
        checks = _checks(copy := Copy(folder, backend, jobs), backend, examples)
        sound = set()
        click.echo(f"| fault | in | {' | '.join(checks)} |\n{'|---' * (len(checks) + 2)}|")
        for fault in faults:
            caught = {}
            with copy.with_fault(fault):
                for name, fails in checks.items():
                    if not (first and any(caught.values())):
                        caught[name] = fails()
            for name in {name for name in caught if caught[name]} - sound:
                copy.build()
                if checks[name]():
                    raise Error(f"the check '{name}' fails with no fault planted")
                sound.add(name)
            cells = (_CELLS[caught.get(name)] for name in checks)
            click.echo(f"| {fault.name} | `{Path(fault.file).name}` | {' | '.join(cells)} |")
            survivors += not any(caught.values())
    click.echo(f"\nOf {len(faults)} faults, {survivors} survive every check.")
    if survivors:
        sys.exit(EXIT_FINDING)


if __name__ == "__main__":
    command()
