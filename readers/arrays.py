"""Checking a mapping or DataFrame of arrays, and converting its columns to the signals' types."""

from collections.abc import Callable, Sequence, Sized
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from mltlkit.common.errors import TraceError
from mltlkit.common.formula import Binding, Signal
from mltlkit.common.operators import Type
from mltlkit.monitor_c.feeding import Arrays
from mltlkit.monitor_c.tables import DTYPES
from mltlkit.readers.keys import Keys
from mltlkit.readers.values import RANGES, bad_value, checked_value, is_missing, missing_value

_PLACE = "trace"
_MASKED = type(np.ma.masked)
_PIECE_BYTES = 256 << 10
_EXACT_DOUBLES = np.float64(2**53)  # every int below this is a double


class Columns(NamedTuple):
    """A mapping, a pandas or Polars DataFrame, or an Arrow table, seen in one way."""

    keys: list[Any]
    at: Callable[[int], Any]
    rows: int | None  # None for a mapping, whose columns have no order and may differ in length


def columns_of(trace: Any) -> Columns:
    if hasattr(trace, "iloc") and trace.ndim == 2:
        return Columns(list(trace.keys()), lambda at: trace.iloc[:, at], len(trace))
    if hasattr(trace, "to_series") and hasattr(trace, "height"):
        return Columns(trace.columns, trace.to_series, trace.height)
    if hasattr(trace, "column_names") and hasattr(trace, "num_rows"):
        return Columns(trace.column_names, trace.column, trace.num_rows)
    if hasattr(trace, "keys"):
        keys = list(trace.keys())
        return Columns(keys, lambda at: trace[keys[at]], None)
    advice = "; call its collect() first" if hasattr(trace, "collect") else ""
    raise TraceError(
        "error: a trace is a path, a mapping of name -> array, a pandas or Polars DataFrame or an Arrow "
        f"table, not {type(trace).__name__}{advice}"
    )


def checked_arrays(trace: Any, signals: Sequence[Signal], hold: bool) -> Arrays:
    given = columns_of(trace)
    keys = Keys(given.keys, signals, _PLACE)
    columns = {
        signal.name: _checked_column(given.at(at), signal, hold)
        for signal, at in zip(signals, _positions(keys, signals, given.rows is not None), strict=True)
    }
    # Constant formulas need no column, but still have a verdict for each row.
    measured = columns or {
        str(key): given.at(at) for at, key in enumerate(given.keys) if isinstance(given.at(at), Sized)
    }
    lengths = {len(column): name for name, column in measured.items()}
    if len(lengths) > 1:
        short, long = min(lengths), max(lengths)
        raise TraceError(
            f"{_PLACE}: error: the columns differ in length:"
            f" {lengths[short]!r} has {short} values and {lengths[long]!r} has {long}"
        )
    return Arrays(columns, max(lengths, default=given.rows or 0))


def _positions(keys: Keys, signals: Sequence[Signal], is_frame: bool) -> list[int]:
    found = [keys.find(signal) for signal in signals]
    numbered = [signal.binding is not Binding.NAME for signal in signals]
    # Column numbers count only where the columns have an order, and where no name contradicts them.
    by_number = is_frame and all(at is None for at, has in zip(found, numbered, strict=True) if has)
    positions = []
    for signal, at, has_number in zip(signals, found, numbered, strict=True):
        if by_number and has_number:
            if signal.binding is Binding.ATOM and keys.starts_with_index():
                raise TraceError(
                    f"{_PLACE}: error: column 0 has no name, so it may be an index, which would be read as "
                    "a0 and shift every atom; drop it, or name the columns a0, a1 and so on"
                )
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
    with np.errstate(over="ignore"):
        converted = values.astype(DTYPES[signal.type], copy=False)
    if signal.type.is_float and converted.itemsize < values.itemsize:
        for row in np.flatnonzero(np.isinf(converted) & np.isfinite(values))[:1]:
            checked_value(values[row], signal, _row(row))
    return converted


def _narrow(values: NDArray[Any], signal: Signal) -> NDArray[Any]:
    """Converts numbers to bools or ints, in pieces that stay in the cache between the check and the copy."""
    low, high = RANGES[signal.type]
    narrow = np.empty(len(values), DTYPES[signal.type])
    stride = _PIECE_BYTES // values.itemsize
    for first in range(0, len(values), stride):
        piece = values[first : first + stride]
        if not _all_fit(piece, low, high):
            row = first + next(at for at, value in enumerate(piece.tolist()) if not _fits(value, low, high))
            checked_value(values[row], signal, _row(row))
        narrow[first : first + stride] = piece
    return narrow


def _fits(value: float, low: int, high: int) -> bool:
    return low <= value <= high and value == int(value)


def _row(index: int | np.integer[Any]) -> str:
    return f"{_PLACE}, row {index}"


def _as_array(column: Any, signal: Signal) -> NDArray[Any]:
    if isinstance(column, Sequence) and _MASKED in set(map(type, column)):
        # numpy would make NaN of a masked element, which a float signal would take for a value.
        column = [None if value is np.ma.masked else value for value in column]
    try:
        values = np.asarray(column)
    except ValueError:  # its rows differ in shape
        values = np.asarray(column, dtype=object)
    if values.ndim != 1:
        raise bad_value(_PLACE, signal, f"it needs one value for each row, but has the shape {values.shape}")
    if signal.type is Type.INT64 and values.dtype.kind == "f" and (np.abs(values) >= _EXACT_DOUBLES).any():
        # numpy makes floats of ints that stand beside a gap or a float, and so loses their last digits.
        return np.array(column.to_pylist() if hasattr(column, "to_pylist") else list(column), dtype=object)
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
    elif values.dtype.kind == "f" and not signal.type.is_float:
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
