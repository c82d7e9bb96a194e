"""Makes a failing case as small as single edits can."""

import time
from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import islice

import numpy as np
from numpy.typing import NDArray

from mltlkit.common.formula import Formula, signal, walk
from mltlkit.common.formula_tools import rebuilt, replacing
from mltlkit.common.limits import UNBOUNDED
from mltlkit.common.operators import Family, Op, Type
from mltlkit.common.table import Table
from mltlkit.harness.hyper.cases import Case
from mltlkit.harness.targets.faults import Fault, Kind
from mltlkit.harness.targets.settings import Settings

_PATIENCE_SECONDS = 30
_MOST_PLACES = 32  # in a long trace, at which one kind of edit is tried


def minimise(case: Case, fault: Fault, judge: Callable[[Case], Fault | None]) -> tuple[Case, Fault]:
    """Ends when no edit keeps the failure, or when time is up, which takes a hang or a slow outside tool."""
    deadline = time.monotonic() + _PATIENCE_SECONDS
    refused = fault.kind is Kind.REFUSED
    shrunk = True
    while shrunk:
        shrunk = False
        for edits in _EDITS:
            # After a success the edits are listed afresh, but those that just failed are not tried again.
            tried = 0
            while time.monotonic() < deadline and (edited := _nth(edits(case), tried)):
                found = judge(edited)
                # An edit that a tool will not even take is not the same failure.
                if found and (refused or found.kind is not Kind.REFUSED):
                    case, fault, shrunk = edited, found, True
                else:
                    tried += 1
    return case, fault


def _nth(cases: Iterator[Case], index: int) -> Case | None:
    return next(islice(cases, index, None), None)


def _fewer_formulas(case: Case) -> Iterator[Case]:
    if len(case.formulas) > 1:
        for index in range(len(case.formulas)):
            yield case._replace(formulas=case.formulas[:index] + case.formulas[index + 1 :])


def _simpler_formulas(case: Case) -> Iterator[Case]:
    atoms = [signal(name) for name, column in case.table.columns.items() if column.dtype == bool]
    for node in reversed(list(walk(case.formulas))):
        for simpler in _simpler_nodes(node, atoms):
            yield case._replace(formulas=rebuilt(case.formulas, replacing(node, simpler)))


def _simpler_nodes(node: Formula, atoms: list[Formula]) -> Iterator[Formula]:
    yield from (operand for operand in node.operands if operand.type is node.type)
    if node.operands and node.type is Type.BOOL:
        yield from atoms
    first_body = int(node.op.family is Family.COUNT)
    if node.op.arity is None and len(node.operands) > first_body + 1:
        for index in range(first_body, len(node.operands)):
            yield replace(node, operands=node.operands[:index] + node.operands[index + 1 :])
    if node.upper == UNBOUNDED:
        yield from (replace(node, lower=node.lower - cut) for cut in _halvings(node.lower))
        yield from (replace(node, upper=node.lower + width) for width in (0, 1, 64))
        return
    for cut in _halvings(node.lower):
        yield replace(node, lower=node.lower - cut, upper=node.upper - cut)
    for cut in _halvings(node.upper - node.lower - (node.op.family is Family.MOVING)):
        yield replace(node, upper=node.upper - cut)


def _fewer_rows(case: Case) -> Iterator[Case]:
    rows, lengths = case.table.rows, _row_lengths(case.table)
    for size in _halvings(rows - 1):
        for stop in range(rows, size - 1, -size)[:_MOST_PLACES]:
            kept = np.r_[: stop - size, stop:rows]
            columns = {name: column[kept] for name, column in case.table.columns.items()}
            yield case._replace(table=Table(columns, lengths[kept].cumsum() - 1))
        if size < rows / _MOST_PLACES:
            return


def _shorter_rows(case: Case) -> Iterator[Case]:
    lengths = _row_lengths(case.table)
    for row in np.flatnonzero(lengths > 1):
        for cut in _halvings(int(lengths[row]) - 1):
            ends = case.table.ends - cut * (np.arange(len(lengths)) >= row)
            yield case._replace(table=Table(case.table.columns, ends))


def _fewer_columns(case: Case) -> Iterator[Case]:
    used = {node.signal for node in walk(case.formulas) if node.op is Op.SIGNAL}
    kept = [name for name in case.table.columns if name in used] or list(case.table.columns)[:1]
    if len(kept) < len(case.table.columns):
        yield case._replace(table=Table({name: case.table.columns[name] for name in kept}, case.table.ends))


def _plainer_cells(case: Case) -> Iterator[Case]:
    for name, column in case.table.columns.items():
        rows = np.flatnonzero(column)
        for zeroed in [rows, *rows[:_MOST_PLACES]] if len(rows) else []:
            plainer = column.copy()
            plainer[zeroed] = 0
            yield case._replace(table=Table({**case.table.columns, name: plainer}, case.table.ends))


def _plainer_settings(case: Case) -> Iterator[Case]:
    for field, default in Settings._field_defaults.items():
        if getattr(case.settings, field) != default:
            yield case.with_settings(**{field: default})


def _row_lengths(table: Table) -> NDArray[np.int64]:
    return np.diff(table.ends, prepend=-1)


def _halvings(amount: int) -> list[int]:
    return [amount >> shift for shift in range(amount.bit_length())]


_EDITS = (
    _fewer_formulas,
    _simpler_formulas,
    _fewer_rows,
    _shorter_rows,
    _plainer_settings,
    _fewer_columns,
    _plainer_cells,
)
