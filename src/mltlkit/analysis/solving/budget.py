"""The time and size that one question may take."""

import time
from collections.abc import Sequence

import z3

from mltlkit.harness.semantics.bits import Term

MAX_CELLS = 2_000_000  # subformulas times rows, in one encoding
_MAX_MEGABYTES = 2_048


class GaveUp(Exception):
    """Says why there is no answer."""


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

    def satisfiable(self, solver: z3.Solver, assumptions: Sequence[Term] = ()) -> bool:
        solver.set(timeout=int(self.seconds_left() * 1000) + 1, max_memory=_MAX_MEGABYTES)
        # z3 would take Ctrl-C for the end of this one attempt, and the search would go on.
        solver.set(ctrl_c=False)
        try:
            answer = solver.check(*assumptions)
        except z3.Z3Exception as error:
            if "memory" not in str(error):
                raise
            raise GaveUp("the solver ran out of memory") from None
        if answer == z3.unknown:
            self.seconds_left()
            raise GaveUp(f"the solver gave up ({solver.reason_unknown()})")
        return bool(answer == z3.sat)
