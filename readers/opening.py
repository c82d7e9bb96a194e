"""From what a user gives as a trace to its source. Each kind's libraries load only for that kind."""

import os
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import Any

from mltlkit.common.errors import TraceError
from mltlkit.common.specification import Specification
from mltlkit.monitor_c.program import Program
from mltlkit.monitor_c.reader import STANDARD_INPUT
from mltlkit.readers.csv_rows import CsvRows
from mltlkit.readers.source import ReadOptions, TraceSource

_DEFAULTS = ReadOptions()


def trace_name(path: str) -> str:
    return "<stdin>" if path == STANDARD_INPUT else path


@contextmanager
def open_source(
    trace: Any, spec: Program | Specification, options: ReadOptions = _DEFAULTS, *, read_twice: bool = False
) -> Iterator[TraceSource]:
    """`trace` is a path, `-` for standard input, or columns in memory.

    With `read_twice`, what comes through a pipe is kept in a temporary file.
    """
    signals = spec.signals if isinstance(spec, Program) else spec.used_signals()
    if not isinstance(trace, str | os.PathLike):
        from mltlkit.readers.column_rows import ColumnRows

        yield ColumnRows(trace, signals, options)
        return
    path = os.fspath(trace)
    name = trace_name(path)
    with ExitStack() as stack:
        if _is_pipe(path) and (read_twice or options.time_column is not None):
            path = stack.enter_context(_copy_of_pipe(path))
        rows = CsvRows(path, name, signals, options)
        rows.takes_spans = spec.takes_spans
        yield rows


def _is_pipe(path: str) -> bool:
    return path == STANDARD_INPUT or (os.path.exists(path) and not os.path.isfile(path))


@contextmanager
def _copy_of_pipe(path: str) -> Iterator[str]:
    import shutil
    import tempfile

    with tempfile.TemporaryDirectory(prefix="mltlkit-") as folder:
        copy = os.path.join(folder, "trace")
        try:
            with open(os.dup(0) if path == STANDARD_INPUT else path, "rb") as pipe, open(copy, "wb") as file:
                shutil.copyfileobj(pipe, file)
        except OSError as error:
            raise TraceError(f"{trace_name(path)}: {error.strerror}") from None
        yield copy
