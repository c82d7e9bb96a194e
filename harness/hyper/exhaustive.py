"""Formulas of a space, on all traces. Runs inside a worker."""

import random
from functools import cache

from mltlkit.common.formula import Formula
from mltlkit.common.table import Table
from mltlkit.harness.hyper.cases import Case, Suspect
from mltlkit.harness.hyper.many_at_once import every_trace, first_departure
from mltlkit.harness.hyper.plan import Exhaustive
from mltlkit.harness.hyper.subjects import CASE_SECONDS, Compiled, compile_text, own_faults, subject_for
from mltlkit.harness.hyper.truth import AllTraces, numbered_trace
from mltlkit.harness.targets.choice import ToolChoice
from mltlkit.harness.targets.faults import Fault, Kind
from mltlkit.harness.targets.settings import Settings
from mltlkit.harness.targets.workers import Note, cpu_limit
from mltlkit.monitor_c.exhaust import exhaust

_SECONDS_PER_TRACE = 1e-4  # a hundred times what a healthy core takes
_GUESSES = 32


@cache
def _all_traces(search: Exhaustive) -> AllTraces:
    return AllTraces(search.space.atoms, search.steps, search.lead_in_cells)


def _trace(search: Exhaustive, number: int, rows: int) -> Table:
    return numbered_trace(search.space.atoms, number, rows, search.lead_in_cells)


def first_failure(
    note: Note, tools: ToolChoice, search: Exhaustive, indices: list[int]
) -> tuple[int, Suspect] | None:
    if tools.compiled:
        return _many_at_once(note, tools, search, indices)
    for index in indices:
        note(index)
        formula = search.space.formula(index)
        suspect = _in_process(search, formula) if tools.built_in else _by_files(tools, search, formula)
        if suspect:
            return index, suspect
    return None


def guess_traces(search: Exhaustive, formula: Formula, fault: Fault, *, finish: bool = True) -> Suspect:
    """For a fault that does not say on which trace it happened, such as a crash."""
    choose = random.Random(0).randrange
    guesses = []
    for guess in range(_GUESSES):
        rows = search.steps - guess // 2 % search.steps
        table = _trace(search, choose(search.traces), rows)
        guesses.append(Case((formula,), table, Settings(finish=finish, block_rows=rows if guess % 2 else 1)))
    return Suspect(str(fault), tuple(guesses))


def _in_process(search: Exhaustive, formula: Formula) -> Suspect | None:
    atoms = search.space.atoms
    truth = _all_traces(search).truth(formula)
    text = Case((formula,), numbered_trace(atoms, 0, 1)).text
    try:
        with (
            cpu_limit(CASE_SECONDS + search.traces * (1 + search.lead_in / 8) * _SECONDS_PER_TRACE),
            own_faults(),
        ):
            mismatch = exhaust(compile_text(text, Settings()), atoms, truth, search.lead_in_cells)
    except Fault as fault:
        return guess_traces(search, formula, fault)
    if mismatch is None:
        return None
    table = _trace(search, mismatch.trace, mismatch.rows)
    case = Case((formula,), table, Settings(block_rows=mismatch.block_rows))
    return Suspect(mismatch.cause, tuple(case.endings(can_finish=True)))


def _many_at_once(
    note: Note, tools: ToolChoice, search: Exhaustive, indices: list[int]
) -> tuple[int, Suspect] | None:
    subject, atoms = subject_for(tools), search.space.atoms
    assert isinstance(subject, Compiled)
    note(indices[0])
    formulas = tuple(search.space.formula(index) for index in indices)
    traces = every_trace(atoms, search.steps, search.lead_in_cells)
    try:
        reports = subject.replay(Case(formulas, numbered_trace(atoms, 0, 1)), traces)
    except Fault as fault:
        # It does not say which formula is to blame, so the halves are tried. If both pass, it stands.
        halves = indices[: len(indices) // 2], indices[len(indices) // 2 :]
        for half in halves if len(indices) > 1 else ():
            if found := _many_at_once(note, tools, search, half):
                return found
        suspect = guess_traces(search, formulas[0], fault)
        return indices[0], suspect._replace(unsupported=fault.kind is Kind.UNSUPPORTED)
    truths = [_all_traces(search).truth(formula) for formula in formulas]
    if (departure := first_departure(traces, reports, truths)) is None:
        return None
    table = _trace(search, departure.trace, departure.rows)
    # The fault may need the other formulas, with which this one shares its operands.
    cases = Case((formulas[departure.formula],), table), Case(formulas, table)
    endings = tuple(ending for case in cases for ending in case.endings(can_finish=True))
    return indices[departure.formula], Suspect("the verdicts are not those of the semantics", endings)


def _by_files(tools: ToolChoice, search: Exhaustive, formula: Formula) -> Suspect | None:
    """A program cannot be watched between rows, so each shorter trace is a run of its own."""
    subject, atoms = subject_for(tools), search.space.atoms
    for rows in range(1, search.steps + 1):
        for number in range(1 << rows * len(atoms)):
            for case in Case((formula,), _trace(search, number, rows)).endings(subject.can_finish):
                if fault := subject.judge(case):
                    return Suspect(str(fault), (case,))
    return None
