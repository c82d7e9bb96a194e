"""The options that choose the compiler and the monitor under test."""

import click

from mltlkit.cli.shared import Callback
from mltlkit.harness.targets.monitors import MONITORS


def tool_options(callback: Callback) -> Callback:
    """Adds `monitor`, `c2po` and `r2u2`, the fields of a `ToolChoice`."""
    for option in (
        click.option(
            "--r2u2",
            metavar="PATH",
            help="A monitor program; for rust, r2u2_cli or its Cargo.toml.  [default: the built-in core]",
        ),
        click.option(
            "--monitor",
            type=click.Choice(list(MONITORS)),
            default="c",
            show_default=True,
            help="The kind of monitor; cortex-m4 and rv32 run the core under qemu.",
        ),
        click.option(
            "--c2po",
            metavar="PATH",
            help="R2U2's c2po.py, or a program with its flags.  [default: the built-in compiler]",
        ),
    ):
        callback = option(callback)
    return callback
