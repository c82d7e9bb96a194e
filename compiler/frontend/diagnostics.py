"""Collects a file's errors, so that one run reports them all, each once."""

from typing import NoReturn

from mltlkit.common.errors import CompileError, Diagnostic
from mltlkit.common.limits import MAX_ERRORS
from mltlkit.common.source import Source, Span


class Diagnostics:
    def __init__(self) -> None:
        self._found: dict[object, Diagnostic] = {}

    def __bool__(self) -> bool:
        return bool(self._found)

    def __contains__(self, cause: object) -> bool:
        return cause in self._found

    def report(self, span: Span | None, message: str, cause: object = None) -> None:
        """Keeps the first error of each cause. By default that is the place: a body may be checked often."""
        self._found.setdefault(cause or (span and (span.start, span.end)), Diagnostic(message, span))
        if len(self._found) > MAX_ERRORS:
            self._found.popitem()
            self._raise(Diagnostic(f"stopped after {MAX_ERRORS} errors"))

    def refuse(self, span: Span, message: str) -> NoReturn:
        """Reports an error after which it makes no sense to go on."""
        self._raise(Diagnostic(message, span))

    def require_text(self, source: Source) -> None:
        if "\0" in source.text:
            self._raise(
                Diagnostic(f"{source.name} is UTF-16 or binary, as it has a NUL byte; save it as UTF-8")
            )

    def raise_any(self) -> None:
        if self._found:
            self._raise()

    def _raise(self, *last: Diagnostic) -> NoReturn:
        in_order = sorted(self._found.values(), key=lambda found: found.span.start if found.span else 0)
        raise CompileError.of([*in_order, *last]) from None
