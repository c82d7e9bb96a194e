"""A trace's verdicts as bool arrays, which stay packed until they are asked for."""

from threading import Lock
from typing import Unpack

import numpy as np
from numpy.typing import NDArray

from mltlkit.common.errors import Error
from mltlkit.monitor_c._native import ffi, lib
from mltlkit.monitor_c.engine import owned, require_memory
from mltlkit.monitor_c.feeding import Arrays, Feeder, Outcome, RunOptions, Sink, Trace, feed
from mltlkit.monitor_c.program import Program

MAX_STEPS = 1 << 31
MAX_VERDICTS = 1 << 34

# Most of an array's cost is the kernel's, for fresh pages. Arrays are cut from one allocation, as are the
# packed bits if their `steps` are known, since numpy asks for huge pages for a large one.
_SLAB_BYTES = 64 << 20


class Bits(Sink["Bits"]):
    """`bits[id]` is a new array of that requirement's decided steps."""

    def __init__(self, program: Program, steps: int | None) -> None:
        count = len(program.labels)
        self._max_steps = min(MAX_STEPS, MAX_VERDICTS // max(count, 1))
        self.function = ffi.addressof(lib, "mltl_bits_take")
        self._room = ffi.NULL
        if steps is not None and steps <= self._max_steps:
            self._max_steps = steps
            self._room = ffi.from_buffer("uint64_t[]", np.empty(count * lib.mltl_bits_room(steps), np.uint64))
        self.context = owned(lib.mltl_bits_new(count, self._max_steps, self._room), lib.mltl_bits_free)
        self._slab = np.empty(0, np.bool_)
        self._slab_lock = Lock()
        self._still_packed = 0

    def check(self) -> None:
        require_memory(not self.context.out_of_memory)
        if self.context.too_long:
            raise Error(
                f"error: arrays of verdicts are limited to {self._max_steps:,} steps for this specification;"
                " `mltlkit check` and `r2u2` take traces of any length"
            )

    def verdicts(self, steps: int) -> "Bits":
        self._still_packed = sum(self.context.of[id].decided for id in range(len(self)))
        return self

    def __len__(self) -> int:
        return int(self.context.count)

    def __getitem__(self, id: int) -> NDArray[np.bool_]:
        packed = self.context.of[range(len(self))[id]]
        with self._slab_lock:
            if len(self._slab) < packed.decided:
                self._slab = np.empty(max(packed.decided, min(self._still_packed, _SLAB_BYTES)), np.bool_)
            array, self._slab = self._slab[: packed.decided], self._slab[packed.decided :]
            self._still_packed -= packed.decided
        lib.mltl_bits_unpack(ffi.addressof(packed), ffi.from_buffer("uint8_t[]", array))
        return array


def run_bits(program: Program, trace: Trace, **options: Unpack[RunOptions]) -> Outcome[Bits]:
    steps = trace.rows if isinstance(trace, Arrays) else trace.steps if isinstance(trace, Feeder) else None
    return feed(program, trace, Bits(program, steps), **options)
