"""Checking a trace as it happens, one row at a time."""

from collections.abc import Mapping
from typing import Any

from mltlkit.api.keys import Keys
from mltlkit.api.values import RANGES, checked_value, is_missing, missing_value
from mltlkit.common.errors import TraceError
from mltlkit.common.formula import Value
from mltlkit.common.operators import Type
from mltlkit.common.verdicts import Run
from mltlkit.monitor_c.program import Program
from mltlkit.monitor_c.stepper import Stepper

# A value of exactly this class needs no check. An int always needs one.
_SAFE_CLASSES = {Type.BOOL: bool, Type.INT: None, Type.FLOAT: float}


class Monitor:
    """Made by `Spec.monitor`, for one thread at a time. A refused row leaves it as it was."""

    def __init__(self, program: Program, hold: bool) -> None:
        self._signals = program.signals
        self._hold = hold
        self._stepper = Stepper(program)
        self._last: list[Value] = []
        # For each signal: the key that last held it, its safe class and the range of ints that it takes.
        self._plan: list[tuple[Any, type | None, int, int]] = [
            (
                signal.header or signal.name,
                _SAFE_CLASSES[signal.type],
                *RANGES.get(signal.type, RANGES[Type.INT]),
            )
            for signal in self._signals
        ]

    @property
    def steps(self) -> int:
        """How many rows it has taken."""
        return self._stepper.steps

    def step(self, row: Mapping[str, Any]) -> list[Run]:
        """Takes a mapping of name -> value as the next step, and gives the runs that it decides."""
        values: list[Value] = []
        try:
            for key, safe_class, low, high in self._plan:
                value = row[key]
                kind = type(value)
                if kind is not safe_class and not (kind is int and low <= value <= high):
                    value = self._checked(len(values), value)
                values.append(value)
        except (LookupError, TypeError, ValueError):
            values = self._search(row)
        runs = self._stepper.step(values)
        self._last = values
        return runs

    def finish(self) -> list[Run]:
        """Declares the trace over, and gives the runs of all the steps that were still undecided."""
        return self._stepper.finish()

    def reset(self) -> None:
        """Starts over at step 0."""
        self._stepper.reset()
        self._last = []

    def _checked(self, index: int, value: object) -> Value:
        signal = self._signals[index]
        if not is_missing(value, signal):
            return checked_value(value, signal, f"step {self.steps}")
        if self._hold and self._last:
            return self._last[index]
        raise missing_value(f"step {self.steps}", signal, self._hold)

    def _search(self, row: Mapping[Any, Any]) -> list[Value]:
        """For a row that lacks a key where the last had it."""
        if not hasattr(row, "keys"):
            raise TraceError(
                f"error: a row is a mapping of name -> value, not {type(row).__name__}"
            ) from None
        keys = Keys(row.keys(), self._signals, f"step {self.steps}")
        values = []
        for index, signal in enumerate(self._signals):
            position = keys.find(signal)
            if position is not None:
                self._plan[index] = (keys.keys[position], *self._plan[index][1:])
            elif not (self._hold and self._last):
                raise keys.missing(signal) from None
            values.append(self._checked(index, None if position is None else row[keys.keys[position]]))
        return values
