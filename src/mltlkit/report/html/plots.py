"""What to plot for a requirement, and the plots' points."""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from mltlkit.analysis.explain.steps import Integers
from mltlkit.common.formula import Formula, walk
from mltlkit.common.operators import Family, Op
from mltlkit.common.printer import formula_text
from mltlkit.harness.semantics.oracle import Oracle
from mltlkit.report.wording import node_text

_MOST_THRESHOLDS = 8
_MOST_NODES_IN_A_SIDE = 200
_ROWS_AROUND_A_VIOLATION = np.arange(-10, 12)
_MIRRORED = {Op.LT: Op.GT, Op.GT: Op.LT, Op.LE: Op.GE, Op.GE: Op.LE}


class Plot(NamedTuple):
    node: Formula
    thresholds: dict[str, float]  # by caption


def plots_of(formula: Formula, numbers: Oracle) -> dict[str, Plot]:
    """Each signal, and each expression that is compared, by a text that is the same for equal ones."""
    plots: dict[str, Plot] = {}
    varies: dict[Formula, bool] = {}
    size: dict[Formula, int] = {}
    for node in walk([formula]):
        varies[node] = node.op in (Op.SIGNAL, Op.TAU, Op.PREV) or any(varies[each] for each in node.operands)
        size[node] = min(1 + sum(size[each] for each in node.operands), _MOST_NODES_IN_A_SIDE)
        if node.op is Op.SIGNAL:
            plots.setdefault(node.signal, Plot(node, {}))
        if node.op.family is not Family.COMPARISON:
            continue
        left, right = node.operands
        for side, op, other in (left, node.op, right), (right, _MIRRORED.get(node.op, node.op), left):
            if varies[side] and size[side] < _MOST_NODES_IN_A_SIDE:
                thresholds = plots.setdefault(formula_text(side), Plot(side, {})).thresholds
                if not varies[other] and len(thresholds) < _MOST_THRESHOLDS:
                    level = float(numbers.column(other)[0])
                    if math.isfinite(level):
                        thresholds[f"{op.symbol} {other.name or node_text(other, 30)}"] = level
    return plots


def points(column: NDArray[Any], ends: Integers, violations: Sequence[int], most: int) -> dict[str, Any]:
    """At most about `most` stretches of rows, each with its extremes, so that no spike is lost.

    `starts` holds each stretch's first step less the last one's. `high` is empty if it equals `low`.
    `odd` lists the stretches that hold a NaN or an infinity; one that holds nothing else has a null `low`.
    """
    values = column.astype(np.float64)
    firsts = np.flatnonzero(np.append(True, values[1:].view(np.int64) != values[:-1].view(np.int64)))
    if len(firsts) > most:
        focus = np.array(violations[: most // (2 * len(_ROWS_AROUND_A_VIOLATION))], np.int64)
        near = (ends.searchsorted(focus)[:, None] + _ROWS_AROUND_A_VIOLATION).ravel()
        even = np.linspace(0, len(values), most - len(near), endpoint=False).astype(np.int64)
        firsts = np.union1d(even, near.clip(0, len(values) - 1))
    finite = np.isfinite(values)
    values[~finite] = np.nan
    lows, highs = (_numbers(extreme.reduceat(values, firsts)) for extreme in (np.fmin, np.fmax))
    return {
        "starts": np.diff(np.where(firsts, ends[firsts - 1] + 1, 0), prepend=0).tolist(),
        "low": lows,
        "high": [] if lows == highs else highs,
        "odd": np.flatnonzero(np.logical_or.reduceat(~finite, firsts)).tolist(),
    }


def _numbers(values: NDArray[np.float64]) -> list[float | None]:
    rounded = (float(f"{value:.10g}") if abs(value) < 1e300 else value for value in values.tolist())
    return [
        None if math.isnan(each) else int(each) if each % 1 == 0 and abs(each) < 1e15 else each
        for each in rounded
    ]
