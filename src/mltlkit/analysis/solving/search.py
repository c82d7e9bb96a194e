"""Answers one question by the cheapest method that works. Every answer but Unknown is certain."""

from collections.abc import Iterable
from contextlib import suppress
from typing import NamedTuple

import numpy as np
import z3

from mltlkit.analysis.solving.abstraction import refutes
from mltlkit.analysis.solving.budget import Budget, GaveUp
from mltlkit.analysis.solving.formulas import normalised
from mltlkit.analysis.solving.guesses import guess
from mltlkit.analysis.solving.reals import propose
from mltlkit.analysis.solving.shortening import periodic, weakened
from mltlkit.analysis.solving.windows import Question, Window, WindowEncoder
from mltlkit.common.formula import Formula
from mltlkit.common.table import Table
from mltlkit.harness.semantics.oracle import Oracle

DEFAULT_TIMEOUT = 20.0
_LONG = 300  # steps, past which shorter stand-ins are tried first
_PERIOD = 12  # also serves for 2, 3, 4 and 6
_MAX_REPEATED_ROWS = 1_000_000
_MAX_EXACT_CELLS = 20_000  # past this, z3 needs gigabytes for the circuits of float arithmetic


class Witness(NamedTuple):
    """The oracle finds the goal true at `step` of `table`, which has a column for each of its signals."""

    table: Table
    step: int


class Impossible:
    """Proved for every step of every trace that has one row for each step and is not cut by `--finish`."""


class Unknown(NamedTuple):
    reason: str


Answer = Witness | Impossible | Unknown


class Search(NamedTuple):
    float_epsilon: float
    timeout: float = DEFAULT_TIMEOUT  # seconds for each question

    def find(self, goal: Formula) -> Answer:
        """A trace and a step at which `goal` is true."""
        question = self._question(goal)
        if witness := _glance(question):
            return witness
        try:
            return _decide(question)
        except GaveUp as reason:
            return Unknown(str(reason))

    def glance(self, goal: Formula) -> Witness | None:
        """The quick start of `find`. None proves nothing."""
        return _glance(self._question(goal))

    def _question(self, goal: Formula) -> Question:
        return Question(normalised(goal), self.float_epsilon, Budget(self.timeout))


def _glance(question: Question) -> Witness | None:
    return _proposed(question, question.coarse_windows(), 0.2) or _repeating(question)


def _repeating(question: Question) -> Witness | None:
    """For goals that keep the inputs changing all through a long interval."""
    if not _LONG < question.steps <= _MAX_REPEATED_ROWS:
        return None
    short = question.about(periodic(question.goal, _PERIOD))
    with suppress(GaveUp):
        if table := propose(short, Window(range(short.steps), period=_PERIOD), question.budget.share(0.2)):
            steps = np.arange(question.steps)
            rows = steps % min(_PERIOD, table.rows)
            columns = {name: column[rows] for name, column in table.columns.items()}
            return _confirmed(question, Table(columns, steps))
    return None


def _refuted(question: Question, share: float) -> bool:
    with suppress(GaveUp):
        budget = question.budget.share(share)
        return all(refutes(question, window, budget) for window in question.full_windows())
    return False


def _decide(question: Question) -> Answer:
    if witness := _confirmed(question, guess(question)):
        return witness
    if question.steps > _LONG:
        weaker = question.about(weakened(question.goal, _PERIOD))
        if weaker.steps <= question.steps // 2 and _refuted(weaker, 0.3):
            return Impossible()
    if _refuted(question, 0.6):
        return Impossible()
    windows = question.full_windows()
    if witness := _proposed(question, windows, 0.5):
        return witness
    for window in question.coarse_windows():
        with suppress(GaveUp):
            if len(window.starts) < question.steps:
                table = _solved_exactly(question, window, question.budget.share(0.25))
                if witness := _confirmed(question, table):
                    return witness
    for window in windows:
        if table := _solved_exactly(question, window, question.budget):
            return _confirmed(question, table) or Unknown("z3 cannot reason about float `pow` and `%`")
    return Impossible()


def _proposed(question: Question, windows: Iterable[Window], share: float) -> Witness | None:
    for window in windows:
        with suppress(GaveUp):
            if witness := _confirmed(question, propose(question, window, question.budget.share(share))):
                return witness
    return None


def _solved_exactly(question: Question, window: Window, budget: Budget) -> Table | None:
    if len(window.starts) * len(question.nodes) > _MAX_EXACT_CELLS:
        raise GaveUp(f"unrolling it over {question.steps:,} steps is too large")
    encoder = WindowEncoder(question, window)
    solver = z3.Solver()
    solver.add(encoder.claim())
    return encoder.table(solver.model()) if budget.satisfiable(solver) else None


def _confirmed(question: Question, table: Table | None) -> Witness | None:
    if table is None:
        return None
    step = Oracle(table, question.epsilon).truth(question.goal).true.first()
    return None if step is None else Witness(table, step)
