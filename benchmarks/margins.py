"""Margins beside rtamt's robustness, on the formulas to which both give one meaning."""

from collections.abc import Iterator
from functools import partial
from typing import Any

import click
import numpy as np

import mltlkit
from benchmarks.measuring import Figure, best_times, call

ROWS = 100_000
FLAT_ROWS = 1_000_000
BOUNDS = (10, 100_000)

# Ours and rtamt's. Its U and S ask for the left operand from the present step on, so they start at 0.
FORMULAS = {
    "comparisons": ("(x < 1.5 && !(y >= 2.0)) || x > y", "((x < 1.5) and (not (y >= 2.0))) or (x > y)"),
    "response": ("x > 1.0 -> F[2,20] y <= 0.5", "(x > 1.0) -> (eventually[2,20] (y <= 0.5))"),
    "nested future": ("G[0,100] F[0,10] x < y", "always[0,100] (eventually[0,10] (x < y))"),
    "nested past": (
        "H[0,100] (x > 0.0 -> O[3,10] y > 0.0)",
        "historically[0,100] ((x > 0.0) -> (once[3,10] (y > 0.0)))",
    ),
    "until": ("(x < 2.0) U[0,10] (y > 1.0)", "(x < 2.0) until[0,10] (y > 1.0)"),
    "since": ("(x < 2.0) S[0,10] (y > 1.0)", "(x < 2.0) since[0,10] (y > 1.0)"),
}


def noise(rows: int) -> dict[str, Any]:
    random = np.random.default_rng(1)
    return {name: random.normal(size=rows) for name in "xy"}


def compiled(formula: str) -> mltlkit.Spec:
    return mltlkit.compile(f"INPUT x, y: float; FTSPEC {formula};")


def our_margins(spec: mltlkit.Spec, columns: dict[str, Any]) -> Any:
    return spec.run(columns, finish=True).margins(0)


def rtamt_spec(formula: str) -> Any:
    import rtamt

    spec = rtamt.StlDiscreteTimeOfflineSpecification()
    for name in "xy":
        spec.declare_var(name, "float")
    spec.spec = formula
    spec.parse()
    return spec


def figures() -> Iterator[Figure]:
    columns = noise(ROWS)
    dataset = {"time": list(range(ROWS)), **{name: column.tolist() for name, column in columns.items()}}
    for name, (ours, theirs) in FORMULAS.items():
        rivals = {
            "ours": partial(our_margins, compiled(ours), columns),
            "rtamt": partial(rtamt_spec(theirs).evaluate, dataset),
        }
        if rivals["ours"]().tolist() != [value for _, value in rivals["rtamt"]()]:
            raise click.ClickException(f"{name}: the margins differ from rtamt's")
        times = best_times({rival: call(function) for rival, function in rivals.items()})
        detail = ", ".join(
            f"{rival} {1e9 * seconds / ROWS:,.0f} ns a row" for rival, seconds in times.items()
        )
        yield Figure(f"margins, {name}", times["rtamt"] / times["ours"], "× rtamt", detail, at_least=50)
    yield flatness()


def flatness() -> Figure:
    columns, template = noise(FLAT_ROWS), "G[0,{0}] ((x < 2.0) U[0,{0}] H[0,{0}] (y > x))"
    specs = {f"{bound:,}": compiled(template.format(bound)) for bound in BOUNDS}
    times = best_times({bound: call(partial(our_margins, spec, columns)) for bound, spec in specs.items()})
    narrow, wide = times.values()
    detail = ", ".join(
        f"{1e9 * seconds / FLAT_ROWS:.0f} ns a row at {bound}" for bound, seconds in times.items()
    )
    return Figure("margins, as bounds grow", wide / narrow, "× the time", detail, at_most=1.5)
