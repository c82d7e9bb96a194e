"""Text that a user wrote, and places in it."""

import re
from collections.abc import Sequence
from typing import NamedTuple


class Source(NamedTuple):
    name: str
    text: str


class Expansion:
    """One call of a define with parameters. The places in the define's body remember it."""

    def __init__(self, define: str, call: "Span") -> None:
        self.define = define
        self.call = call
        self.outermost: Span = call.outermost
        self.arguments: dict[tuple[int, int], str] = {}  # by the start and end of each use of a parameter


class Span(NamedTuple):
    """The characters `start` up to, but not including, `end`."""

    source: Source
    start: int
    end: int
    expansion: Expansion | None = None

    @property
    def text(self) -> str:
        return self.source.text[self.start : self.end]

    @property
    def text_with_arguments(self) -> str:
        """In the body of a define, the call's arguments stand in place of the parameters."""
        if self.expansion is None:
            return self.text
        text, arguments = self.source.text, self.expansion.arguments

        def argument(word: re.Match[str]) -> str:
            start, end = self.start + word.start(), self.start + word.end()
            given = arguments.get((start, end))
            if given is None:
                return word[0]
            before, after = text[max(start - 9, 0) : start].rstrip(), text[end : end + 9].lstrip()
            listed = before.endswith(("(", "[", "{", ",")) and after.startswith((")", "]", "}", ","))
            return given if listed or word[0] == self.text or _is_one_operand(given) else f"({given})"

        return re.sub(r"\w+", argument, self.text)

    @property
    def calls(self) -> list[Expansion]:
        """Those that led here, from the innermost to the one in a requirement or a plain define."""
        calls, expansion = [], self.expansion
        while expansion:
            calls.append(expansion)
            expansion = expansion.call.expansion
        return calls

    @property
    def outermost(self) -> "Span":
        """This place, or the first of the calls that led to it."""
        return self.expansion.outermost if self.expansion else self

    def line_seen_from(self, other: "Span") -> str:
        """For a message at `other` that refers to this place."""
        elsewhere = "" if self.source.name == other.source.name else f" of {self.source.name}"
        return f"line {self.line}{elsewhere}"

    @property
    def line(self) -> int:
        return self.source.text.count("\n", 0, self.start) + 1

    @property
    def column(self) -> int:
        return self.start - self.source.text.rfind("\n", 0, self.start)

    @property
    def place(self) -> str:
        return f"{self.source.name}:{self.line}:{self.column}"

    def excerpt(self) -> str:
        """The span's first line, cut to fit a terminal, over a line of carets."""
        text = self.source.text
        first = max(self.start - self.column + 1, self.start - 60)
        shown = text[first : self.start + 60].partition("\n")[0]
        shown = "".join(character if character.isprintable() else " " for character in shown)
        indent = self.start - first
        carets = max(1, min(self.end - self.start, len(shown) - indent))
        return f"  {shown}\n  {' ' * indent}{'^' * carets}"


def reading_order(span: Span | None, files: Sequence[str]) -> tuple[int, int]:
    """A key that sorts messages by their files' order in `files`, and then by place."""
    if span is None:
        return -1, 0
    name = span.outermost.source.name
    return files.index(name) if name in files else len(files), span.outermost.start


def _is_one_operand(text: str) -> bool:
    """Whether no operator stands outside its brackets."""
    depth = 0
    for letter in text:
        depth += (letter in "([{") - (letter in ")]}")
        if depth == 0 and not (letter.isalnum() or letter in "_.)]}"):
            return False
    return True
