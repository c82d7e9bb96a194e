"""The mutation run: seeded edits to the core, the vector kernels and the back ends, for tests to notice.

Exits 1 if a mutant survives with no reason in survivors.toml, and 2 if the experiment itself is broken.
"""

import math
import subprocess
import sys
from contextlib import nullcontext
from pathlib import Path
from tempfile import TemporaryDirectory

import click

from faults import switches
from faults.mutants import PARTS, chosen, every_mutant
from faults.reasons import read_reasons
from faults.tree import ROOT, Tree, broken
from faults.trials import Record
from mltlkit.cli.shared import EXIT_FINDING, define_command
from mltlkit.common.errors import Error
from support.driver import SANITIZERS

REASONS = Path(__file__).with_name("survivors.toml")


def _compiles(mutant):
    """Tokens do not show types, so an edit may add two pointers."""
    path = ROOT / mutant.file
    if not mutant.file.startswith("monitor_c/"):
        return True
    text = "int MUTANT(int);\n" + switches.with_switches(mutant.file, path.read_text(), [(0, mutant)])
    folders = (path.parent, ROOT / "monitor_c/include", ROOT / "monitor_c/host")
    command = ["cc", "-fsyntax-only", "-w", *(f"-I{folder}" for folder in folders), "-xc", "-"]
    return subprocess.run(command, input=text, text=True, capture_output=True).returncode == 0


def _draw(parts, seed, sample):
    mutants = [each for part in parts for each in chosen(every_mutant(ROOT, part), seed, PARTS[part].count)]
    return list(filter(_compiles, mutants[sample[0] % sample[1] :: sample[1]]))


def _report(record, parts):
    """Prints Markdown, and gives the number of survivors that have no reason."""
    reasons = read_reasons(REASONS)
    click.echo("| part | mutants | killed | survive |\n|---|---|---|---|")
    for part in (*parts, "all"):
        keys = [
            mutant.key for mutant in record.mutants if mutant.part in (parts if part == "all" else [part])
        ]
        killed = len(record.killers.keys() & keys)
        click.echo(f"| {part} | {len(keys)} | {killed} | {len(keys) - killed} |")
    click.echo()
    survivors = sorted(it.key for it in record.mutants if it.part in parts and it.key not in record.killers)
    for key in survivors:
        reason = reasons.get(key, f"**NO REASON**; {len(record.withstood[key])} tests reached it")
        click.echo(f"- `{key}`: {reason}")
    possible = {mutant.key for part in PARTS for mutant in every_mutant(ROOT, part)}
    for key in sorted(reasons.keys() - possible):
        click.echo(f"- {REASONS.name} can drop `{key}`, whose code is gone")
    return len(set(survivors) - reasons.keys())


@define_command("mutate", "PYTHONPATH=tests python -m faults.mutate --part vector")
@click.option("--part", "parts", multiple=True, type=click.Choice(list(PARTS)), help="[default: all]")
@click.option("--seed", type=int, default=0, show_default=True, help="Others draw other mutants.")
@click.option(
    "--sample",
    type=(int, click.IntRange(min=1)),
    default=(0, 1),
    metavar="I N",
    help="Every Nth, from the Ith.",
)
@click.option(
    "--patience",
    type=click.FloatRange(min=0),
    default=math.inf,
    metavar="SECONDS",
    help="Of CPU time for each mutant.  [default: every test that reaches it]",
)
@click.option(
    "--folder",
    type=click.Path(file_okay=False, path_type=Path),
    help="Keep the run here. A second run there keeps its mutants, and tries the survivors on further tests.",
)
def command(parts, seed, sample, patience, folder):
    """Try mutants on the tests, and print a Markdown report of those that survive."""
    parts = parts or tuple(PARTS)
    with nullcontext(folder) if folder else TemporaryDirectory(prefix="mltlkit-mutants-") as place:
        tree = Tree(place)
        record = Record(tree.folder)
        if not record.mutants:
            if any(tree.folder.glob("*")):
                raise Error(f"{folder}: this is no mutation run; name a new folder")
            record.mutants = _draw(parts, seed, sample)
            if not record.mutants:
                raise Error("the sample holds no mutant")
            tree.copy_product()
            switches.build_in(tree.folder, record.mutants)
            tree.build()
            record.save()
        parts = [part for part in parts if any(mutant.part == part for mutant in record.mutants)]
        tree.copy_tests()
        tree.build_drivers(SANITIZERS)
        for part in parts:
            click.echo(f"trying the mutants of {part}", err=True)
            trials = (sys.executable, "-m", "faults.trials", part, patience)
            run = tree.run(*trials, capture_output=False, stdout=subprocess.PIPE)
            if run.returncode:
                raise broken(run)
        if _report(Record(tree.folder), parts):
            sys.exit(EXIT_FINDING)


if __name__ == "__main__":
    command()
