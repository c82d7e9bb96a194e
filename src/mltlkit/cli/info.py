"""`mltlkit info`."""

import click

from mltlkit.analysis.footprint import footprint
from mltlkit.cli.shared import define_command, spec_options
from mltlkit.common.spec_options import SpecOptions
from mltlkit.compiler.backends.table import BACKENDS, DEFAULT_BACKEND
from mltlkit.compiler.frontend.reader import read_specification
from mltlkit.compiler.options import Options
from mltlkit.report.footprint import footprint_json, footprint_text


@define_command("info", "mltlkit info drone.c2po --json")
@click.argument("spec")
@click.option(
    "--backend",
    type=click.Choice(list(BACKENDS)),
    default=DEFAULT_BACKEND,
    show_default=True,
    help="The kind of monitor, as for export.",
)
@click.option("--json", "as_json", is_flag=True, help="Print one JSON object.")
@click.option("--rewrite/--no-rewrite", default=True, help="Compile with or without rewriting, as c2po does.")
@click.option("--cse/--no-cse", default=True, help="Likewise for the sharing of equal subformulas.")
@spec_options
def command(
    spec: str,
    backend: str,
    as_json: bool,
    rewrite: bool,
    cse: bool,
    options: SpecOptions,
) -> None:
    """Show SPEC's memory, worst-case delays and work per step."""
    specification = read_specification(spec, options)
    costs = footprint(specification, Options(rewrite=rewrite, cse=cse), backend)
    click.echo(footprint_json(costs) if as_json else footprint_text(costs))
