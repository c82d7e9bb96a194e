"""What the commands that use z3 share."""

import signal
from collections.abc import Iterator
from contextlib import contextmanager

import click

from mltlkit.harness.analysis.solving.search import DEFAULT_TIMEOUT

_A_DAY = 86_400


@contextmanager
def interruptible() -> Iterator[None]:
    """Lets Ctrl-C end the process at once, since Python cannot act on it while z3 is at work."""
    previous = signal.signal(signal.SIGINT, signal.SIG_DFL)
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, previous)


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
