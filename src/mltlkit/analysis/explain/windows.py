"""One view of all eight temporal operators: each is a search for a witness along a window."""

from typing import NamedTuple

from mltlkit.analysis.explain.steps import Steps
from mltlkit.common.formula import Formula
from mltlkit.common.operators import Op, require_rows


class Search(NamedTuple):
    """The operator has the value `found` if `goal` has it somewhere in the window, and `guard`, if there is
    one, has it on each earlier step of the window. Otherwise it has the other value."""

    goal: Formula
    guard: Formula | None
    found: bool
    direction: int  # 1 for the future, -1 for the past
    lower: int
    upper: int

    @property
    def offsets(self) -> tuple[int, int]:
        """Of the window's first and last step in time."""
        return (self.lower, self.upper) if self.direction > 0 else (-self.upper, -self.lower)

    def windows(self, steps: Steps) -> Steps:
        return steps.windows(*self.offsets)


# For each operator: whether it has a guard, the value that it finds, and its direction.
_SEARCHES = {
    Op.FINALLY: (False, True, 1),
    Op.GLOBALLY: (False, False, 1),
    Op.UNTIL: (True, True, 1),
    Op.RELEASE: (True, False, 1),
    Op.ONCE: (False, True, -1),
    Op.HISTORICALLY: (False, False, -1),
    Op.SINCE: (True, True, -1),
    Op.TRIGGER: (True, False, -1),
}
require_rows(_SEARCHES, (op for op in Op if op.temporal), "the explanations, in analysis/explain/windows.py")


def search_of(node: Formula) -> Search:
    guarded, found, direction = _SEARCHES[node.op]
    guard = node.operands[0] if guarded else None
    return Search(node.operands[-1], guard, found, direction, node.lower, node.upper)
