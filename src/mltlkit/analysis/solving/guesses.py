"""Proposing traces by trial, for arithmetic that z3 is slow at or lacks, such as float `pow`."""

import math

import numpy as np

from mltlkit.analysis.solving.windows import Question
from mltlkit.common.operators import Op, Type
from mltlkit.common.table import Table
from mltlkit.harness.semantics.known_values import DTYPES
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
    # Rounding shows next to a constant: the double after 1.0 has the square root 1.0.
    adjacent = [math.nextafter(value, end) for value in constants for end in (-math.inf, math.inf)]
    odd = [math.nan, math.inf, -math.inf] * len(constants)
    generator = np.random.default_rng(0)
    for floats in finite, [*finite, *adjacent], [*finite, *odd]:
        pools = {
            Type.BOOL: [False, True],
            Type.INT: [int(value) for value in finite if abs(value) < 2**31],
            Type.FLOAT: floats,
        }
        columns = {
            name: generator.choice(np.array(pools[node.type], DTYPES[node.type]), _ROWS)
            for name, node in question.signals.items()
        }
        step = Oracle(Table(columns, np.arange(_ROWS)), question.epsilon).truth(question.goal).true.first()
        if step is not None:
            rows = np.arange(max(step - question.reach.back, 0), min(step + question.reach.ahead + 1, _ROWS))
            return Table({name: column[rows] for name, column in columns.items()}, rows - rows[0])
    return None
