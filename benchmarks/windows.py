"""Moving windows from 10 to 100,000 steps long, beside pandas' `rolling` on the same columns."""

from collections.abc import Iterator
from functools import partial
from typing import Any

import click
import numpy as np

import mltlkit
from benchmarks.measuring import Figure, Trial, best_times, call

ROWS = 2_000_000
LENGTHS = (10, 100, 1_000, 10_000, 100_000)
# Our function, its input, pandas' method, and a threshold that a window of n steps often crosses.
_WINDOWS = (
    ("moving_avg", "x", "mean", lambda n: 0.5),
    ("moving_sum", "x", "sum", lambda n: n / 2),
    ("moving_min", "x", "min", lambda n: 1 / n),
    ("moving_max", "x", "max", lambda n: 1 - 1 / n),
    ("moving_count", "p", "sum", lambda n: n // 2),
)


def _ours(spec: mltlkit.Spec, columns: dict[str, Any]) -> Any:
    return spec.run(columns)[0]


def _with_pandas(series: Any, method: str, length: int, threshold: float) -> Any:
    return (getattr(series.rolling(length, min_periods=1), method)() < threshold).to_numpy()


def figures() -> Iterator[Figure]:
    import pandas as pd

    random = np.random.default_rng(3)
    columns = {"x": random.random(ROWS), "p": random.random(ROWS) < 0.5}
    for function, name, method, threshold in _WINDOWS:
        trials: dict[str, Trial] = {}
        for length in LENGTHS:
            text = f"INPUT x: float; p: bool; PTSPEC {function}({name}, {length}) < {threshold(length)!r};"
            ours = partial(_ours, mltlkit.compile(text), {name: columns[name]})
            theirs = partial(_with_pandas, pd.Series(columns[name]), method, length, threshold(length))
            if not np.array_equal(ours(), theirs()):
                raise click.ClickException(f"our {function} over {length} steps differs from pandas'")
            trials |= {f"ours {length}": call(ours), f"pandas {length}": call(theirs)}
        times = best_times(trials)
        own = [times[f"ours {length}"] / ROWS * 1e9 for length in LENGTHS]
        leads = [times[f"pandas {length}"] / times[f"ours {length}"] for length in LENGTHS]
        detail = f"{min(own):.1f} to {max(own):.1f} ns a row"
        yield Figure(
            f"{function}, slowest length by fastest",
            max(own) / min(own),
            "slowest/fastest",
            detail,
            at_most=1.5,
        )
        yield Figure(
            f"{function}, beside pandas", min(leads), "times", f"at best {max(leads):.1f}", at_least=1
        )
