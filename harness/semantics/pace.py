"""How many steps of a formula are decided after each row of a given trace.

Asking the oracle about every prefix of the trace would take time in the square of the rows. But verdicts come
in order and never change, so after any row a formula's truth is its final truth, cut at its first undecided
step. Each operator's cut follows from those of its operands, for all rows at once.
"""

from collections.abc import Sequence
from functools import reduce
from typing import NamedTuple

import numpy as np

from mltlkit.common.formula import Formula, walk
from mltlkit.common.operators import Family, Op
from mltlkit.harness.semantics.known_steps import KnownSteps, StepArray
from mltlkit.harness.semantics.oracle import Oracle
from mltlkit.harness.semantics.rules import JOINS, NEGATED, Truth, apply_operator, decided


class _Operand(NamedTuple):
    truth: Truth[KnownSteps]  # after the last row
    cut: StepArray  # after each row, its first undecided step


class Pace:
    """`oracle` must leave its trace open."""

    def __init__(self, oracle: Oracle) -> None:
        self._oracle = oracle
        self._fed = oracle.table.ends + 1
        self._cuts: dict[Formula, StepArray] = {}

    def decided(self, formula: Formula) -> StepArray:
        for node in walk([formula]):
            if node not in self._cuts:
                # Nothing waits unless a future operator makes it.
                prompt = all(self._cuts[operand] is self._fed for operand in node.operands)
                waits = node.op.family is Family.FUTURE or not prompt
                self._cuts[node] = np.clip(self._cut(node), 0, self._fed) if waits else self._fed
        return self._cuts[formula]

    def _cut(self, node: Formula) -> StepArray:
        bodies, count = node.operands, 0
        if node.op.family is Family.COUNT:
            bodies, count = bodies[1:], int(self._oracle.column(bodies[0])[0])
        operands = [_Operand(self._oracle.truth(body), self._cuts[body]) for body in bodies]
        if node.op.family is Family.FOLD:
            return reduce(lambda left, right: _joined(JOINS[node.op], left, right), operands).cut
        if not node.op.temporal:
            return _stepwise(node.op, operands, count)
        if node.op in NEGATED:
            operands = [_Operand(~truth, cut) for truth, cut in operands]
        if len(operands) == 1:
            operands.insert(0, _Operand(decided(operands[0].truth.true.everywhere()), self._fed))
        width = min(node.upper - node.lower, self._oracle.table.steps)  # no wider one sees more
        if node.op.family is Family.FUTURE:
            return _first_open_start(operands[0], operands[1], node.lower, width) - node.lower
        return _first_open_end(operands[0], operands[1], width) + node.lower


def _joined(op: Op, left: _Operand, right: _Operand) -> _Operand:
    return _Operand(apply_operator(op, (left.truth, right.truth)), _stepwise(op, (left, right), 0))


def _stepwise(op: Op, operands: Sequence[_Operand], count: int) -> StepArray:
    """From each operand's cut on, only those with a later cut are known. The rules say what that decides."""
    cuts = np.stack([operand.cut for operand in operands])
    everywhere = operands[0].truth.true.everywhere()
    unknown = Truth(~everywhere, everywhere)
    first = np.full(cuts.shape[1], everywhere.length)
    for start in {operand.cut.tobytes(): operand.cut for operand in operands}.values():
        later = cuts > start
        waiting = np.ones(len(start), np.bool_)
        while waiting.any():
            known = later[:, waiting.argmax()]
            rows = (later == known[:, None]).all(axis=0)
            truths = [
                operand.truth if sure else unknown for operand, sure in zip(operands, known, strict=True)
            ]
            truth = apply_operator(op, truths, count=count, in_order=False)
            first[rows] = np.minimum(first[rows], _next(truth.possible & ~truth.true, start[rows]))
            waiting &= ~rows
    return first


def _first_open_start(p: _Operand, q: _Operand, lower: int, width: int) -> StepArray:
    """For `p U q`: the step on which the window of the first undecided verdict starts."""

    def start_that_reaches(goal: StepArray) -> StepArray:
        """The first from which a walk gets as far as `goal`, with no witness and no false p on the way."""
        ended = np.maximum(
            _end_before(q.truth.true, goal), _end_before(p.truth.false, np.minimum(p.cut, goal))
        )
        return np.maximum(ended, goal - width)

    # A walk waits for q, or else for p on its way to a witness that is known.
    first = start_that_reaches(q.cut)
    if width and (p.cut < q.cut).any():
        witness = _next(q.truth.true, _next(~q.truth.true, np.maximum(p.cut, lower)))
        first = np.minimum(first, start_that_reaches(np.minimum(witness, q.cut)))
    return first


def _first_open_end(p: _Operand, q: _Operand, width: int) -> StepArray:
    """For `p S q`: the step on which the window of the first undecided verdict ends."""
    known = np.minimum(p.cut, q.cut)
    after_witness = _end_before(q.truth.true, known)
    reach_end = np.where(after_witness > 0, after_witness + width, 0)
    broken = _next(p.truth.false, after_witness)
    covered_end = np.where(broken < p.cut, np.minimum(broken, reach_end), reach_end)
    # While q lags, the verdicts that its last witness covers are true.
    q_lags = np.maximum(q.cut, np.minimum(p.cut, covered_end))
    # While p lags, a step needs it if it is no witness, and an earlier witness may cover it.
    needs_p = np.where(covered_end > known, known, _next(q.truth.true, known))
    p_lags = np.minimum(_next(~q.truth.true, needs_p), q.cut) if width else q.cut
    return np.where(p.cut < q.cut, p_lags, q_lags)


def _next(steps: KnownSteps, starts: StepArray) -> StepArray:
    """The first of `steps` at or after each start, or the trace's length."""
    index = steps.edges.searchsorted(starts, "right")
    return np.where(index & 1, starts, np.append(steps.edges, steps.length)[index])


def _end_before(steps: KnownSteps, stops: StepArray) -> StepArray:
    """One past the last of `steps` before each stop, or 0."""
    index = steps.edges.searchsorted(stops - 1, "right")
    return np.where(index & 1, stops, np.append(0, steps.edges)[index])
