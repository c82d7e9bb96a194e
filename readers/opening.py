"""From what a user gives as a trace to its source. Each kind's libraries load only for that kind."""

import os
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from functools import partial
from typing import TYPE_CHECKING, Any

from mltlkit.common.errors import TraceError
from mltlkit.common.formula import Signal, walk
from mltlkit.common.operators import Family, Op
from mltlkit.monitor_c.program import Program
from mltlkit.monitor_c.reader import STANDARD_INPUT
from mltlkit.readers.csv_rows import CsvRows
from mltlkit.readers.formats import GZIP_MAGIC, first_bytes, format_of
from mltlkit.readers.source import ReadOptions, TraceSource
from mltlkit.readers.unpacking import plain_file

if TYPE_CHECKING:
    from mltlkit.common.specification import Specification
    from mltlkit.readers.timing.log import Log

_DEFAULTS = ReadOptions()
_IN_MEMORY = "trace"


def trace_name(path: str) -> str:
    return "<stdin>" if path == STANDARD_INPUT else path


def is_plain_csv(path: str, options: ReadOptions) -> bool:
    """Whether a monitor that reads only rows of CSV would find the trace's steps in the file as it is."""
    is_packed = os.path.isdir(path) or first_bytes(path).startswith(GZIP_MAGIC) or format_of(path)
    return not is_packed and options.time_column is None


@contextmanager
def open_source(
    trace: Any, spec: "Program | Specification", options: ReadOptions = _DEFAULTS, *, read_twice: bool = False
) -> Iterator[TraceSource]:
    """`trace` is the path of a file or folder, `-` for standard input, or columns in memory.

    With `read_twice`, what comes through a pipe is kept in a temporary file.
    """
    options.check()
    signals = spec.signals if isinstance(spec, Program) else spec.used_signals()
    is_sampled = spec.period_ns is not None and options.time_column is not None
    warnings: list[str] = []
    source: TraceSource
    with ExitStack() as stack:
        if not isinstance(trace, str | os.PathLike):
            from mltlkit.readers.arrays import columns_of

            source = _columns_source(columns_of(trace), _IN_MEMORY, spec, signals, options)
        else:
            name = trace_name(os.fspath(trace))
            keep_pipe = read_twice or options.time_column is not None
            path = plain_file(os.fspath(trace), name, stack, warnings.append, keep_pipe=keep_pipe)
            kind = None if path == STANDARD_INPUT else format_of(path)
            if kind and kind.is_table:
                source = _columns_source(kind.load(name)(path, name), name, spec, signals, options)
            elif kind or is_sampled or (path != STANDARD_INPUT and os.path.isdir(path)):
                log = _log(path, name, options, stack, warnings)
                if not kind and options.time_column is None:
                    raise log.error("a folder's tables are joined by their times, so give --time-column")
                source = _sampled(log, spec, signals, options)
            else:
                source = CsvRows(path, name, signals, options, spec.period_ns is not None)
                source.takes_spans = spec.takes_spans
        source.warnings[:0] = warnings
        yield source


@contextmanager
def open_log(path: str, options: ReadOptions = _DEFAULTS) -> Iterator["Log"]:
    """Any file or folder as a log, to be looked at without a specification."""
    options.check()
    name = trace_name(path)
    warnings: list[str] = []
    with ExitStack() as stack:
        log = _log(
            plain_file(path, name, stack, warnings.append, keep_pipe=True), name, options, stack, warnings
        )
        try:
            yield log
        finally:
            log.warnings[:0] = warnings


def _log(
    path: str,
    name: str,
    options: ReadOptions,
    stack: ExitStack,
    warnings: list[str],
    series: str = "the table",
) -> "Log":
    from mltlkit.readers.logs.folder import Folder, tables_in
    from mltlkit.readers.logs.timed_columns import TimedColumns
    from mltlkit.readers.logs.timed_csv import TimedCsv

    def open_table(file: str, stem: str) -> "Log":
        if os.path.isdir(file):
            raise TraceError(f"{file}: Is a directory")
        plain = plain_file(file, file, stack, warnings.append, keep_pipe=True)
        return _log(plain, file, options, stack, warnings, stem)

    if kind := format_of(path):
        read = partial(kind.load(name), path, name)
        if kind.is_table:
            return TimedColumns(read(), name, options, series)
        log: Log = read()
        if options.time_column is not None:
            log.warn(
                f"{kind.title} has its own clock, so the time column {options.time_column!r} is not used"
            )
        return log
    if not os.path.isdir(path):
        return TimedCsv(path, name, options, series)
    if not tables_in(path):
        raise TraceError(f"{name}: Is a directory, with no tables and no ROS 2 recording in it")
    return Folder(path, name, open_table)


def _columns_source(
    columns: Any, name: str, spec: "Program | Specification", signals: Sequence[Signal], options: ReadOptions
) -> TraceSource:
    from mltlkit.readers.column_rows import ColumnRows
    from mltlkit.readers.logs.timed_columns import TimedColumns

    if spec.period_ns is None or options.time_column is None:
        return ColumnRows(columns, name, signals, options, spec.period_ns is not None)
    return _sampled(TimedColumns(columns, name, options), spec, signals, options)


def _sampled(
    log: "Log", spec: "Program | Specification", signals: Sequence[Signal], options: ReadOptions
) -> TraceSource:
    from mltlkit.readers.timing.sampling import SampledLog, missing_period

    if spec.period_ns is None:
        raise missing_period(log, signals)
    may_span = not isinstance(spec, Program) and not _counts_rows(spec)
    return SampledLog(log, signals, spec.period_ns, options.time_unit, may_span)


def _counts_rows(specification: "Specification") -> bool:
    """Whether one row for many equal steps would change a verdict."""
    nodes = walk(requirement.formula for requirement in specification.requirements)
    return any(signal.age_of for signal in specification.used_signals()) or any(
        node.op is Op.TAU or node.op.family in (Family.MEMORY, Family.MOVING) for node in nodes
    )
