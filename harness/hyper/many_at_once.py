"""Many formulas on all traces, as one build and one replay of a compiled target. Runs inside a worker."""

from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from mltlkit.harness.hyper.circuits import Plane
from mltlkit.harness.hyper.lead_in import Cells
from mltlkit.harness.targets.compiled import Reports, Traces


class Departure(NamedTuple):
    """A formula, by its place in the spec, and the shortest trace on which the target is wrong about it."""

    formula: int
    rows: int  # after the lead-in
    trace: int  # as `numbered_trace` takes it


@cache
def every_trace(atoms: tuple[str, ...], steps: int, lead_in: Cells = ()) -> Traces:
    """Of every length, shortest first. So the verdicts after each row of a trace are those of another."""
    cells, lengths = [], []
    for rows in range(1, steps + 1):
        numbers = np.arange(1 << rows * len(atoms))
        own = (numbers[:, None] >> np.arange(rows * len(atoms)) & 1).astype(bool)
        shared = np.tile(np.array(lead_in, bool), (len(numbers), 1))
        cells.append(np.hstack([shared, own]).reshape(-1, len(atoms)))
        lengths.append(np.full(len(numbers), len(lead_in) // len(atoms) + rows))
    table = np.concatenate(cells)
    columns = {name: table[:, atom].copy() for atom, name in enumerate(atoms)}
    return Traces(columns, np.ones(len(table), np.int64), np.concatenate(lengths), finish=True)


def first_departure(traces: Traces, reports: Reports, truths: Sequence[Sequence[Plane]]) -> Departure | None:
    """`truths` has what `AllTraces.truth` gives for each formula."""
    if (reports["id"] >= len(truths)).any() or (reports["trace"] >= len(traces.rows)).any():
        return Departure(0, 1, 0)
    counts = np.bincount(traces.rows - traces.rows[0])  # of the traces of each length
    reports = reports[
        (reports["id"].astype(np.int64) * len(traces.rows) + reports["trace"]).argsort(kind="stable")
    ]
    starts = reports["id"].searchsorted(np.arange(len(truths) + 1))
    for formula, truth in enumerate(truths):
        expected = np.hstack([_end_to_end(level, count) for level, count in zip(truth, counts, strict=True)])
        wrong = _first_wrong_trace(traces, reports[starts[formula] : starts[formula + 1]], expected)
        if wrong is not None:
            level = int(traces.rows[wrong] - traces.rows[0])
            return Departure(formula, level + 1, wrong - int(counts[:level].sum()))
    return None


def _end_to_end(level: Plane, traces: int) -> NDArray[np.uint8]:
    """For each group, the steps of one trace after those of another."""
    bits = np.unpackbits(level.astype("<u8").view(np.uint8), axis=2, count=traces, bitorder="little")
    return bits.transpose(0, 2, 1).reshape(len(level), -1)


def _first_wrong_trace(traces: Traces, reports: Reports, expected: NDArray[np.uint8]) -> int | None:
    """From one formula's reports, in the order of the traces."""
    trace = reports["trace"].astype(np.int64)
    rows = traces.rows[trace]
    stop = np.minimum(reports["last_step"], rows.astype(np.uint64)).astype(np.int64) + 1
    lengths = stop - np.where(np.diff(trace, prepend=-1) == 0, np.roll(stop, 1), 0)
    garbled = np.bincount(trace, lengths, len(traces.rows)) != traces.rows
    garbled[trace[lengths <= 0]] = True
    if garbled.any():
        return int(garbled.argmax())
    value, before_finishing = (reports["value"] != 0).repeat(lengths), (reports["row"] < rows).repeat(lengths)
    wrong = (expected != [value & before_finishing, ~value & before_finishing, value]).any(axis=0)
    return int(traces.rows.cumsum().searchsorted(wrong.argmax(), "right")) if wrong.any() else None
