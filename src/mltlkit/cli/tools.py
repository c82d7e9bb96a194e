"""The options that choose the compiler and the monitor under test."""

import os
from collections.abc import Callable
from functools import wraps
from typing import Any

import click

from mltlkit.common.errors import Error
from mltlkit.harness.targets.choice import BACKEND_NAMES, MONITOR_NAMES, ToolChoice

_OPTIONS = (
    click.option(
        "--c2po",
        metavar="PATH",
        help="R2U2's c2po.py, or a program with its flags.  [default: the built-in compiler]",
    ),
    click.option(
        "--monitor",
        type=click.Choice(MONITOR_NAMES),
        default="c",
        show_default=True,
        help="The kind of monitor; cortex-m4 and rv32 run under qemu.",
    ),
    click.option(
        "--r2u2",
        metavar="PATH",
        help="A monitor program; for rust, r2u2_cli or its Cargo.toml.  [default: the built-in core]",
    ),
    click.option(
        "--backend",
        type=click.Choice(BACKEND_NAMES),
        help="What each spec is compiled to.  [default: bytecode, where the monitor runs that]",
    ),
    click.option(
        "--skip-unsupported",
        is_flag=True,
        help="Count a case that the target refuses by name as skipped, and not as failed.",
    ),
)


def tool_options(callback: Callable[..., None]) -> Callable[..., None]:
    """Hands the command one `tools: ToolChoice`."""

    @wraps(callback)
    def with_tools(**arguments: Any) -> None:
        if not hasattr(os, "fork"):
            name = click.get_current_context().command_path
            raise Error(
                f"{name}: this command needs fork, which this system lacks; on Windows, run it in WSL"
            )
        callback(tools=ToolChoice(*(arguments.pop(name) for name in ToolChoice._fields)), **arguments)

    decorated: Callable[..., None] = with_tools
    for option in reversed(_OPTIONS):
        decorated = option(decorated)
    return decorated
