"""`mltlkit export`."""

from pathlib import Path

import click

from mltlkit.cli.shared import define_command, spec_options
from mltlkit.common.files import write_tree
from mltlkit.common.spec_options import SpecOptions
from mltlkit.compiler.backends.bytecode.project import firmware_project
from mltlkit.compiler.frontend.reader import read_specification


@define_command("export", "mltlkit export drone.c2po --out firmware && make -C firmware")
@click.argument("spec")
@click.option(
    "--out", required=True, type=click.Path(file_okay=False, path_type=Path), help="Folder to write."
)
@click.option("--name", help="Prefix of the generated files and C names.  [default: the spec's file name]")
@spec_options
def command(
    spec: str,
    out: Path,
    name: str | None,
    options: SpecOptions,
) -> None:
    """Write the C core and SPEC's monitor as a firmware project.

    Exporting again replaces the generated files, and keeps example.c, Makefile and CMakeLists.txt.
    """
    specification = read_specification(spec, options)
    project = firmware_project(specification, name or Path(spec).stem)
    kept = [path for path in project.starters if (out / path).exists()]
    write_tree(
        out, project.generated | {path: text for path, text in project.starters.items() if path not in kept}
    )
    click.echo(f"wrote {out}: the monitor needs an arena of {project.arena_bytes} bytes")
    if kept:
        click.echo(f"kept your {', '.join(kept)}")
    if project.maths_flags:
        click.echo(f"the core must be built with {project.maths_flags} (MLTL_MATHS in the build files)")
