"""A monitor that takes one row at a time."""

import warnings
from collections.abc import Sequence

from mltlkit.common.errors import TraceError
from mltlkit.common.formula import Value
from mltlkit.common.verdicts import Run
from mltlkit.monitor_c._native import lib
from mltlkit.monitor_c.engine import Engine, owned, require_memory
from mltlkit.monitor_c.program import Program

_step = lib.mltl_stepper_step
_new_tuple = tuple.__new__  # several times quicker than calling Run


class Stepper:
    """Issues a RuntimeWarning at a trace's first integer division by zero."""

    def __init__(self, program: Program) -> None:
        self.engine = Engine(program, 1)
        self._pointer = owned(lib.mltl_stepper_new(self.engine.pointer), lib.mltl_stepper_free)

    @property
    def steps(self) -> int:
        return int(lib.mltl_steps(self.engine.monitor))

    def step(self, values: Sequence[Value], steps: int = 1) -> list[Run]:
        """The runs decided by one row that lasts `steps` steps.

        `values` are in the order of `Program.signals`, and each must fit its signal's type.
        """
        return self._runs(_step(self._pointer, values, len(values), steps))

    def finish(self) -> list[Run]:
        return self._runs(lib.mltl_stepper_finish(self._pointer))

    def reset(self) -> None:
        self.engine.reset()

    def _runs(self, count: int) -> list[Run]:
        if count < 0:
            status = self._pointer.status
            if status == lib.MLTL_FINISHED:
                raise TraceError("error: the trace was declared over; call reset() to start another")
            if status == lib.MLTL_BAD_ARGUMENT:
                raise TraceError("error: a row needs a value for each signal, and must end before step 2^62")
            self.engine.program.check(status)
            require_memory(not self._pointer.out_of_memory)
            warnings.warn(str(self.engine.division_warning("monitor")), RuntimeWarning, stacklevel=4)
            count = self._pointer.runs.count // 2
        items = self._pointer.runs.items
        runs = []
        for at in range(0, 2 * count, 2):
            tagged = items[at]
            runs.append(_new_tuple(Run, (tagged >> 1, items[at + 1], tagged & 1 == 1)))
        return runs
