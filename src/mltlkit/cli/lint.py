"""`mltlkit lint`."""

import sys

import click

from mltlkit.analysis.lint import lint
from mltlkit.analysis.lint.findings import fails
from mltlkit.cli.shared import EXIT_FINDING, define_command, spec_options
from mltlkit.cli.solver import interruptible, timeout_option
from mltlkit.common.spec_options import SpecOptions
from mltlkit.compiler.frontend.reader import read_specification
from mltlkit.report.lint import lint_text


@define_command("lint", "mltlkit lint spec.c2po --mission-time 2700")
@click.argument("spec")
@timeout_option
@spec_options
def command(spec: str, timeout: float, options: SpecOptions) -> None:
    """Find requirements that never hold, never fail or contradict each other, and unused names.

    Exits 1 on any finding, and also if the solver left a question open, but not for a note. Contradictions
    are sought only over as many steps as the requirements' windows add up to.
    """
    with interruptible():
        findings = lint(read_specification(spec, options), timeout)
    click.echo(lint_text(findings))
    if fails(findings):
        sys.exit(EXIT_FINDING)
