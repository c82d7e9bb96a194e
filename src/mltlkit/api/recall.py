"""Getting a trace back after `spec.run`, for margins and explanations."""

import os
from typing import TYPE_CHECKING, Any

from mltlkit.common.errors import TraceError
from mltlkit.monitor_c.program import Program
from mltlkit.readers.opening import open_source
from mltlkit.readers.source import ReadOptions, TraceSource

if TYPE_CHECKING:
    from mltlkit.common.table import Table

_MOST_VALUES_COPIED = 1 << 18


class Recall:
    """Reads a file again, and keeps arrays: a copy of small ones, and else the caller's own."""

    def __init__(
        self, trace: Any, source: TraceSource, rows: int, program: Program, options: ReadOptions
    ) -> None:
        self._program, self._options = program, options
        self._path = os.path.abspath(trace) if isinstance(trace, str | os.PathLike) else None
        self._stamp = _stamp(trace) if self._path else None
        small = not self._path and rows * max(len(source.signals), 1) <= _MOST_VALUES_COPIED
        self._copy = source.table() if small else None
        self._source = None if self._path or small else source

    @property
    def may_have_changed(self) -> bool:
        """Without a sign that `table` could see."""
        return self._copy is None

    def table(self) -> "Table":
        if self._copy is not None:
            return self._copy
        if self._source is not None:
            return self._source.table()
        if self._path is None:
            raise TraceError(
                "error: a pickled result leaves a long trace's arrays behind; run the spec again"
            )
        if self._stamp is None or _stamp(self._path) != self._stamp:
            raise TraceError(f"{self._path}: error: the trace was a pipe, or has changed since it was run")
        with open_source(self._path, self._program, self._options) as source:
            return source.table()

    def __getstate__(self) -> dict[str, object]:
        return {**vars(self), "_source": None}


def _stamp(path: Any) -> list[tuple[int, int]] | None:
    """The size and age of a file, or of each file in a folder. None for anything else."""
    if os.path.isdir(path):
        paths = [os.path.join(path, name) for name in sorted(os.listdir(path))]
    elif os.path.isfile(path):
        paths = [path]
    else:
        return None
    return [(status.st_size, status.st_mtime_ns) for status in map(os.stat, filter(os.path.isfile, paths))]
