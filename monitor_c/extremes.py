"""The kernels of `host/extremes.h`, on numpy arrays."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from mltlkit.monitor_c._native import ffi, lib

Floats = NDArray[np.float64]


def sliding_greatest(values: Floats, near: int, far: int, sign: int) -> Floats:
    out, scratch = np.empty(len(values)), np.empty(min(far - near + 1, len(values)))
    lib.mltl_sliding_greatest(
        _doubles(values), len(values), near, far, sign, _doubles(scratch), _doubles(out)
    )
    return out


def greatest_between(values: Floats, firsts: NDArray[Any], lasts: NDArray[Any], sign: int) -> Floats:
    out, scratch = np.empty(len(firsts)), np.empty(len(values))
    ends = (ffi.from_buffer("int64_t[]", np.ascontiguousarray(each, np.int64)) for each in (firsts, lasts))
    lib.mltl_greatest_between(_doubles(values), *ends, len(out), sign, _doubles(scratch), _doubles(out))
    return out


def guarded_greatest(guard: Floats, goal: Floats, direction: int, sign: int) -> Floats:
    out = np.empty(len(goal))
    lib.mltl_guarded_greatest(_doubles(guard), _doubles(goal), len(out), direction, sign, _doubles(out))
    return out


def _doubles(array: Floats) -> Any:
    return ffi.from_buffer("double[]", np.ascontiguousarray(array, np.float64))
