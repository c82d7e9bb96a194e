"""A requirement's margin on one trace: the least over the steps that count."""

from typing import NamedTuple

import numpy as np

from mltlkit.analysis.explain.evidence import rows_in_reach
from mltlkit.analysis.explain.steps import Steps, expand
from mltlkit.analysis.margins.causes import cause_of
from mltlkit.analysis.margins.curves import Curve
from mltlkit.analysis.margins.evaluation import judged_nodes, margin_curve, margin_curves
from mltlkit.common.formula import Formula
from mltlkit.common.table import Table
from mltlkit.monitor_c.tails import Stretches

# Beyond this many margins of parts, the cause is found by a second look at the rows near the step.
_MOST_KEPT = 1 << 20


class Margin(NamedTuple):
    value: float
    step: int  # the first that has it
    cause: tuple[Formula, int] | None  # the atom that sets it, and its step


def least_margin(
    formula: Formula, table: Table, epsilon: float, decided: int, certain: Stretches
) -> Margin | None:
    """Over the first `decided` steps and the `certain` violations. None if there are neither."""
    if not decided and not certain.edges:
        return None
    small = table.rows * len(judged_nodes(formula)) <= _MOST_KEPT
    curves = margin_curves(formula, table, epsilon) if small else {}
    curve = curves[formula] if small else margin_curve(formula, table, epsilon)
    candidates = [_least_before(curve, decided)] if decided else []
    if certain.edges:
        candidates.append(_least_on(curve, Steps.from_edges(certain.edges)))
    value, step = min(candidates)
    if value == np.inf:
        return Margin(value, step, None)
    if not small:
        curves = margin_curves(formula, rows_in_reach(table, formula, np.array([step])), epsilon)
    return Margin(value + 0.0, step, cause_of(formula, step, curves))  # adding 0.0 turns -0.0 into 0.0


def _least_before(curve: Curve, end: int) -> tuple[float, int]:
    piece = int(curve.values[: curve.piece(end - 1) + 1].argmin())
    return float(curve.values[piece]), curve.start_of(piece)


def _least_on(curve: Curve, steps: Steps) -> tuple[float, int]:
    firsts, lasts = steps.firsts, steps.lasts
    if curve.starts is not None:
        firsts, lasts = (curve.starts.searchsorted(ends, "right") - 1 for ends in (firsts, lasts))
    stretches, pieces = expand(firsts, lasts + 1)
    least = curve.values[pieces].argmin()
    piece = int(pieces[least])
    return float(curve.values[piece]), max(curve.start_of(piece), int(steps.firsts[stretches[least]]))
