"""Follows a margin down to the comparison that sets it."""

from collections.abc import Mapping

import numpy as np

from mltlkit.analysis.explain.windows import Search, search_of
from mltlkit.analysis.margins.atoms import parts
from mltlkit.analysis.margins.curves import Curve, aligned
from mltlkit.common.formula import Formula
from mltlkit.common.operators import Op

Place = tuple[Formula, int]  # a subformula at a step

# The signs with which an operator may pass on an operand's margin, where that is not as it stands.
_SIGNS = {Op.NOT: (-1,), Op.FORATMOST: (-1,), Op.IFF: (1, -1), Op.XOR: (1, -1), Op.FOREXACTLY: (1, -1)}


def cause_of(formula: Formula, step: int, curves: Mapping[Formula, Curve]) -> Place | None:
    """Of several, the leftmost and nearest. None for an empty window or an impossible count."""
    place: Place | None = (formula, step)
    while place and parts(place[0]):
        node, step = place
        place = (
            _in_window(search_of(node), step, curves) if node.op.temporal else _operand(node, step, curves)
        )
    return place


def _operand(node: Formula, step: int, curves: Mapping[Formula, Curve]) -> Place | None:
    margin = curves[node].at(step)
    ways = [(part, sign) for part in parts(node) for sign in _SIGNS.get(node.op, (1,))]
    if node.op is Op.IMPLIES:
        # What was demanded says more than that it was demanded.
        ways = [(node.operands[1], 1), (node.operands[0], -1)]
    return next(((part, step) for part, sign in ways if sign * curves[part].at(step) == margin), None)


def _in_window(search: Search, step: int, curves: Mapping[Formula, Curve]) -> Place | None:
    guard, goal = aligned([curves[search.guard or search.goal], curves[search.goal]])
    near, far = search.offsets
    first, last = max(step + near, 0), min(step + far, goal.steps - 1)
    if first > last:
        return None
    sign, low, high = 1 if search.found else -1, goal.piece(first), goal.piece(last)

    def outwards(curve: Curve) -> np.ndarray:
        """The window's pieces from the nearest on, as F or U would see them."""
        return sign * curve.values[low : high + 1][:: search.direction]

    node, goals = search.goal, outwards(goal)
    nearest = int(goals.argmax())
    if search.guard:
        guards = outwards(guard)
        held = np.minimum.accumulate(np.append(np.inf, guards[:-1]))
        nearest = int(np.minimum(goals, held).argmax())
        if held[nearest] < goals[nearest]:
            node, nearest = search.guard, int(guards[:nearest].argmin())
    return node, max(goal.start_of(low + nearest if search.direction > 0 else high - nearest), first)
