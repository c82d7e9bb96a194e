"""Finding traces until every goal is covered and every mutant killed, or shown to be beyond any trace."""

from collections import defaultdict
from collections.abc import Callable, Collection, Hashable, Iterable
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

import numpy as np

from mltlkit.analysis.gen.bad_traces import BadTrace, bad_traces, heading_of
from mltlkit.analysis.gen.goals import FLIPPED, Category, Goal, differing, goals
from mltlkit.analysis.gen.mutants import mutants
from mltlkit.analysis.solving.formulas import CLOCK, inputs_of
from mltlkit.analysis.solving.naming import obligations, title_of
from mltlkit.analysis.solving.search import Impossible, Search, Unknown, Witness
from mltlkit.common.errors import Diagnostic, Error
from mltlkit.common.formula import Signal, walk
from mltlkit.common.formula_tools import interned
from mltlkit.common.specification import Requirement, Specification
from mltlkit.common.table import Table
from mltlkit.compiler.graph.waits import require_bounded_waits
from mltlkit.harness.semantics.known_values import DTYPES
from mltlkit.harness.semantics.oracle import Oracle

# Each part of a requirement has goals and mutants as large as the whole, so work grows with the square.
MAX_PARTS = 500
MAX_REQUIREMENTS = 500
_MAX_REUSED = 8  # of the latest tests, which are tried on a goal before the solver is

Progress = Callable[[list[Any], str], Iterable[Any]]


class Test(NamedTuple):
    category: Category
    subject: str
    table: Table  # with a column for every used signal
    shows: list[str]


@dataclass
class Coverage:
    covered: int = 0
    impossible: list[str] = field(default_factory=list)
    unknown: list[str] = field(default_factory=list)


@dataclass
class MutantScore:
    killed: int = 0
    targeted: int = 0  # of the killed, those that got a test of their own
    equivalent: list[str] = field(default_factory=list)
    survived: list[str] = field(default_factory=list)
    unknown: list[str] = field(default_factory=list)


@dataclass
class Plan:
    coverage: dict[Category, Coverage]
    tests: list[Test] = field(default_factory=list)
    bad_traces: list[BadTrace] = field(default_factory=list)
    mutants: MutantScore = field(default_factory=MutantScore)


def plan_tests(
    specification: Specification,
    categories: Collection[Category],
    timeout: float,
    progress: Progress = lambda items, _: items,
) -> Plan:
    """`progress` gets each list of work and its name, and hands back its items."""
    require_bounded_waits(specification)  # as the suites that it writes would
    requirements = tuple(map(_interned, specification.requirements))
    if len(requirements) > MAX_REQUIREMENTS:
        raise Error(f"error: gen takes up to {MAX_REQUIREMENTS} requirements; split the file")
    _require_own_columns(specification)
    specification = replace(specification, requirements=requirements)
    planner = _Planner(
        specification, Search(specification.float_epsilon, timeout, specification.takes_spans), categories
    )
    for category in planner.plan.coverage:
        for goal in progress(list(goals(specification, category)), category.value):
            planner.cover(goal)
    for requirement in progress(obligations(specification), "mutants"):
        planner.hunt_mutants(requirement)
    return planner.plan


def _require_own_columns(specification: Specification) -> None:
    first: dict[str, Signal] = {}
    for signal in specification.used_signals():
        if (other := first.setdefault(heading_of(signal), signal)) is not signal:
            message = (
                f"gen chooses each input freely, but {signal.name} reads the same column as {other.name}"
            )
            raise Error(Diagnostic(message, signal.span).render())


def _interned(requirement: Requirement) -> Requirement:
    (formula,) = interned([requirement.formula])
    if len(list(walk([formula]))) > MAX_PARTS:
        message = f"gen takes requirements of up to {MAX_PARTS} distinct subformulas"
        raise Error(Diagnostic(message, requirement.span).render())
    return replace(requirement, formula=formula)


class _Planner:
    def __init__(
        self, specification: Specification, search: Search, categories: Collection[Category]
    ) -> None:
        self.plan = Plan({category: Coverage() for category in Category if category in categories})
        self._signals = specification.used_signals()
        self._search = search
        self._related: dict[tuple[Category, str], list[Test]] = defaultdict(list)
        if Category.ERROR in categories:
            self.plan.bad_traces = list(bad_traces(self._signals))
            self.plan.coverage[Category.ERROR].covered = len(self.plan.bad_traces)

    def cover(self, goal: Goal) -> None:
        coverage = self.plan.coverage[goal.category]
        for test in self._related[goal.category, goal.subject][-_MAX_REUSED:]:
            columns = {**test.table.columns, FLIPPED.signal: np.ones(test.table.rows, np.bool_)}
            step = self._oracle(Table(columns, test.table.ends)).truth(goal.formula).true.first()
            if step is not None:
                test.shows.append(f"{goal} (step {step})")
                coverage.covered += 1
                return
        answer = self._search.find(goal.formula)
        if isinstance(answer, Witness):
            self._add(goal.category, goal.subject, answer, str(goal))
            coverage.covered += 1
        elif isinstance(answer, Impossible):
            coverage.impossible.append(str(goal))
        else:
            coverage.unknown.append(f"{goal}: {answer.reason}")

    def hunt_mutants(self, requirement: Requirement) -> None:
        """A test kills a mutant if the mutant's verdicts on its trace differ from its oracle."""
        score, original, title = self.plan.mutants, requirement.formula, title_of(requirement)
        names = sorted(inputs_of(original) - {CLOCK})
        # The requirement's own tests are the likeliest to kill; most others look alike to it.
        tests = sorted(self.plan.tests, key=lambda test: test.subject != title)
        oracles = [
            self._oracle(table) for table in {_seen(test.table, names): test.table for test in tests}.values()
        ]
        expected = {oracle: oracle.runs(original) for oracle in oracles}
        for mutant in mutants(original):
            if any(oracle.runs(mutant.formula) != runs for oracle, runs in expected.items()):
                score.killed += 1
                continue
            answer = self._search.find(differing(original, mutant.formula))
            if isinstance(answer, Impossible):
                score.equivalent.append(f"{title}: {mutant}")
            elif isinstance(answer, Unknown):
                score.unknown.append(f"{title}: {mutant}: {answer.reason}")
            elif mutant.category in self.plan.coverage:
                test = self._add(mutant.category, title, answer, f"{title}: kills the mutant with {mutant}")
                oracle = self._oracle(test.table)
                expected[oracle] = oracle.runs(original)
                score.killed += 1
                score.targeted += 1
            else:
                score.survived.append(f"{title}: {mutant}")

    def _oracle(self, table: Table) -> Oracle:
        return Oracle(table, self._search.float_epsilon)

    def _add(self, category: Category, subject: str, witness: Witness, purpose: str) -> Test:
        given = witness.table
        columns = {
            signal.name: given.columns.get(signal.name, np.zeros(given.rows, DTYPES[signal.type]))
            for signal in self._signals
        }
        test = Test(category, subject, Table(columns, given.ends), [f"{purpose} (step {witness.step})"])
        self.plan.tests.append(test)
        self._related[category, subject].append(test)
        return test


def _seen(table: Table, names: list[str]) -> Hashable:
    return table.ends.tobytes(), *(table.columns[name].tobytes() for name in names)
