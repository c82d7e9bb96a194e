"""A trace's verdicts as lines of text."""

import os
from typing import Unpack

from mltlkit.monitor_c._native import ffi, lib
from mltlkit.monitor_c.engine import owned
from mltlkit.monitor_c.feeding import Outcome, RunOptions, Sink, Trace, feed
from mltlkit.monitor_c.program import Program


class _Printer(Sink[None]):
    def __init__(self, program: Program, descriptor: int, labels: bool) -> None:
        self.function = ffi.addressof(lib, "mltl_printer_take")
        self.context = owned(lib.mltl_printer_new(program.code, descriptor, labels), lib.mltl_printer_free)

    def check(self) -> None:
        if number := lib.mltl_printer_errno(self.context):
            raise OSError(number, f"cannot write the verdicts: {os.strerror(number)}")

    def flush(self) -> None:
        lib.mltl_printer_flush(self.context)

    def verdicts(self, steps: int) -> None:
        return None


def print_verdicts(
    program: Program, trace: Trace, descriptor: int, *, labels: bool = False, **options: Unpack[RunOptions]
) -> Outcome[None]:
    """Writes to an open file descriptor. What was decided before a bad row is still written."""
    return feed(program, trace, _Printer(program, descriptor, labels), **options)
