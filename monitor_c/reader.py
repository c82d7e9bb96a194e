"""The C trace reader, supplied from a file or from standard input."""

import errno
import os
import stat
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from io import FileIO
from typing import Any, NamedTuple

from mltlkit.common.errors import TraceError
from mltlkit.common.files import PathLike
from mltlkit.common.formula import Signal
from mltlkit.common.operators import Type
from mltlkit.monitor_c._native import ffi, lib
from mltlkit.monitor_c.engine import owned
from mltlkit.monitor_c.program import C_TYPES, c_text
from mltlkit.monitor_c.times import TIME_UNITS

STANDARD_INPUT = "-"
MISSING_RULES = ("error", "hold")

Progress = Callable[[int], object]


def holds(missing: str) -> bool:
    """Whether a missing value repeats the one before it."""
    if missing not in MISSING_RULES:
        raise TraceError(f"error: missing must be 'error' or 'hold', not {missing!r}")
    return missing == "hold"


class TimeColumn(NamedTuple):
    heading: str
    unit: str | None
    strict: bool = True  # false if it only labels the steps, and so may hold anything

    def as_signal(self) -> Signal:
        """Fractions are usual in seconds. In a smaller unit, `1,200` is as doubtful as it is for an int."""
        return Signal(self.heading, Type.FLOAT if self.unit in (None, "s") else Type.INT64)


class Reader:
    """`rows` is the latest block, an `mltl_rows *`. `live` says that the next read may have to wait."""

    def __init__(self, name: str, file: FileIO, signals: Sequence[Signal], hold: bool, rows: int) -> None:
        self.name = name
        self.live = not stat.S_ISREG(os.fstat(file.fileno()).st_mode)
        self.supplied = 0  # bytes
        self._file, self._signal_count = file, len(signals)
        self._borrowed: list[Any] = []  # by the C reader, for as long as it lives
        self.pointer = owned(
            lib.mltl_reader_new(self._string(name), *self._describe(signals), hold, rows),
            lib.mltl_reader_free,
        )
        self.rows = lib.mltl_reader_rows(self.pointer)

    def refuse_spans(self) -> None:
        lib.mltl_reader_refuse_spans(self.pointer)

    def _keep(self, declaration: str, content: object) -> Any:
        self._borrowed.append(ffi.new(declaration, content))
        return self._borrowed[-1]

    def _string(self, text: str) -> Any:
        return self._keep("char[]", text.encode(errors="surrogateescape"))

    def _describe(self, signals: Sequence[Signal]) -> tuple[Any, int, Any]:
        described = []
        members: list[tuple[Any, int]] = []
        for signal in signals:
            described.append(
                {
                    "name": self._string(signal.name),
                    "header": self._string(signal.name if signal.header is None else signal.header),
                    "type": C_TYPES[signal.type],
                    "binding": signal.binding,
                    "column": lib.MLTL_NO_COLUMN if signal.column is None else signal.column,
                    "first_member": len(members),
                    "member_count": len(signal.members),
                }
            )
            members += [(self._string(name), value) for name, value in signal.members]
        return self._keep("mltl_signal[]", described), len(described), self._keep("mltl_member[]", members)

    def supply(self) -> int:
        """Reads once, and says how many bytes came."""
        space = ffi.buffer(lib.mltl_reader_space(self.pointer), lib.MLTL_READ_BYTES)
        try:
            size = self._file.readinto(space)
            if size is None:  # another program has made the pipe non-blocking
                raise OSError(errno.EAGAIN, os.strerror(errno.EAGAIN))
        except OSError as error:
            raise TraceError(f"{self.name}: {error.strerror}") from None
        lib.mltl_reader_supply(self.pointer, size)
        self.supplied += size
        return size

    def failure(self) -> TraceError:
        return TraceError(c_text(lib.mltl_reader_error(self.pointer)))

    def warning(self) -> str | None:
        """About the trace as a whole, once it has been read."""
        warning = lib.mltl_reader_warning(self.pointer)
        return c_text(warning) if warning else None

    def pace(self) -> Any:
        """An `mltl_pace`."""
        return lib.mltl_reader_pace(self.pointer)

    def headings(self) -> list[str]:
        """None at all if the trace has no header."""
        self.read_header()
        headings = ffi.new("mltl_text[]", lib.mltl_reader_heading_count(self.pointer))
        lib.mltl_reader_headings(self.pointer, headings)
        return list(map(cell_text, headings))

    def columns(self) -> list[int]:
        """Of each signal, and last of the time column if there is one."""
        self.read_header()
        return [lib.mltl_reader_column(self.pointer, index) for index in range(self._signal_count)]

    def read_header(self) -> None:
        self._until_fed(lib.mltl_reader_start)

    def read_block(self, last_step: int = lib.MLTL_MAX_STEPS) -> bool:
        """Fills `rows`, going no further than the row that covers `last_step`. False at the trace's end."""
        return self._until_fed(lib.mltl_reader_next, last_step)

    def _until_fed(self, advance: Callable[..., int], *arguments: int) -> bool:
        while (state := advance(self.pointer, *arguments)) == lib.MLTL_READ_HUNGRY:
            self.supply()
        if state == lib.MLTL_READ_FAILED:
            raise self.failure()
        return bool(state == lib.MLTL_READ_READY)


def cell_text(cell: Any) -> str:
    """Of an `mltl_text`."""
    text: str = ffi.unpack(cell.text, cell.length).decode(errors="replace")
    return text.replace('""', '"') if cell.quoted else text


@contextmanager
def open_trace(
    path: PathLike,
    signals: Sequence[Signal],
    missing: str = "error",
    block_rows: int = 1024,
    name: str = "",
    time: TimeColumn | None = None,
) -> Iterator[Reader]:
    """The path `-` is standard input. Messages call the trace `name`, if there is one.

    With `time`, the blocks have one more column after the signals', of nanoseconds.
    """
    piped = path == STANDARD_INPUT
    name = name or ("<stdin>" if piped else os.fspath(path))
    try:
        file = FileIO(0, closefd=False) if piped else FileIO(path)
    except OSError as error:
        raise TraceError(f"{name}: {error.strerror}") from None
    except ValueError:
        raise TraceError(f"{name!r}: error: a file's name cannot hold a NUL character") from None
    with file:
        reader = Reader(
            name, file, [*signals, time.as_signal()] if time else signals, holds(missing), block_rows
        )
        if time:
            lib.mltl_reader_set_clock(reader.pointer, TIME_UNITS.get(time.unit or "", 0), time.strict)
        yield reader
