"""Checking a mapping or DataFrame of arrays, and converting its columns to the signals' types."""

from collections.abc import Sequence, Sized
from typing import Any

import numpy as np
from numpy.typing import NDArray

from mltlkit.api.keys import Keys
from mltlkit.api.values import RANGES, bad_value, checked_value, is_missing, missing_value
from mltlkit.common.errors import TraceError
from mltlkit.common.formula import Binding, Signal
from mltlkit.common.operators import Type
from mltlkit.monitor_c.feeding import Arrays
from mltlkit.monitor_c.tables import DTYPES

_PLACE = "trace"
_PIECE_BYTES = 256 << 10


def checked_arrays(trace: Any, signals: Sequence[Signal], hold: bool) -> Arrays:
    if not hasattr(trace, "keys"):
        raise TraceError(
            "error: a trace is a path, a mapping of name -> array or a pandas DataFrame, "
            f"not {type(trace).__name__}"
        )
    keys = Keys(trace.keys(), signals, _PLACE)
    is_frame = hasattr(trace, "iloc") and trace.ndim == 2
    columns = {
        signal.name: _checked_column(trace.iloc[:, at] if is_frame else trace[keys.keys[at]], signal, hold)
        for signal, at in zip(signals, _positions(keys, signals, is_frame), strict=True)
    }
    # Constant formulas need no column, but still have a verdict for each row.
    measured = columns or {str(key): trace[key] for key in keys.keys if isinstance(trace[key], Sized)}
    lengths = {len(column): name for name, column in measured.items()}
    if len(lengths) > 1:
        short, long = min(lengths), max(lengths)
        raise TraceError(
            f"{_PLACE}: error: the columns differ in length:"
            f" {lengths[short]!r} has {short} values and {lengths[long]!r} has {long}"
        )
    return Arrays(columns, max(lengths, default=len(trace) if is_frame else 0))


def _positions(keys: Keys, signals: Sequence[Signal], is_frame: bool) -> list[int]:
    found = [keys.find(signal) for signal in signals]
    numbered = [signal.binding is not Binding.NAME for signal in signals]
    # Column numbers count only where the columns have an order, and where no name contradicts them.
    by_number = is_frame and all(at is None for at, has in zip(found, numbered, strict=True) if has)
    positions = []
    for signal, at, has_number in zip(signals, found, numbered, strict=True):
        if by_number and has_number:
            at = signal.column
        if at is None or at >= len(keys.keys):
            raise keys.missing(signal)
        positions.append(at)
    return positions


def _checked_column(column: Any, signal: Signal, hold: bool) -> NDArray[Any]:
    values = _as_array(column, signal)
    gaps = _gaps(column, values, signal)
    if gaps is not None and gaps.any():
        if gaps[0] or not hold:
            raise missing_value(_row(gaps.argmax()), signal, hold)
        values = values[np.maximum.accumulate(np.where(gaps, 0, np.arange(len(gaps))))]

    if values.dtype.kind not in "biuf":
        return _convert_each(values, signal)
    if values.dtype.kind == "b":
        if signal.type is not Type.BOOL and len(values):
            checked_value(values[0], signal, _row(0))
    elif signal.type in RANGES and values.dtype != DTYPES[signal.type]:
        return _narrow(values, signal)
    return values.astype(DTYPES[signal.type], copy=False)


def _narrow(values: NDArray[Any], signal: Signal) -> NDArray[Any]:
    """Converts numbers to bools or ints, in pieces that stay in the cache between the check and the copy."""
    low, high = RANGES[signal.type]
    narrow = np.empty(len(values), DTYPES[signal.type])
    stride = _PIECE_BYTES // values.itemsize
    for first in range(0, len(values), stride):
        piece = values[first : first + stride]
        if not _all_fit(piece, low, high):
            wide = piece.astype(np.longdouble)
            row = first + ((wide < low) | (wide > high) | (wide != np.trunc(wide))).argmax()
            checked_value(values[row], signal, _row(row))
        narrow[first : first + stride] = piece
    return narrow


def _row(index: int | np.integer[Any]) -> str:
    return f"{_PLACE}, row {index}"


def _as_array(column: Any, signal: Signal) -> NDArray[Any]:
    try:
        values = np.asarray(column)
    except ValueError:  # its rows differ in shape
        values = np.asarray(column, dtype=object)
    if values.ndim != 1:
        raise bad_value(_PLACE, signal, f"it needs one value for each row, but has the shape {values.shape}")
    # numpy turns a list's numbers into text if any item is text.
    return np.asarray(column, dtype=object) if values.dtype.kind == "U" else values


def _gaps(column: Any, values: NDArray[Any], signal: Signal) -> NDArray[np.bool_] | None:
    """Where values are missing. None if they cannot be."""
    gaps = None
    if hasattr(column, "isna"):
        # In pandas NaN means missing: it is what read_csv makes of an empty cell.
        return np.asarray(column.isna())
    if hasattr(column, "is_null"):
        # numpy makes NaN of a null from Polars or Arrow, which a float signal would take for a value.
        gaps = np.asarray(column.is_null())
    elif values.dtype.kind == "O":
        gaps = np.array([is_missing(value, signal) for value in values], np.bool_)
    elif values.dtype.kind == "f" and signal.type is not Type.FLOAT:
        gaps = np.isnan(values)
    if hasattr(column, "mask"):
        masked = np.ma.getmaskarray(column)
        gaps = masked if gaps is None else gaps | masked
    return gaps


def _all_fit(values: NDArray[Any], low: int, high: int) -> bool:
    if low == 0 and values.dtype.kind != "f":
        # One pass instead of two: read as unsigned, a negative number is a large one.
        return bool(values.view(values.dtype.str.replace("i", "u")).max() <= high)
    if not low <= values.min().item() <= values.max().item() <= high:
        return False
    return values.dtype.kind != "f" or np.array_equal(values, np.trunc(values))


def _convert_each(values: NDArray[Any], signal: Signal) -> NDArray[Any]:
    """For Python objects, among them the names of enum members."""
    members = dict(signal.members)
    converted = [
        members[value] if type(value) is str and value in members else checked_value(value, signal, _row(row))
        for row, value in enumerate(values)
    ]
    return np.array(converted, DTYPES[signal.type])
