"""Verdict lines."""

from typing import NamedTuple


class Run(NamedTuple):
    """Requirement `id` has `value` on every step after its previous run, up to and including `time`."""

    id: int
    time: int
    value: bool

    def __str__(self) -> str:
        return f"{self.id}:{self.time},{'T' if self.value else 'F'}"
