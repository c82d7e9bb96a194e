"""The margin of a formula at every step: its robustness, with windows cut at both ends of the trace."""

from collections import Counter
from collections.abc import Callable, Sequence
from functools import reduce

import numpy as np

from mltlkit.analysis.explain.steps import Integers
from mltlkit.analysis.explain.windows import Search, search_of
from mltlkit.analysis.margins.atoms import atom_margins, parts
from mltlkit.analysis.margins.curves import Curve, aligned, guarded, over_windows
from mltlkit.common.formula import Formula, walk
from mltlkit.common.formula_tools import left_fold, rewritten
from mltlkit.common.operators import Family, Op, require_rows
from mltlkit.common.table import Table
from mltlkit.harness.semantics.oracle import Oracle
from mltlkit.monitor_c.extremes import Floats

_CONNECTIVES: dict[Op, Callable[..., Floats]] = {
    Op.NOT: np.negative,
    Op.AND: np.minimum,
    Op.OR: np.maximum,
    Op.IMPLIES: lambda p, q: np.maximum(-p, q),
    Op.IFF: lambda p, q: np.maximum(np.minimum(p, q), np.minimum(-p, -q)),
    Op.XOR: lambda p, q: np.maximum(np.minimum(p, -q), np.minimum(-p, q)),
    Op.FOREACH: lambda *bodies: reduce(np.minimum, bodies),
    Op.FORSOME: lambda *bodies: reduce(np.maximum, bodies),
}
require_rows(
    _CONNECTIVES, [op for op in Op if op.family in (Family.LOGIC, Family.FOLD)], "the rules of margins"
)


def judged_nodes(formula: Formula) -> list[Formula]:
    """The nodes whose margins go into the formula's, operands first."""
    nodes, wanted = list(walk([formula])), {formula}
    for node in reversed(nodes):
        if node in wanted:
            wanted.update(parts(node))
    return [node for node in nodes if node in wanted]


def margin_curves(formula: Formula, table: Table, epsilon: float) -> dict[Formula, Curve]:
    """Those of the formula and all its parts. `table` has at least one row."""
    starts, numbers = _row_starts(table), Oracle(table, epsilon)
    curves: dict[Formula, Curve] = {}
    for node in judged_nodes(formula):
        curves[node] = _curve(node, [curves[part] for part in parts(node)], numbers, starts)
    return curves


def margin_curve(formula: Formula, table: Table, epsilon: float) -> Curve:
    """The formula's alone, for which only a few columns are in memory at a time."""
    # As a chain, a `foreach` is done with each element before it takes the next.
    formula = rewritten(formula, lambda _, node: left_fold(node) if node.op.family is Family.FOLD else node)
    starts, nodes = _row_starts(table), judged_nodes(formula)
    readers = Counter(part for node in nodes for part in parts(node))
    curves: dict[Formula, Curve] = {}
    for node in nodes:
        # A new oracle each time, as it keeps every column that it works out.
        curves[node] = _curve(node, [curves[part] for part in parts(node)], Oracle(table, epsilon), starts)
        for part in parts(node):
            readers[part] -= 1
            if not readers[part]:
                del curves[part]
    return curves[formula]


def _row_starts(table: Table) -> Integers | None:
    return None if table.steps == table.rows else np.append(0, table.ends[:-1] + 1)


def _curve(node: Formula, operands: Sequence[Curve], numbers: Oracle, starts: Integers | None) -> Curve:
    steps = numbers.table.steps
    if not operands:
        return Curve(starts, atom_margins(node, numbers), steps)
    if node.op.temporal:
        return _temporal(search_of(node), operands)
    if node.op.family is Family.COUNT:
        count = numbers.column(node.operands[0]).astype(np.float64)
        return _counting(node.op, Curve(starts, count, steps), operands)
    operands = aligned(operands)
    return operands[0].with_values(_CONNECTIVES[node.op](*(each.values for each in operands)))


def _temporal(search: Search, operands: Sequence[Curve]) -> Curve:
    sign = 1 if search.found else -1
    best = over_windows(operands[-1], *search.offsets, sign)
    if search.guard is None:
        return best
    # `p U[l,u] q` is `F[l,u] q`, and an unbounded `p U q` from l steps on. So it is for margins too.
    opening = search.direction * search.lower
    unbounded = over_windows(
        guarded(operands[0], operands[1], search.direction, sign), opening, opening, sign
    )
    best, unbounded = aligned([best, unbounded])
    return best.with_values((np.minimum if search.found else np.maximum)(best.values, unbounded.values))


def _counting(op: Op, count: Curve, bodies: Sequence[Curve]) -> Curve:
    count, *bodies = aligned([count, *bodies])
    # From the least up, between the margins of "more than all of them" and of "at least none".
    ranked = np.empty((len(count.values), len(bodies) + 2))
    ranked[:, 0], ranked[:, -1] = -np.inf, np.inf
    for column, body in enumerate(bodies, 1):
        ranked[:, column] = body.values
    ranked.sort(axis=1)

    def at_least(wanted: Floats) -> Floats:
        places: Integers = (len(bodies) + 1 - wanted).clip(0, len(bodies) + 1).astype(np.int64)
        return np.take_along_axis(ranked, places[:, None], axis=1)[:, 0]

    if op is Op.FORATLEAST:
        return count.with_values(at_least(count.values))
    at_most = -at_least(count.values + 1)
    return count.with_values(at_most if op is Op.FORATMOST else np.minimum(at_most, at_least(count.values)))
