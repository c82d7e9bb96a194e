"""The explanations that the page carries: of the earliest violations, and of a spread of later ones."""

from collections.abc import Mapping
from itertools import islice
from typing import NamedTuple

import numpy as np

from mltlkit.analysis.explain.claims import Claim
from mltlkit.analysis.explain.steps import Integers, Steps
from mltlkit.analysis.explain.tree import Explainer
from mltlkit.common.formula import Formula, walk
from mltlkit.common.specification import Specification
from mltlkit.common.table import Table
from mltlkit.report.explain import Line, Outliner
from mltlkit.report.html.budget import encode
from mltlkit.report.html.marks import marks

_MOST_LINES = 80
_MOST_DETAILS = 12
_MOST_CAUSES = 16
_MOST_MARKS_OF_A_CAUSE = 8
# Explaining takes time for each node, whether or not the node ends up in the outline.
_BYTES_PER_NODE = 80


class Explanation(NamedTuple):
    lines: list[Line]
    causes: dict[str, list[int]]  # by the key of a plot, the marks of the steps on which it is cited


def explanations(
    specification: Specification,
    formula: Formula,
    plot_keys: Mapping[Formula, str],
    table: Table,
    starts: Integers,
    finish: bool,
    size: int,
) -> dict[int, Explanation]:
    """By step, for as many of `starts` as fit in `size` bytes."""
    nodes = sum(1 for _ in walk([formula]))
    steps = _chosen(starts, max(1, size // (_BYTES_PER_NODE * (nodes + 5))))
    explainer = Explainer(specification, formula, table, steps, finish=finish, certain=True)
    outliner = Outliner(specification)
    found = {}
    for step in steps:
        claim = explainer.explain(step)
        lines = [_cut(line) for line in islice(outliner.lines(claim), _MOST_LINES + 1)]
        if len(lines) > _MOST_LINES:
            lines[-1] = Line(0, "", "", "", ["the command below prints the rest"], [])
        explanation = Explanation(lines, _causes(claim, plot_keys))
        size -= len(encode({step: explanation._asdict()}))
        if size < 0:
            break
        found[step] = explanation
    return found


def _causes(root: Claim, plot_keys: Mapping[Formula, str]) -> dict[str, list[int]]:
    cited: dict[str, list[Steps]] = {}
    pending, seen = [root], set()
    while pending:
        claim = pending.pop()
        if claim not in seen:
            seen.add(claim)
            pending += reversed(claim.causes)
            readings = [(reading.node, reading.steps) for reading in claim.readings]
            for node, steps in [(claim.fact.node, claim.fact.steps), *readings]:
                if node in plot_keys:
                    cited.setdefault(plot_keys[node], []).append(steps)
    return {
        key: marks(Steps.union(steps), _MOST_MARKS_OF_A_CAUSE)
        for key, steps in islice(cited.items(), _MOST_CAUSES)
    }


def _chosen(starts: Integers, count: int) -> list[int]:
    early = min(len(starts), (count + 1) // 2)
    later = np.linspace(len(starts) - 1, early, min(count, len(starts)) - early).astype(np.int64)
    return [*starts[:early].tolist(), *starts[np.unique(later)].tolist()]


def _cut(line: Line) -> Line:
    left = len(line.details) - _MOST_DETAILS
    return line._replace(details=[*line.details[:_MOST_DETAILS], f"and {left:,} more"]) if left > 1 else line
