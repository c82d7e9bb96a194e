"""The explanations that the page carries: of the earliest violations, and of a spread of later ones."""

from itertools import islice

import numpy as np

from mltlkit.analysis.explain.steps import Integers
from mltlkit.analysis.explain.tree import Explainer
from mltlkit.common.formula import Formula, walk
from mltlkit.common.specification import Specification
from mltlkit.common.table import Table
from mltlkit.report.explain import Line, Outliner
from mltlkit.report.html.budget import encode

_MOST_LINES = 80
_MOST_DETAILS = 12
# Explaining takes time for each node, whether or not the node ends up in the outline.
_BYTES_PER_NODE = 80


def explanations(
    specification: Specification, formula: Formula, table: Table, starts: Integers, finish: bool, size: int
) -> dict[int, list[Line]]:
    """By step, for as many of `starts` as fit in `size` bytes."""
    nodes = sum(1 for _ in walk([formula]))
    steps = _chosen(starts, max(1, size // (_BYTES_PER_NODE * (nodes + 5))))
    explainer = Explainer(specification, formula, table, steps, finish=finish, certain=True)
    outliner = Outliner(specification)
    found = {}
    for step in steps:
        lines = [_cut(line) for line in islice(outliner.lines(explainer.explain(step)), _MOST_LINES + 1)]
        if len(lines) > _MOST_LINES:
            lines[-1] = Line(0, "", "", "", ["the command below prints the rest"])
        size -= len(encode({step: lines}))
        if size < 0:
            break
        found[step] = lines
    return found


def _chosen(starts: Integers, count: int) -> list[int]:
    early = min(len(starts), (count + 1) // 2)
    later = np.linspace(len(starts) - 1, early, min(count, len(starts)) - early).astype(np.int64)
    return [*starts[:early].tolist(), *starts[np.unique(later)].tolist()]


def _cut(line: Line) -> Line:
    left = len(line.details) - _MOST_DETAILS
    return line._replace(details=[*line.details[:_MOST_DETAILS], f"and {left:,} more"]) if left > 1 else line
