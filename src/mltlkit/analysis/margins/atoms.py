"""The margins of the formulas that are not made of smaller ones."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from mltlkit.common.formula import Formula
from mltlkit.common.operators import Family, Op
from mltlkit.harness.semantics.oracle import Oracle
from mltlkit.monitor_c.extremes import Floats

_ORDERINGS = (Op.LT, Op.LE, Op.GT, Op.GE)


def parts(node: Formula) -> tuple[Formula, ...]:
    """The operands whose margins make up the node's own. An atom has none."""
    if node.is_edge:
        return ()
    if node.op.family is Family.COUNT:
        return node.operands[1:]
    return node.operands if node.op.temporal or node.op.family in (Family.LOGIC, Family.FOLD) else ()


def atom_margins(node: Formula, numbers: Oracle) -> Floats:
    """One for each row."""
    if node.op not in _ORDERINGS:
        return _infinite(numbers.column(node))
    low, high = node.operands if node.op in (Op.LT, Op.LE) else node.operands[::-1]
    margins = _difference(numbers.column(high), numbers.column(low))
    if np.isnan(margins.max()):
        return np.where(np.isnan(margins), _infinite(numbers.column(node)), margins)
    return margins


def _infinite(truths: NDArray[np.bool_]) -> Floats:
    return np.where(truths, np.inf, -np.inf)


def _difference(high: NDArray[Any], low: NDArray[Any]) -> Floats:
    """Rounded once, and never wrapped."""
    if high.dtype == np.int64:
        # A double holds only 53 bits, so two close values must be subtracted before they become one.
        distance = np.maximum(high, low).view(np.uint64) - np.minimum(high, low).view(np.uint64)
        signed: Floats = np.where(high < low, -1.0, 1.0) * distance
        return signed
    with np.errstate(all="ignore"):
        difference: Floats = np.subtract(high, low, dtype=np.float64)
    return difference
