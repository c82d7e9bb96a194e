"""Whole traces and the compiler, beside R2U2's C monitor and its c2po.py."""

import sys
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

import numpy as np

import mltlkit
from benchmarks.measuring import SCRIPTS, Command, Figure, best_times, call, output_of, process
from benchmarks.workloads import CHECKED_ROWS, Verdicts, Workload, check_verdicts, expand, printed_runs
from mltlkit.compiler.frontend.reader import read_specification
from mltlkit.monitor_c.tables import read_table

STANDALONE, INSTALLED, ARRAYS = "standalone r2u2", "installed r2u2", "spec.run on arrays"
TARGETS = {
    "mixed": {STANDALONE: 100, INSTALLED: 50},
    "rocket": {STANDALONE: 30, INSTALLED: 20},
}


def compile_command(compiler: Command, spec: Path, workload: Workload, output: Path) -> Command:
    return [
        *compiler,
        "--spec",
        spec,
        "--trace",
        workload.trace,
        "--booleanizer",
        "--quiet",
        "--output",
        output,
    ]


def r2u2_compiler(checkout: Path) -> Command:
    return [sys.executable, checkout / "compiler/c2po.py"]


def monitors(workload: Workload, standalone: Path, checkout: Path | None) -> Iterator[Figure]:
    ours, theirs = workload.trace.with_suffix(".bin"), workload.trace.with_suffix(".r2u2.bin")
    output_of(compile_command([SCRIPTS / "c2po"], workload.spec, workload, ours))
    spec = mltlkit.load(ours)
    arrays = read_table(workload.trace, read_specification(workload.spec).used_signals()).columns

    def run_on_arrays() -> Verdicts:
        result = spec.run(arrays)
        return [result[label] for label in spec.labels]

    commands = {
        STANDALONE: [standalone, ours, workload.trace],
        INSTALLED: [SCRIPTS / "r2u2", ours, workload.trace],
    }
    printed = {
        way: expand(printed_runs(output_of(command)), len(spec.labels)) for way, command in commands.items()
    }
    check_verdicts(workload, printed | {ARRAYS: run_on_arrays()})

    trials = {way: process(command) for way, command in commands.items()} | {ARRAYS: call(run_on_arrays)}
    if checkout:
        output_of(compile_command(r2u2_compiler(checkout), workload.r2u2_spec, workload, theirs))
        command = [checkout / "monitors/c/build/r2u2", theirs]
        trials["R2U2"] = process([*command, workload.trace])
        yield _likeness(workload, [standalone, ours], command, len(spec.labels))
    times = best_times(trials)
    peer = times.pop("R2U2", None)
    for way, seconds in times.items():
        measure, rate = f"{way}, {workload.name}", workload.rows / seconds
        # R2U2 cannot take arrays, and a ratio to its reading of CSV would not compare like work.
        if peer is None or way == ARRAYS:
            yield Figure(measure, rate, "rows/s")
        else:
            detail = f"{rate:,.0f} rows/s against R2U2's {workload.rows / peer:,.0f}"
            yield Figure(measure, peer / seconds, "times", detail, TARGETS[workload.name].get(way))


def _likeness(workload: Workload, ours: Command, theirs: Command, requirements: int) -> Figure:
    """On the first rows: how much more R2U2 prints, and on how many requirements it says something else."""
    start = workload.trace.with_suffix(".start.csv")
    with workload.trace.open() as whole:
        start.write_text("".join(islice(whole, 1 + CHECKED_ROWS)))
    log, their_log = output_of([*ours, start]), output_of([*theirs, start])
    verdicts, their_verdicts = (expand(printed_runs(each), requirements) for each in (log, their_log))
    differing = 0
    for own, other in zip(verdicts, their_verdicts, strict=True):
        shared = min(len(own), len(other))
        differing += not np.array_equal(own[:shared], other[:shared])
    detail = f"its verdicts differ on {differing} of {len(verdicts)} requirements"
    return Figure(
        f"R2U2's output, {workload.name}",
        their_log.count("\n") / log.count("\n"),
        "lines for each of ours",
        detail,
    )


def compilers(workload: Workload, checkout: Path | None) -> Iterator[Figure]:
    output, measure = workload.trace.with_suffix(".timed.bin"), f"c2po, {workload.name}"
    trials = {"ours": process(compile_command([SCRIPTS / "c2po"], workload.spec, workload, output))}
    if checkout is None:
        yield Figure(measure, best_times(trials)["ours"], "s")
        return
    trials["R2U2"] = process(compile_command(r2u2_compiler(checkout), workload.r2u2_spec, workload, output))
    ours, theirs = best_times(trials).values()
    yield Figure(measure, theirs / ours, "times", f"{ours:.3f} s against R2U2's {theirs:.3f}", 4)
