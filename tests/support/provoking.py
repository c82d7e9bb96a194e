"""Traces that make a single step as costly as they can."""

from itertools import product

import numpy as np

from mltlkit.common.table import Table

# What a bool does on each step of a wait.
HABITS = (
    lambda step: False,
    lambda step: True,
    lambda step: step % 2 == 0,
    lambda step: step == 0,
    lambda step: step != 0,
)


def burst_trace(rng, names, window, episodes):
    """In each episode, every bool keeps a habit for about as long as a window lasts. Then some of them turn
    on one row, which is what releases a backlog. It takes all the combinations, or a sample of them."""
    combinations = list(product(product(HABITS, (False, True)), repeat=len(names)))
    columns = {name: [] for name in names}
    for combination in rng.sample(combinations, min(episodes, len(combinations))):
        length = window + rng.choice([0, 0, 1, 12])
        for column, (habit, turns) in zip(columns.values(), combination, strict=True):
            column += [*map(habit, range(length)), habit(length - 1) ^ turns]
    return as_table(columns)


def restless_trace(rng, names, window, episodes):
    """In each episode every bool has its own lengths of true and false runs, from a step to over a window."""
    lengths = [1, 1, 2, window // 6 + 1, window // 2 + 1, window, window + 2]
    columns = {name: [] for name in names}
    for _ in range(episodes):
        for column in columns.values():
            means, end = rng.choices(lengths, k=2), len(column) + 4 * window
            while len(column) < end:
                value = not column[-1] if column else False
                column += [value] * min(rng.randint(1, 2 * means[value] - 1), end - len(column))
    return as_table(columns)


def as_table(columns):
    arrays = {name: np.array(column) for name, column in columns.items()}
    return Table(arrays, np.arange(len(next(iter(arrays.values())))))
