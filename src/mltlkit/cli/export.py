"""`mltlkit export`."""

from pathlib import Path

import click

from mltlkit.cli.shared import define_command, spec_options
from mltlkit.common.files import write_tree
from mltlkit.common.spec_options import SpecOptions
from mltlkit.compiler.backends.table import BACKENDS, DEFAULT_BACKEND, exported_project
from mltlkit.compiler.frontend.reader import read_specification


@define_command("export", "mltlkit export drone.c2po --out firmware && make -C firmware")
@click.argument("spec")
@click.option(
    "--out", required=True, type=click.Path(file_okay=False, path_type=Path), help="Folder to write."
)
@click.option("--name", help="Prefix of the generated files and C names.  [default: the spec's file name]")
@click.option(
    "--backend",
    type=click.Choice(list(BACKENDS)),
    default=DEFAULT_BACKEND,
    show_default=True,
    help="The kind of monitor to write.",
)
@spec_options
def command(
    spec: str,
    out: Path,
    name: str | None,
    backend: str,
    options: SpecOptions,
) -> None:
    """Write SPEC's monitor as a project that builds without mltlkit.

    Exporting again replaces the generated files, and keeps the examples and build files.
    """
    specification = read_specification(spec, options)
    project = exported_project(backend, specification, name or Path(spec).stem)
    kept = [path for path in project.starters if (out / path).exists()]
    write_tree(
        out, project.generated | {path: text for path, text in project.starters.items() if path not in kept}
    )
    click.echo(f"wrote {out}: {project.summary}")
    if kept:
        click.echo(f"kept your {', '.join(kept)}")
    for line in project.advice:
        click.echo(line)
