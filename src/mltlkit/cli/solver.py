"""What the commands that use z3 share."""

import signal
from collections.abc import Iterator
from contextlib import contextmanager

import click

from mltlkit.analysis.solving.search import DEFAULT_TIMEOUT
from mltlkit.cli.shared import SECONDS


@contextmanager
def interruptible() -> Iterator[None]:
    """Lets Ctrl-C end the process at once, since Python cannot act on it while z3 is at work."""
    previous = signal.signal(signal.SIGINT, signal.SIG_DFL)
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, previous)


timeout_option = click.option(
    "--timeout",
    type=SECONDS,
    default=DEFAULT_TIMEOUT,
    show_default=True,
    metavar="S",
    help="Seconds that the solver may spend on one question.",
)
