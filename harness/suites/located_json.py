"""JSON whose objects remember their place in the file, so that an error can point at it."""

import json
import json.scanner
import re
from collections.abc import Collection
from typing import Any, TypeVar

from mltlkit.common.errors import Diagnostic, Error
from mltlkit.common.files import PathLike, read_source
from mltlkit.common.source import Source, Span
from mltlkit.common.suggestions import suggestion

T = TypeVar("T")

# No JSON string spans lines, so these can only be comments.
_COMMENT_LINE = re.compile(r"^[ \t]*(?:#|//).*", re.MULTILINE)
_TYPE_NAMES = {str: "a string", list: "a list", int: "a whole number"}


class JsonObject:
    def __init__(self, span: Span, pairs: list[tuple[str, Any]], starts: list[int]) -> None:
        self.span = span
        self.values: dict[str, Any] = {}
        self._spans: dict[str, Span] = {}
        for (key, value), start in zip(pairs, starts, strict=True):
            self._spans[key] = Span(span.source, start, start + 1)
            if key in self.values:
                raise self.error(f'"{key}" is given twice', key)
            self.values[key] = value

    def error(self, message: str, key: str = "") -> Error:
        """Points at the value of `key`, or else at the object."""
        return Error(Diagnostic(message, self._spans.get(key, self.span)).render())

    def allow_only(self, keys: Collection[str], noun: str) -> None:
        for key in self.values:
            if key not in keys:
                raise self.error(f'unknown {noun} "{key}"; {advice(key, keys)}', key)

    def get(self, key: str, kind: type[T], default: T) -> T:
        return self.require(key, kind) if key in self.values else default

    def require(self, key: str, kind: type[T]) -> T:
        if key not in self.values:
            raise self.error(f'"{key}" is missing')
        value: T = self.values[key]
        if type(value) is not kind:
            raise self.error(f'"{key}" must be {_TYPE_NAMES.get(kind, "an object")}', key)
        return value

    def items_of(self, key: str, kind: type[T]) -> list[T]:
        items = self.get(key, list, [])
        if any(type(item) is not kind for item in items):
            raise self.error(f'each item of "{key}" must be {_TYPE_NAMES.get(kind, "an object")}', key)
        return items


def advice(word: str, known: Collection[str]) -> str:
    if near := suggestion(word, known, quote='"'):
        return near.removeprefix("; ")
    return "the choices are " + ", ".join(sorted(known))


def read_object(path: PathLike) -> JsonObject:
    source = read_source(path)
    text = _COMMENT_LINE.sub(lambda comment: " " * len(comment[0]), source.text)
    try:
        value = _decoder(source).decode(text)
    except json.JSONDecodeError as error:
        span = Span(source, error.pos, error.pos + 1)
        raise Error(Diagnostic(f"not valid JSON: {error.msg}", span).render()) from None
    except (RecursionError, ValueError):
        raise Error(f"{path}: error: the JSON nests too deeply, or holds too long a number") from None
    if not isinstance(value, JsonObject):
        raise Error(f"{path}:1:1: error: expected a JSON object")
    return value


def _decoder(source: Source) -> json.JSONDecoder:
    # Only json's scanner in Python lets its object parser be wrapped, and no hook is given positions.
    decoder: Any = json.JSONDecoder()
    parse_pairs = decoder.parse_object

    def parse_object(position: tuple[str, int], strict: bool, scan: Any, *_: Any) -> tuple[JsonObject, int]:
        starts = []

        def scan_value(text: str, start: int) -> Any:
            starts.append(start)
            return scan(text, start)

        pairs, end = parse_pairs(position, strict, scan_value, None, list)
        return JsonObject(Span(source, position[1] - 1, position[1]), pairs, starts), end

    decoder.parse_object = parse_object
    decoder.scan_once = json.scanner.py_make_scanner(decoder)  # type: ignore[attr-defined]
    return decoder  # type: ignore[no-any-return]
