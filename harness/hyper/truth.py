"""What the z3 semantics says of a formula on every trace of every length up to some number of steps.

All the traces start with the same lead-in, which may be empty.
"""

from functools import cache, lru_cache

import numpy as np
import z3

from mltlkit.common.formula import Formula
from mltlkit.common.operators import Op
from mltlkit.common.table import Table
from mltlkit.harness.hyper.circuits import Circuit, Plane
from mltlkit.harness.hyper.lead_in import Cells
from mltlkit.harness.hyper.spaces import Shape
from mltlkit.harness.semantics.encoder import abstract_operand
from mltlkit.harness.semantics.rules import apply_operator, decided
from mltlkit.harness.semantics.term_steps import TermSteps

_CACHE_BYTES = 256 << 20
_GROUPS = ("true", "false", "finished")

Level = list[Plane]
"""For the traces of one length: each group's planes, a step after another. exhaust.h has the details."""


class AllTraces:
    def __init__(self, atoms: tuple[str, ...], steps: int, lead_in: Cells = ()) -> None:
        self.atoms = atoms
        self._lead_in = lead_in
        self._lead_rows = len(lead_in) // len(atoms)
        self._lengths = range(self._lead_rows + 1, self._lead_rows + steps + 1)
        formula_bytes = sum(len(_GROUPS) * rows * (256 + self._count(rows) // 8) for rows in self._lengths)
        self._operand = lru_cache(maxsize=_CACHE_BYTES // formula_bytes)(self._levels)

    def truth(self, formula: Formula) -> list[Plane]:
        """As `monitor_c.exhaust` takes it."""
        levels = zip(self._lengths, self._levels(formula), strict=True)
        return [np.concatenate(level).reshape(len(_GROUPS), rows, -1) for rows, level in levels]

    def _count(self, rows: int) -> int:
        """Of the traces of this length."""
        return 1 << (rows - self._lead_rows) * len(self.atoms)

    def _levels(self, node: Formula) -> list[Level]:
        if not node.operands:
            return [self._leaf(node, rows) for rows in self._lengths]
        shape = Shape(node.op, node.lower, node.upper)
        operands = [self._operand(operand) for operand in node.operands]
        return [
            _circuit(shape, rows)([plane for operand in operands for plane in operand[level]])
            for level, rows in enumerate(self._lengths)
        ]

    def _leaf(self, node: Formula, rows: int) -> Level:
        traces = np.arange(max(self._count(rows), 64), dtype=np.uint32)
        true = []
        for step in range(rows):
            if node.op is Op.CONSTANT:
                holds = np.full(len(traces), node.value)
            elif (cell := step * len(self.atoms) + self.atoms.index(node.signal)) < len(self._lead_in):
                holds = np.full(len(traces), self._lead_in[cell])
            else:
                holds = traces & (1 << cell - len(self._lead_in)) != 0
            true.append(np.packbits(holds, bitorder="little").view("<u8").astype(np.uint64))
        return [*true, *(~plane for plane in true), *true]


def numbered_trace(atoms: tuple[str, ...], number: int, rows: int, lead_in: Cells = ()) -> Table:
    """`rows` rows after the lead-in."""
    cells = (
        np.append(lead_in, number >> np.arange(rows * len(atoms)) & 1).astype(bool).reshape(-1, len(atoms))
    )
    return Table({name: cells[:, atom].copy() for atom, name in enumerate(atoms)}, np.arange(len(cells)))


@cache
def _circuit(shape: Shape, rows: int) -> Circuit:
    """One operator over operands that may lag in any way. z3 is asked once for all formulas that use it."""
    names = "pq"[: shape.op.arity]
    variables = {
        (name, group): [z3.Bool(f"{name}.{group}@{step}") for step in range(rows)]
        for name in names
        for group in _GROUPS
    }
    lagging = [abstract_operand(name, rows)[0] for name in names]
    over = [decided(TermSteps.each(variables[name, "finished"])) for name in names]
    now = apply_operator(shape.op, lagging, shape.lower, shape.upper)
    finished = apply_operator(shape.op, over, shape.lower, shape.upper, finish=True)
    inputs = [variable for group in variables.values() for variable in group]
    return Circuit(inputs, [*now.true.terms(), *now.false.terms(), *finished.true.terms()])
