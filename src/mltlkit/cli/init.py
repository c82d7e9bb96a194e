"""`mltlkit init`."""

import shlex
from pathlib import Path

import click

from mltlkit.cli.shared import define_command
from mltlkit.harness.suites.starter import SPEC, TRACE, write_starter


@define_command("init", "mltlkit init pump")
@click.argument("folder", metavar="DIR", type=click.Path(file_okay=False, path_type=Path))
def command(folder: Path) -> None:
    """Write a small working project: a spec, a trace, an oracle and a suite."""
    for name in write_starter(folder):
        click.echo(f"wrote {folder / name}")
    click.echo(f"\nTry:\n  cd {shlex.quote(str(folder))}\n  mltlkit check {SPEC} {TRACE}\n  r2u2test all")
