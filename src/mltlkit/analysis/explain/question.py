"""Which requirement and step to explain, given as much of them as the user named."""

from collections.abc import Sequence
from typing import NamedTuple

from mltlkit.analysis.explain.evidence import violated_steps
from mltlkit.analysis.explain.steps import Steps
from mltlkit.common.errors import Error
from mltlkit.common.specification import Requirement, Role, Specification
from mltlkit.common.suggestions import suggestion
from mltlkit.common.table import Table
from mltlkit.monitor_c.feeding import Outcome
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


def earliest_question(candidates: Sequence[Requirement], outcome: Outcome[list[Tally]]) -> Question | None:
    """A violation if there is one, else an undecided step. None if all steps hold."""
    tallies = [
        outcome.verdicts[each.id].with_certain(outcome.tails[each.id].false, 0)
        if each.role in (Role.PLAIN, Role.VALID)
        else outcome.verdicts[each.id]
        for each in candidates
    ]
    pairs = list(zip(candidates, tallies, strict=True))
    questions = [
        Question(each, tally.first_violation) for each, tally in pairs if tally.first_violation is not None
    ] or [Question(each, tally.reported) for each, tally in pairs if tally.undecided]
    return min(questions, key=lambda question: question.step, default=None)


def question_at(
    program: Program, candidates: Sequence[Requirement], table: Table, step: int, finish: bool
) -> Question:
    if len(candidates) == 1:
        return Question(candidates[0], step)
    outcome = run_runs(program, table, finish=finish, tails=True)

    def rank(requirement: Requirement) -> int:
        """False comes before undecided, and that before true."""
        runs = outcome.verdicts[requirement.id]
        if violated_steps(runs, outcome.tails[requirement.id]) & Steps.between(step, step):
            return 0
        return 1 if step >= runs.decided else 2

    return Question(min(candidates, key=rank), step)
