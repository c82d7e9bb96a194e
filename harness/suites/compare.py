"""Comparing two logs step by step, in time that follows their runs and not their steps."""

from bisect import bisect_left
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from mltlkit.common.formula import Formula, walk
from mltlkit.common.operators import Family
from mltlkit.common.specification import Requirement
from mltlkit.common.verdicts import Run
from mltlkit.harness.targets.faults import Kind
from mltlkit.harness.targets.logs import Log

_LETTERS = {True: "T", False: "F", None: "none"}


class Difference(NamedTuple):
    """The steps `first` to `last` of one id, on which two logs disagree. None stands for no verdict."""

    id: int
    first: int
    last: int
    expected: bool | None
    actual: bool | None

    @property
    def kind(self) -> Kind:
        return Kind.MISSING if self.actual is None else Kind.EXTRA if self.expected is None else Kind.WRONG

    def __str__(self) -> str:
        steps = f"step {self.first}" if self.first == self.last else f"steps {self.first} to {self.last}"
        return f"{steps}: expected {_LETTERS[self.expected]}, actual {_LETTERS[self.actual]}"


def differences(expected: Log, actual: Log) -> Iterator[Difference]:
    """By id, then by step."""
    for number in sorted(expected.keys() | actual.keys()):
        wanted, got = expected.get(number, []), actual.get(number, [])
        if wanted == got:
            continue
        first = 0
        for last in sorted({run.time for run in (*wanted, *got)}):
            values = value_at(wanted, last), value_at(got, last)
            if values[0] != values[1]:
                yield Difference(number, first, last, *values)
            first = last + 1


def value_at(runs: Sequence[Run], step: int) -> bool | None:
    index = _covering(runs, step)
    return runs[index].value if index < len(runs) else None


def past_time_ids(requirements: Sequence[Requirement]) -> set[int]:
    """The requirements that look back and never ahead."""
    families: dict[Formula, set[Family]] = {}
    for node in walk(requirement.formula for requirement in requirements):
        own = {node.op.family} if node.op.temporal else set()
        families[node] = own.union(*(families[operand] for operand in node.operands))
    return {requirement.id for requirement in requirements if families[requirement.formula] == {Family.PAST}}


def cut_at_end(log: Log, ids: Iterable[int], steps: int) -> Log:
    """Drops the verdicts of `ids` for steps that a trace of `steps` steps does not have."""
    cut = dict(log)
    for number in log.keys() & ids:
        runs = log[number][: _covering(log[number], steps - 1) + 1]
        cut[number] = [*runs[:-1], runs[-1]._replace(time=min(runs[-1].time, steps - 1))]
        if steps == 0:
            del cut[number]
    return cut


def _covering(runs: Sequence[Run], step: int) -> int:
    return bisect_left(runs, step, key=lambda run: run.time)
