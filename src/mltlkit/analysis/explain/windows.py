"""One view of all eight temporal operators: each is a search for a witness along a window."""

from typing import NamedTuple

from mltlkit.analysis.explain.steps import Steps
from mltlkit.common.formula import Formula
from mltlkit.common.operators import Family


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


def search_of(node: Formula) -> Search:
    return Search(
        goal=node.operands[-1],
        guard=node.operands[0] if node.op.arity == 2 else None,
        found=node.op.dual is None,
        direction=1 if node.op.family is Family.FUTURE else -1,
        lower=node.lower,
        upper=node.upper,
    )
