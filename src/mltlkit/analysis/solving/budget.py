"""The time and size that one question may take."""

import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

import z3

from mltlkit.harness.semantics.bits import Term

MAX_CELLS = 2_000_000  # subformulas times rows, in one encoding
_MAX_MEGABYTES = 2_048
_SECONDS_PER_TERM = 5e-6  # about the least that building one takes


class GaveUp(Exception):
    """Says why there is no answer."""


@contextmanager
def within_memory() -> Iterator[None]:
    """Limits all of z3's work. A solver's own limits cover `check`, but not taking in or evaluating terms."""
    # Flattening writes n squared thirty times over as one product of 2^30 factors.
    settings = {"memory_max_size": _MAX_MEGABYTES, "rewriter.flat": False}
    before = {name: z3.get_param(name) for name in settings}
    z3.set_param(**settings)
    try:
        yield
    except (z3.Z3Exception, MemoryError) as error:
        if isinstance(error, z3.Z3Exception) and "memory" not in str(error):
            raise
        raise GaveUp("the solver ran out of memory") from None
    finally:
        z3.set_param(**before)


class Budget:
    def __init__(self, seconds: float) -> None:
        self._deadline = time.monotonic() + seconds

    def share(self, fraction: float) -> "Budget":
        """For an attempt that must leave time for others."""
        return Budget(self.seconds_left() * fraction)

    def seconds_left(self) -> float:
        """Raises GaveUp if there are none."""
        left = self._deadline - time.monotonic()
        if left <= 0:
            raise GaveUp("the solver ran out of time")
        return left

    def afford(self, terms: int) -> None:
        """Raises GaveUp if building so many, which nothing interrupts, would run past the deadline."""
        if terms * _SECONDS_PER_TERM > self.seconds_left():
            raise GaveUp("the solver ran out of time")

    def satisfiable(self, solver: z3.Solver, assumptions: Sequence[Term] = ()) -> bool:
        solver.set(timeout=int(self.seconds_left() * 1000) + 1, max_memory=_MAX_MEGABYTES)
        # z3 would take Ctrl-C for the end of this one attempt, and the search would go on.
        solver.set(ctrl_c=False)
        with within_memory():
            answer = solver.check(*assumptions)
        if answer == z3.unknown:
            self.seconds_left()
            raise GaveUp(f"the solver gave up ({solver.reason_unknown()})")
        return bool(answer == z3.sat)
