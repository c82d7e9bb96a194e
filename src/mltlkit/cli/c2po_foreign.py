"""The flags of R2U2's compiler that have no job here. Each is accepted, and says what takes its place."""

from collections.abc import Callable
from typing import NamedTuple

import click

from mltlkit.cli.shared import Callback


class _Group(NamedTuple):
    advice: str = ""  # none if the flag asks for what happens anyway
    switches: tuple[str, ...] = ()
    valued: tuple[str, ...] = ()
    refused: bool = False  # going on without it would not do what the user asked


_EQSAT_RULES = ("check-equiv", "const-folding", "associative", "commutative", "multi-arity", "temporal")
_GROUPS = (
    _Group(switches=("--extops/--no-extops",)),
    _Group(
        "is ignored: the built-in rewrites, which are on unless --no-rewrite is given, take its place",
        ("--eqsat/--no-eqsat", *(f"--eqsat-{rule}/--no-eqsat-{rule}" for rule in _EQSAT_RULES)),
        ("--eqsat-max-time", "--eqsat-max-memory", "--egglog-path", "--num-gurobi-threads"),
    ),
    _Group(
        "is ignored: --check-sat uses the built-in z3, and --smt-max-time is its one setting",
        valued=("--smt-encoding", "--smt-max-memory", "--smt-solver"),
    ),
    _Group(
        "is not supported: give the flags on the command line, or call mltlkit.compile from Python",
        ("-i --interactive",),
        ("-s --script",),
        refused=True,
    ),
)


def foreign_options(callback: Callback) -> Callback:
    for group in _GROUPS:
        for spellings in (*group.switches, *group.valued):
            callback = _option(group, spellings)(callback)
    return callback


def _option(group: _Group, spellings: str) -> Callable[[Callback], Callback]:
    def advise(_: click.Context, option: click.Parameter, given: object) -> None:
        if given and group.refused:
            raise click.UsageError(f"{option.opts[-1]} {group.advice}")
        if given and group.advice:
            click.echo(f"warning: {option.opts[-1]} {group.advice}", err=True)

    is_flag = spellings in group.switches
    return click.option(*spellings.split(), is_flag=is_flag, hidden=True, expose_value=False, callback=advise)
