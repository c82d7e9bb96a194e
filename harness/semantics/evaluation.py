"""The walk that takes a formula from values on rows to truth on steps."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Generic, TypeVar

from mltlkit.common.formula import Formula, walk
from mltlkit.common.operators import Family
from mltlkit.harness.semantics.rules import Steps, Truth, apply_operator, decided

Column = TypeVar("Column")


class Evaluation(ABC, Generic[Column, Steps]):
    """What formulas mean on one trace. Each node is worked out once, when it is first asked for.

    Without `in_order`, it gives what is certain at the trace's end rather than what a monitor has reported.
    """

    def __init__(self, *, finish: bool, in_order: bool = True) -> None:
        self._finish = finish
        self._in_order = in_order
        self._columns: dict[Formula, Column] = {}
        self._truths: dict[Formula, Truth[Steps]] = {}

    def column(self, formula: Formula) -> Column:
        """The value on each row of a formula without temporal operators."""
        self._evaluate(formula)
        return self._columns[formula]

    def truth(self, formula: Formula) -> Truth[Steps]:
        """The value on each step of any boolean formula."""
        self._evaluate(formula)
        if formula not in self._truths:
            self._truths[formula] = decided(self._spread(self._columns[formula]))
        return self._truths[formula]

    def _evaluate(self, formula: Formula) -> None:
        if formula in self._columns or formula in self._truths:
            return
        for node in walk([formula]):
            if node.temporal and node not in self._truths:
                self._truths[node] = self._over_steps(node)
            elif not node.temporal and node not in self._columns:
                self._columns[node] = self._compute(node, [self._columns[each] for each in node.operands])

    def _over_steps(self, node: Formula) -> Truth[Steps]:
        bodies, count = node.operands, 0
        if node.op.family is Family.COUNT:
            bodies, count = bodies[1:], self._constant(self._columns[bodies[0]])
        operands = [self.truth(body) for body in bodies]
        return apply_operator(
            node.op,
            operands,
            node.lower,
            node.upper,
            count=count,
            finish=self._finish,
            in_order=self._in_order,
        )

    @abstractmethod
    def _compute(self, node: Formula, operands: Sequence[Column]) -> Column:
        """One operator, on every row."""

    @abstractmethod
    def _spread(self, column: Column) -> Steps:
        """The steps that the true rows cover."""

    @abstractmethod
    def _constant(self, column: Column) -> int:
        """The value of an int that is the same on every row."""
