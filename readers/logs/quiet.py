"""Keeping a library's own remarks out of a command's output."""

from collections.abc import Iterator
from contextlib import contextmanager
from threading import Lock
from types import ModuleType

_LOCK = Lock()


@contextmanager
def silenced(module: ModuleType) -> Iterator[None]:
    """Hides `print` from one module. Redirecting standard output would swallow other threads' results."""
    with _LOCK:
        vars(module)["print"] = lambda *_, **__: None
        try:
            yield
        finally:
            del vars(module)["print"]
