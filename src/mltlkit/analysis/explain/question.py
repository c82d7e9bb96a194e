"""Which requirement and step to explain, given as much of them as the user named."""

from collections.abc import Sequence
from typing import NamedTuple

from mltlkit.common.errors import Error
from mltlkit.common.specification import Requirement, Role, Specification
from mltlkit.common.suggestions import suggestion
from mltlkit.common.table import Table
from mltlkit.monitor_c.program import Program
from mltlkit.monitor_c.runs import run_runs
from mltlkit.monitor_c.tallies import Tally


class Question(NamedTuple):
    requirement: Requirement
    step: int


def find_requirement(specification: Specification, wanted: str, origin: str) -> Requirement:
    """By label or id. A contract's label gives the id that is false where the contract is invalid."""
    known = {each.label: each for each in specification.requirements}
    known |= {each.name: each for each in specification.requirements if each.role is Role.VALID}
    ids = {str(each.id): each for each in specification.requirements}
    if found := known.get(wanted) or ids.get(wanted):
        return found
    raise Error(f"{origin}: error: no requirement has the label or id {wanted!r}{suggestion(wanted, known)}")


def earliest_question(candidates: Sequence[Requirement], tallies: Sequence[Tally]) -> Question | None:
    """A violation if there is one, else an undecided step. None if all steps hold."""
    violations = [(tallies[each.id].first_violation, each) for each in candidates]
    questions = [Question(each, first) for first, each in violations if first is not None] or [
        Question(each, _decided(tallies[each.id])) for each in candidates if tallies[each.id].undecided
    ]
    return min(questions, key=lambda question: question.step, default=None)


def _decided(tally: Tally) -> int:
    return tally.true + tally.false


def question_at(
    program: Program, candidates: Sequence[Requirement], table: Table, step: int, finish: bool
) -> Question:
    if len(candidates) == 1:
        return Question(candidates[0], step)
    runs = run_runs(program, table, finish=finish).verdicts

    def rank(requirement: Requirement) -> int:
        """False comes before undecided, and that before true."""
        own = runs[requirement.id]
        return 1 if step >= own.decided else 2 * int(own.values[own.ends.searchsorted(step)])

    return Question(min(candidates, key=rank), step)
