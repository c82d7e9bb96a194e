"""Past formulas, a row at a time from C, beside LoomRV and reelay's C++."""

import re
from collections.abc import Iterator, Mapping
from pathlib import Path
from statistics import geometric_mean
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

import mltlkit
from benchmarks.measuring import ROOT, Figure
from benchmarks.reelay_syntax import from_reelay, to_reelay
from benchmarks.rivals import Rival, as_bytes, build_driver, race
from benchmarks.workloads import FLIP_CHANCES, flipping_columns
from mltlkit.common.files import write_tree
from mltlkit.common.printer import formula_text
from mltlkit.common.source import Source
from mltlkit.compiler.backends.static_c.project import static_project
from mltlkit.compiler.frontend.reader import parse_specification, read_specification

INPUTS = "pqrs"
MIXED_ROWS = 200_000


class Work(NamedTuple):
    name: str
    text: str  # our spec
    patterns: list[str]  # the peers'
    columns: dict[str, NDArray[np.bool_]]


def _spec_text(formulas: list[str]) -> str:
    return f"INPUT {', '.join(INPUTS)}: bool; PTSPEC {'; '.join(formulas)};"


def past_half_of_mixed(data: Path) -> Work:
    requirements = read_specification(data / "workloads/mixed.c2po").requirements
    formulas = [requirement.formula for requirement in requirements[len(requirements) // 2 :]]
    names = dict(zip(FLIP_CHANCES, INPUTS, strict=True))
    texts = [re.sub(r"a\d", lambda atom: names[atom[0]], formula_text(formula)) for formula in formulas]
    columns = {names[name]: column for name, column in flipping_columns(MIXED_ROWS).items()}
    patterns = [to_reelay(formula, names) for formula in formulas]
    return Work("the past half of mixed", _spec_text(texts), patterns, columns)


def timescales(folder: Path) -> Iterator[Work]:
    """What `timescales --format csv` wrote there."""
    for path in sorted(folder.glob("*.yaml")):
        pattern = re.findall(r'pattern *: "(.*)"', path.read_text())[0]
        header, *lines = path.with_suffix(".csv").read_text().split()
        cells = dict(zip(header.split(","), np.array([line.split(",") for line in lines]).T, strict=True))
        columns = {
            name: cells[name] == "True" if name in cells else np.zeros(len(lines), bool) for name in INPUTS
        }
        yield Work(path.stem, _spec_text([from_reelay(pattern)]), [pattern], columns)


def _static_monitor(work: Work, folder: Path) -> Path:
    project = folder / "static"
    write_tree(project, static_project(parse_specification(Source(work.name, work.text)), "spec").generated)
    return build_driver(
        "static_step.c", [f"-I{project}", project / "spec_monitor.c"], project / "static_step"
    )


def _seconds_a_row(work: Work, stepper: Path, peers: Mapping[str, Path], folder: Path) -> dict[str, float]:
    spec = mltlkit.compile(work.text)
    rivals = {"mltl_step": Rival(stepper, spec.bytecode), "static": Rival(_static_monitor(work, folder), b"")}
    rivals |= {name: Rival(program, "\n".join(work.patterns).encode()) for name, program in peers.items()}
    return race(rivals, as_bytes(work.columns.values()), as_bytes(spec.run(work.columns).values()), folder)


def _figures(name: str, times: dict[str, float], peers: Mapping[str, Path]) -> Iterator[Figure]:
    theirs = ", ".join(f"{peer} {times[peer] * 1e9:.1f}" for peer in peers)
    for way in (way for way in times if way not in peers):
        measure, ours = f"{way}, {name}", times[way]
        if peers:
            best = min(times[peer] for peer in peers)
            yield Figure(measure, best / ours, "times", f"ns a row: {ours * 1e9:.1f} against {theirs}")
        else:
            yield Figure(measure, ours * 1e9, "ns a row")


def figures(data: Path, folder: Path, peers: Mapping[str, Path], patterns: Path | None) -> Iterator[Figure]:
    core = [
        "-DMLTL_MAX_BLOCK_ROWS=1",
        f"-I{ROOT}/monitor_c/include",
        *map(str, ROOT.glob("monitor_c/core/*.c")),
    ]
    stepper = build_driver("mltl_step.c", core, folder / "mltl_step")
    mixed = past_half_of_mixed(data)
    yield from _figures(mixed.name, _seconds_a_row(mixed, stepper, peers, folder), peers)
    by_measure: dict[str, list[float]] = {}
    for work in timescales(patterns) if patterns else ():
        for figure in _figures(work.name, _seconds_a_row(work, stepper, peers, folder), peers):
            by_measure.setdefault(figure.measure.replace(work.name, "Timescales"), []).append(figure.value)
            yield figure._replace(charted=False)
    for measure, values in by_measure.items():
        detail = f"geometric mean of {len(values)}, from {min(values):.2f} to {max(values):.2f}"
        yield Figure(measure, geometric_mean(values), "times" if peers else "ns a row", detail)
