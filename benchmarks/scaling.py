"""How time and memory grow with bounds, rows, requirements and the span of a row."""

import re
import subprocess
from collections.abc import Iterator, Mapping
from functools import partial
from pathlib import Path
from typing import Any

import click

import mltlkit
from benchmarks.measuring import Figure, Trial, best_times, call, output_of, process
from benchmarks.workloads import MIXED_ROWS, Workload, flipping_columns

# Every temporal operator, a delay line, and siblings that wait; with every bound some verdicts keep changing.
SHAPES = (
    "a0 && F[0,{u}] a3",
    "a1 xor G[{l},{u}] a2",
    "(a1 || a2) U[0,{u}] a3",
    "a1 R[{l},{u}] a2",
    "a0 -> O[{l},{u}] a3",
    "a2 || H[0,{u}] a1",
    "a2 S[{l},{u}] a0",
    "a1 T[0,{u}] a3",
)
BOUNDS = (10, 100, 1_000, 10_000, 100_000)
STREAMED_ROWS = (2_000_000, 100_000_000)


def _spec(bounds: list[int]) -> mltlkit.Spec:
    shapes = (SHAPES[index % len(SHAPES)].format(l=bound // 2, u=bound) for index, bound in enumerate(bounds))
    return mltlkit.compile("INPUT a0, a1, a2, a3: bool; FTSPEC " + ";".join(shapes) + ";")


def _run(spec: mltlkit.Spec, columns: Mapping[str, Any]) -> Trial:
    return call(partial(spec.run, columns))


def _spread(measure: str, costs: dict[str, float], unit: str) -> Figure:
    detail = ", ".join(f"{size}: {cost * 1e9:.2f}" for size, cost in costs.items())
    return Figure(
        measure,
        max(costs.values()) / min(costs.values()),
        "slowest/fastest",
        f"{unit} at {detail}",
        None,
        1.5,
    )


def time_figures() -> Iterator[Figure]:
    columns = flipping_columns(MIXED_ROWS)
    times = best_times({f"{bound:,}": _run(_spec([bound] * len(SHAPES)), columns) for bound in BOUNDS})
    yield _spread("time a row, by bound", {size: time / MIXED_ROWS for size, time in times.items()}, "ns")

    spec, lengths = _spec([100] * len(SHAPES)), (2_000_000, 20_000_000)
    times = best_times({str(rows): _run(spec, flipping_columns(rows)) for rows in lengths})
    yield _spread("time a row, by rows", {f"{rows:,}": times[str(rows)] / rows for rows in lengths}, "ns")

    counts, rows = (100, 1_000), 500_000
    columns = flipping_columns(rows)
    times = best_times({str(count): _run(_spec(list(range(64, 64 + count))), columns) for count in counts})
    costs = {f"{count:,}": times[str(count)] / count / rows for count in counts}
    yield _spread("time a row and requirement, by requirements", costs, "ns")


def span_figure(standalone: Path, mixed: Workload) -> Figure:
    bytecode, trace = mixed.trace.with_suffix(".span.bin"), mixed.trace.with_suffix(".span.csv")
    bytecode.write_bytes(mltlkit.load(mixed.spec).bytecode)
    trace.write_text("a0,a1,a2,a3\n0,0,1,0\n@1000000000 1,1,1,1\n")
    command = [standalone, bytecode, trace]
    if "15:1000000000,T" not in output_of(command):
        raise click.ClickException("the span's last verdict is missing")
    return Figure(
        "a row of a billion steps", best_times({"": process(command)})[""] * 1000, "ms", "whole process"
    )


def memory_figures(standalone: Path, mixed: Workload) -> Iterator[Figure]:
    bytecode = mixed.trace.with_suffix(".stream.bin")
    bytecode.write_bytes(mltlkit.load(mixed.spec).bytecode)
    header, _, body = mixed.trace.read_bytes().partition(b"\n")
    peaks = []
    for rows in STREAMED_ROWS:
        with subprocess.Popen(
            [standalone, bytecode], stdin=subprocess.PIPE, stdout=subprocess.DEVNULL
        ) as child:
            assert child.stdin
            child.stdin.writelines([header, b"\n", *[body] * (rows // mixed.rows)])
            # The usage that wait4 reports would include the Python process that it was forked from.
            peaks.append(int(re.findall(r"VmHWM:\s*(\d+)", Path(f"/proc/{child.pid}/status").read_text())[0]))
        if child.returncode:
            raise click.ClickException("r2u2 failed on standard input")
    detail = ", ".join(
        f"{peak:,} KiB at {rows:,} rows" for peak, rows in zip(peaks, STREAMED_ROWS, strict=True)
    )
    yield Figure("peak memory on standard input", peaks[1] / peaks[0], "longest/shortest", detail, None, 1.2)
