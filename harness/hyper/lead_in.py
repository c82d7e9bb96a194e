"""The rows that come before every trace of an exhaustive search."""

import random

Cells = tuple[bool, ...]
"""Of some rows, one row after another, each with a cell for every atom."""

_STRETCH_ROWS = 8  # for which each atom stays noisy or calm


def seeded_rows(rows: int, atoms: int, seed: int) -> Cells:
    """Noise and calm stretches, since a monitor stores the one as bits and the other as a count.

    Only `random()` is used, whose sequence Python keeps from release to release, as a checkpoint needs.
    """
    draw = random.Random(f"lead-in {seed}").random
    cells = [draw() < 0.5 for _ in range(atoms)]
    for row in range(rows):
        if row % _STRETCH_ROWS == 0:
            changes = [0.5 if draw() < 0.7 else 0.1 for _ in range(atoms)]
        cells += [cell != (draw() < change) for cell, change in zip(cells[-atoms:], changes, strict=True)]
    return tuple(cells[atoms:])
