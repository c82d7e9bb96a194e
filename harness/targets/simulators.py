"""Building and running a Verilog test bench, in Icarus Verilog or in Verilator."""

import shutil
from collections.abc import Sequence
from pathlib import Path

from mltlkit.common.errors import Error
from mltlkit.harness.targets.faults import Fault, Kind
from mltlkit.harness.targets.processes import run_program


def require_simulator() -> None:
    for tool in ("iverilog", "vvp"):
        if not shutil.which(tool):
            raise Error(
                f"--monitor verilog needs {tool}; "
                "on Debian or Ubuntu, install it with: sudo apt-get install iverilog"
            )


def has_verilator() -> bool:
    return all(map(shutil.which, ("verilator", "make", "c++")))


def build_in_icarus(top: str, sources: Sequence[str], folder: Path, timeout: float | None) -> list[str]:
    """Takes milliseconds. Gives the command that runs the bench in `folder`, which `sources` are inside."""
    run_tool("simulator", ["iverilog", "-g2005", "-s", top, "-o", "bench.vvp", *sources], folder, timeout)
    return ["vvp", "-n", "bench.vvp"]


def build_in_verilator(top: str, sources: Sequence[str], folder: Path, timeout: float | None) -> list[str]:
    """Likewise. It takes seconds, and the bench then runs some twenty times as fast."""
    # Registers start with random values, which stands in for the x of other simulators.
    flags = "--binary -Wno-fatal -Wno-lint --x-initial unique --output-split 0 -fno-inline --Mdir verilated"
    quickly = "-s OPT_FAST=-O0 OPT_SLOW=-O0 OPT_GLOBAL=-O0"
    command = [
        "verilator",
        *flags.split(),
        "-MAKEFLAGS",
        quickly,
        "--top-module",
        top,
        "-o",
        "bench",
        *sources,
    ]
    run_tool("simulator", command, folder, timeout)
    return [str(folder.absolute() / "verilated" / "bench"), "+verilator+rand+reset+2", "+verilator+seed+1"]


def run_tool(role: str, command: Sequence[str], folder: Path, timeout: float | None) -> None:
    """All that these tools are given is generated, so an error from one is never an orderly refusal."""
    try:
        run_program(role, command, folder / f"{role}.stdout", timeout, cwd=folder)
    except Fault as fault:
        if fault.kind is Kind.REFUSED:
            raise Fault(Kind.CRASH, fault.message, fault.details) from None
        raise
