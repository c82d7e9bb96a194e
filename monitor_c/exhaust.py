"""Checks a one-requirement program on every boolean trace of a given length; the loop is in C."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from mltlkit.monitor_c._native import ffi, lib
from mltlkit.monitor_c.program import Program, c_text

# An arena starts full of rubbish, as a caller's may, and is followed by more that must stay as it is.
_RUBBISH = b"\xa5"
_GUARD_BYTES = 64


class Mismatch(NamedTuple):
    trace: int  # numbered as in exhaust.h
    rows: int
    block_rows: int
    cause: str


def exhaust(
    program: Program, atoms: Sequence[str], truth: Sequence[NDArray[np.uint64]], lead_in: Sequence[bool] = ()
) -> Mismatch | None:
    """The first trace on which the core departs from `truth`. exhaust.h has the layout of the arguments."""
    steps, lead_rows = len(truth), len(lead_in) // len(atoms)
    shapes = [(3, lead_rows + rows, -(-(1 << rows * len(atoms)) // 64)) for rows in range(1, steps + 1)]
    if steps * len(atoms) not in range(1, 32) or [level.shape for level in truth] != shapes:
        raise ValueError("the truth does not fit the traces")
    atom_of_signal = ffi.new("uint32_t[]", [atoms.index(signal.name) for signal in program.signals])
    levels = [ffi.from_buffer("uint64_t[]", level) for level in truth]
    pointers = ffi.new("uint64_t *[]", levels)
    cells, values = ffi.new("bool[]", list(lead_in)), ffi.new("bool[]", lead_rows + steps)
    fields = (len(atoms), steps, len(atom_of_signal), atom_of_signal, lead_rows, cells, pointers, values)
    sweep = ffi.new("mltl_sweep *", fields)
    return _sweep(program, sweep, by_row=True) or _sweep(program, sweep, by_row=False)


def _sweep(program: Program, sweep: Any, *, by_row: bool) -> Mismatch | None:
    block_rows = 1 if by_row else sweep.steps
    size = program.arena_bytes(block_rows)
    arena = ffi.new("uint64_t[]", (size + _GUARD_BYTES + 7) // 8)
    memory = ffi.buffer(arena)
    memory[:] = _RUBBISH * len(memory)
    monitor, found = ffi.new("mltl_monitor **"), ffi.new("mltl_mismatch *")
    program.check(lib.mltl_load(monitor, arena, size, program.code, len(program.bytecode), block_rows))
    snapshots = ffi.new("uint8_t[]", size * (sweep.steps + 1))
    search = lib.mltl_exhaust_rows if by_row else lib.mltl_exhaust_blocks
    agreed = search(monitor[0], size, snapshots, sweep, found)
    if memory[size:].strip(_RUBBISH):
        cause = "the core wrote past its arena"
    elif found.status != lib.MLTL_OK:
        cause = c_text(lib.mltl_status_text(found.status))
    elif not agreed:
        cause = "the verdicts are not those of the semantics"
    else:
        return None
    return Mismatch(found.trace, found.rows, block_rows, cause)
