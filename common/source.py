"""Text that a user wrote, and places in it."""

from typing import NamedTuple


class Source(NamedTuple):
    name: str
    text: str


class Span(NamedTuple):
    """The characters `start` up to, but not including, `end`."""

    source: Source
    start: int
    end: int

    @property
    def text(self) -> str:
        return self.source.text[self.start : self.end]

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
