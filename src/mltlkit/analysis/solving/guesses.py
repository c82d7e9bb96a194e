"""Proposing traces by trial, for arithmetic that z3 is slow at or lacks, such as float `pow`."""

import math

import numpy as np

from mltlkit.analysis.solving.windows import Question
from mltlkit.common.operators import Op, Type
from mltlkit.common.table import Table
from mltlkit.harness.semantics.known_values import Array
from mltlkit.harness.semantics.oracle import Oracle

_ROWS = 2_000
_MAX_NODES = 2_000


def guess(question: Question) -> Table | None:
    """Cuts the steps that matter out of a long trace of likely values."""
    if question.steps > _ROWS or len(question.nodes) > _MAX_NODES:
        return None
    constants = [float(node.value) for node in question.nodes if node.op is Op.CONSTANT]
    near = [value + step for value in (0.0, 2.0, *constants) for step in (-1, -0.5, 0, 0.5, 1)]
    finite = [*near, *(-value for value in near), *(value * value for value in near)]
    # An int64 constant may have more digits than a double keeps.
    wholes = [int(value) for value in finite if math.isfinite(value)]
    wholes += (
        int(node.value) for node in question.nodes if node.op is Op.CONSTANT and node.type is Type.INT64
    )
    generator = np.random.default_rng(0)
    for attempt in range(3):
        kinds = {node.type for node in question.signals.values()}
        pools = {kind: _pool(kind, wholes, finite, constants, attempt) for kind in kinds}
        columns = {name: generator.choice(pools[node.type], _ROWS) for name, node in question.signals.items()}
        step = Oracle(Table(columns, np.arange(_ROWS)), question.epsilon).truth(question.goal).true.first()
        if step is not None:
            rows = np.arange(max(step - question.reach.back, 0), min(step + question.reach.ahead + 1, _ROWS))
            return Table({name: column[rows] for name, column in columns.items()}, rows - rows[0])
    return None


def _pool(kind: Type, wholes: list[int], finite: list[float], constants: list[float], attempt: int) -> Array:
    """The values to try. Those of a float grow odder with each attempt."""
    if kind is Type.BOOL:
        return np.array([False, True])
    if kind.is_integer:
        return np.array([value for value in wholes if kind.least <= value <= kind.greatest], kind.dtype)
    # Rounding shows next to a constant: the double after 1.0 has the square root 1.0.
    adjacent = [
        kind.neighbour(kind.rounded(value), end) for value in constants for end in (-math.inf, math.inf)
    ]
    odd = [math.nan, math.inf, -math.inf] * max(len(constants), 1)
    return np.array([kind.rounded(value) for value in finite + [[], adjacent, odd][attempt]], kind.dtype)
