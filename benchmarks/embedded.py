"""The rocket on a Cortex-M4 at -Os, output off: instructions, RAM and code."""

from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np

from benchmarks.against_r2u2 import compile_command, r2u2_compiler
from benchmarks.measuring import Command, Figure, output_of
from benchmarks.workloads import Workload
from mltlkit.common.files import write_tree
from mltlkit.common.opcodes import c_sources
from mltlkit.common.operators import Type
from mltlkit.compiler.backends.bytecode.project import firmware_project
from mltlkit.compiler.backends.project import Project
from mltlkit.compiler.backends.static_c.project import static_project
from mltlkit.compiler.frontend.reader import read_specification
from mltlkit.compiler.options import Options
from mltlkit.compiler.pipeline import build_bytecode
from mltlkit.harness.targets.boards import BOARDS, BoardMonitor, build_image, run_image
from mltlkit.harness.targets.static import StaticTarget
from mltlkit.monitor_c.program import Program
from mltlkit.monitor_c.tables import read_table

BOARD = "cortex-m4"
COMPILER = [BOARDS[BOARD].compiler, *BOARDS[BOARD].processor.split(), "-Os"]


class Costs(NamedTuple):
    mean: float
    worst: int
    ram: int
    code: int


def _sizes(arguments: Command, target: Path) -> tuple[int, int]:
    """The flash and the RAM of what the compiler makes of `arguments`."""
    output_of([*COMPILER, *arguments, "-o", target])
    text, data, bss = map(
        int, output_of([COMPILER[0].replace("gcc", "size"), target]).splitlines()[1].split()[:3]
    )
    return text + data, data + bss


def _linked_bytes(inputs: Command, entries: list[str], folder: Path) -> int:
    """All that the entry points reach, the compiler's and the C library's helpers included."""
    flags = [
        "--specs=nano.specs",
        "--specs=nosys.specs",
        "-nostartfiles",
        f"-Wl,--gc-sections,-e,{entries[0]}",
    ]
    return _sizes([*flags, *(f"-Wl,-u,{entry}" for entry in entries), *inputs, "-lm"], folder / "linked.elf")[
        0
    ]


def _exported_sizes(project: Project, folder: Path) -> tuple[int, int]:
    """The flash that starting, stepping and finishing link in, and the RAM of a monitor and its inputs."""
    write_tree(folder, project.generated | project.starters)
    output_of(["make", "-C", folder, "libmonitor.a", f"CC={COMPILER[0]}", f"CFLAGS={' '.join(COMPILER[1:])}"])
    code = _linked_bytes([folder / "libmonitor.a"], ["rocket_start", "rocket_step", "rocket_finish"], folder)
    return code, _sizes(["-c", folder / "example.c"], folder / "example.o")[1]


def _ours(rocket: Workload, folder: Path) -> tuple[Costs, int]:
    specification = read_specification(rocket.spec)
    program = Program(build_bytecode(specification))
    board = BoardMonitor(BOARD)
    board.prepare()
    measured = board.measure(program, read_table(rocket.trace, program.signals), callback=False)
    code, ram = _exported_sizes(firmware_project(specification, "rocket"), folder)
    return Costs(measured.mean, measured.worst, ram, code - len(program.bytecode)), measured.stack_bytes


def _static(spec: Path, trace: Path, folder: Path) -> tuple[Costs, int]:
    specification = read_specification(spec)
    target = StaticTarget(BOARD)
    target.prepare()
    table = read_table(trace, specification.used_signals())
    measured = target.compile(specification, Options(), folder / "replay", 600).measure(table, callback=False)
    code, ram = _exported_sizes(static_project(specification, "rocket"), folder)
    return Costs(measured.mean, measured.worst, ram, code), measured.stack_bytes


def static_figures(rocket: Workload) -> Iterator[Figure]:
    single = rocket.trace.with_name("rocket32.c2po")
    single.write_text(rocket.spec.read_text().replace(": float;", ": float32;"))
    for name, spec in (("static", rocket.spec), ("static with float32", single)):
        costs, stack = _static(spec, rocket.trace, rocket.trace.with_name(name.replace(" ", "_")))
        measures = [("mean step", "instructions"), ("worst step", "instructions"), ("RAM", "bytes")]
        measures += [("code", "bytes"), ("stack", "bytes")]
        for (measure, unit), value in zip(measures, (*costs, stack), strict=True):
            yield Figure(f"Cortex-M4, {name}, {measure}", value, unit)


def _r2u2(rocket: Workload, folder: Path, checkout: Path, library: Path) -> Costs:
    """Its memory is sized for the rocket, as ours is. `library` must be built with the same bounds."""
    compiling = compile_command(r2u2_compiler(checkout), rocket.r2u2_spec, rocket, folder / "r2u2.bin")
    output_of([*compiling, "--write-bounds", folder / "bounds.h"])
    np.loadtxt(rocket.trace, delimiter=",").astype("<f8").tofile(folder / "r2u2.in")
    used = {signal.name: signal.type for signal in read_specification(rocket.spec).used_signals()}
    names = rocket.trace.read_text().partition("\n")[0].lstrip("# ").split(",")
    types = "".join("-" if name not in used else "f" if used[name] is Type.FLOAT else "i" for name in names)
    driver: Command = [
        f'-DCOLUMN_TYPES="{types}"',
        f"-I{checkout}/monitors/c/src",
        *("-include", folder / "bounds.h"),
        Path(__file__).with_name("drivers") / "r2u2_on_board.c",
    ]
    build_image(BOARD, [*driver, library], folder / "r2u2.elf")
    worst, total = map(int, run_image(BOARD, folder / "r2u2.elf", folder, 600).split())
    entries = ["r2u2_load_specification", "r2u2_step", "r2u2_load_float_signal", "r2u2_load_int_signal"]
    _, ram = _sizes(["-c", f"-I{c_sources() / 'targets'}", *driver], folder / "driver.o")
    return Costs(total / rocket.rows, worst, ram, _linked_bytes([library], entries, folder))


def figures(rocket: Workload, checkout: Path | None, library: Path | None) -> Iterator[Figure]:
    folder = rocket.trace.parent / "firmware"
    ours, stack = _ours(rocket, folder)
    theirs = _r2u2(rocket, folder, checkout, library) if checkout and library else None
    rows = [("mean step", "instructions", 5_000), ("worst step", "instructions", 15_000)]
    rows += [("RAM", "bytes", 4_096), ("code", "bytes", 16_000)]
    for index, (measure, unit, limit) in enumerate(rows):
        detail = f"R2U2: {theirs[index]:,.0f}" if theirs else ""
        yield Figure(f"Cortex-M4, {measure}", ours[index], unit, detail, None, limit)
    yield Figure("Cortex-M4, stack", stack, "bytes", "", None, 512)
    yield from static_figures(rocket)
