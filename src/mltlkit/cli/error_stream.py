"""Keeps a closed or full standard error from changing a command's result."""

import os
import sys
from contextlib import suppress
from typing import Any, TextIO


class _Forgiving:
    """A message that cannot be shown is lost; the exit status still tells what happened."""

    def __init__(self, stream: TextIO) -> None:
        self._stream = stream

    def write(self, text: str) -> int:
        with suppress(OSError):
            self._stream.write(text)
        return len(text)

    def flush(self) -> None:
        with suppress(OSError):
            self._stream.flush()

    def __getattr__(self, name: str) -> Any:
        return getattr(self._stream, name)


def secure_error_stream() -> None:
    stream: TextIO | None = sys.stderr
    if stream is None:
        # Descriptor 2 is filled too, or the next file to be opened would get it, and the messages with it.
        nowhere = os.open(os.devnull, os.O_WRONLY)
        if nowhere != 2:
            os.dup2(nowhere, 2)
            os.close(nowhere)
        os.set_inheritable(2, True)
        sys.stderr = os.fdopen(2, "w", errors="backslashreplace", closefd=False)
    elif not isinstance(stream, _Forgiving):
        sys.stderr = _Forgiving(stream)
