"""The option that the commands which use z3 share."""

import click

from mltlkit.harness.analysis.solving.search import DEFAULT_TIMEOUT

_A_DAY = 86_400


def _not_nan(context: click.Context, parameter: click.Parameter, seconds: float) -> float:
    if seconds != seconds:
        raise click.BadParameter("nan is not a number of seconds.")
    return seconds


timeout_option = click.option(
    "--timeout",
    type=click.FloatRange(0, _A_DAY, min_open=True),
    callback=_not_nan,
    default=DEFAULT_TIMEOUT,
    show_default=True,
    metavar="S",
    help="Seconds that the solver may spend on one question.",
)
