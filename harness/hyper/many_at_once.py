"""Many formulas on all traces, as one build and one replay of a compiled target. Runs inside a worker."""

from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from mltlkit.harness.hyper.circuits import Plane
from mltlkit.harness.targets.compiled import Reports, Traces


class Departure(NamedTuple):
    """A formula, by its place in the spec, and the shortest trace on which the target is wrong about it."""

    formula: int
    rows: int
    trace: int  # as `numbered_trace` takes it


@cache
def every_trace(atoms: tuple[str, ...], steps: int) -> Traces:
    """Of every length, shortest first. So the verdicts after each row of a trace are those of another."""
    cells, lengths = [], []
    for rows in range(1, steps + 1):
        numbers = np.arange(1 << rows * len(atoms))
        cells.append(
            (numbers[:, None] >> np.arange(rows * len(atoms)) & 1).astype(bool).reshape(-1, len(atoms))
        )
        lengths.append(np.full(len(numbers), rows))
    table = np.concatenate(cells)
    columns = {name: table[:, atom].copy() for atom, name in enumerate(atoms)}
    return Traces(columns, np.ones(len(table), np.int64), np.concatenate(lengths), finish=True)


def first_departure(traces: Traces, reports: Reports, truths: Sequence[Sequence[Plane]]) -> Departure | None:
    """`truths` has what `AllTraces.truth` gives for each formula."""
    if (reports["id"] >= len(truths)).any() or (reports["trace"] >= len(traces.rows)).any():
        return Departure(0, 1, 0)
    actual, garbled = _as_masks(traces, reports, len(truths))
    counts = np.bincount(traces.rows)[1:]
    everything = (1 << traces.rows) - 1
    for formula, truth in enumerate(truths):
        true, false, true_when_finished = np.concatenate(
            [_planes_as_masks(level, count) for level, count in zip(truth, counts, strict=True)], axis=1
        )
        expected = np.stack([true, false, true_when_finished, everything & ~true_when_finished])
        wrong = np.flatnonzero((actual[:, formula] != expected).any(axis=0) | garbled[formula])
        if len(wrong):
            rows = int(traces.rows[wrong[0]])
            return Departure(formula, rows, int(wrong[0] - counts[: rows - 1].sum()))
    return None


def _planes_as_masks(level: Plane, traces: int) -> NDArray[np.int64]:
    """For each group and trace, a bit for each step."""
    bits = np.unpackbits(level.astype("<u8").view(np.uint8), axis=2, count=traces, bitorder="little")
    masks: NDArray[np.int64] = (bits.astype(np.int64) << np.arange(level.shape[1])[:, None]).sum(axis=1)
    return masks


def _as_masks(traces: Traces, reports: Reports, formulas: int) -> tuple[NDArray[np.int64], NDArray[np.bool_]]:
    """The steps that are true and false before finishing, then after; and where reports are out of order."""
    cells = formulas * len(traces.rows)
    cell = reports["id"].astype(np.int64) * len(traces.rows) + reports["trace"]
    order = cell.argsort(kind="stable")
    cell, reports = cell[order], reports[order]
    rows = traces.rows[reports["trace"]]
    stop = np.minimum(reports["last_step"], rows.astype(np.uint64)).astype(np.int64) + 1
    start = np.where(np.diff(cell, prepend=-1) == 0, np.roll(stop, 1), 0)
    steps = (1 << stop) - (1 << start)
    value, early = reports["value"] != 0, reports["row"] < rows
    masks = [
        np.bincount(cell, steps * chosen, cells) for chosen in (value & early, ~value & early, value, ~value)
    ]
    garbled = np.bincount(cell, stop <= start, cells) > 0
    return np.array(masks, np.int64).reshape(len(masks), formulas, -1), garbled.reshape(formulas, -1)
