"""Choices that change the bytecode but never a verdict or the row at which it appears."""

from typing import NamedTuple

OWN_FORMAT = "mltlkit"
R2U2_FORMAT = "r2u2-4"


class Options(NamedTuple):
    rewrite: bool = True
    cse: bool = True  # share equal subformulas
    aux: bool = True  # store labels and contracts
    extra_steps: int = 0  # of room in every buffer
    may_grow: bool = False  # take waits with no bound, which only a monitor with a heap can run


DEFAULTS = Options()
