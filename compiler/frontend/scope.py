"""The names that a specification has declared so far."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from mltlkit.common.formula import signal
from mltlkit.common.operators import Type
from mltlkit.common.source import Span
from mltlkit.common.suggestions import suggestion
from mltlkit.compiler.frontend import syntax
from mltlkit.compiler.frontend.diagnostics import Diagnostics
from mltlkit.compiler.frontend.values import Base, EnumMember, EnumType, EnumValue, Value


class Input(NamedTuple):
    """A scalar input. Each use of it is a node of its own, with its own span."""

    name: str
    type: Type | EnumType

    def use(self, span: Span | None) -> Value:
        if isinstance(self.type, Type):
            return signal(self.name, self.type, span)
        return EnumValue(self.type, signal(self.name, Type.INT, span))


class Unusable(NamedTuple):
    """Something that may be declared but not referred to."""

    reason: str


Meaning = Value | Input | Unusable | None


class Scope:
    def __init__(self, diagnostics: Diagnostics, items: Iterable[syntax.Item]) -> None:
        self.diagnostics = diagnostics
        self.types: dict[str, Base | None] = {kind.value: kind for kind in Type}
        # A label is looked up last, so that it may repeat the name of the signal that it is about.
        self.labels: dict[str, Meaning] = {}
        self.variables: dict[str, Value | None] = {}  # of the aggregators being expanded
        self.referred: set[str] = set()  # the declared names looked up since the caller last emptied it
        self._meanings: dict[str, Meaning] = {}
        self._declared: dict[str, syntax.Name] = {}
        self._in_file: dict[str, syntax.Name] = {}
        self._doubtful: set[str] = set()
        for item in items:
            if isinstance(item, syntax.BrokenItem):
                self._doubtful |= item.names
            for name in _declared_by(item):
                self._in_file.setdefault(name.text, name)

    def declare(self, name: syntax.Name, meaning: Meaning) -> None:
        earlier = self._declared.setdefault(name.text, name)
        before = self._meanings.get(name.text)
        shared_member = all(isinstance(it, EnumMember) and it.name == name.text for it in (before, meaning))
        if earlier is not name and not shared_member:
            self.diagnostics.report(
                name.span, f"'{name.text}' is already declared on line {earlier.span.line}"
            )
            meaning = None
        self._meanings[name.text] = meaning

    def declare_type(self, name: syntax.Name, kind: Base | None) -> None:
        if name.text in self.types:
            self.diagnostics.report(name.span, f"there is already a type '{name.text}'")
            kind = kind if isinstance(self.types[name.text], Type) else None
        self.types[name.text] = kind

    def knows(self, text: str) -> bool:
        return text in self.variables or text in self._meanings or text in self.labels

    def look_up(self, name: syntax.Name) -> Value | None:
        text, span = name
        if text in self.variables:
            return self.variables[text]
        if text in self._meanings:
            self.referred.add(text)
            meaning = self._meanings[text]
        elif text in self.labels:
            meaning = self.labels[text]
        else:
            self.unknown(
                name, "name", [*self.variables, *self._meanings, *self.labels, "true", "false", "TAU"]
            )
            return None
        if isinstance(meaning, Input):
            return meaning.use(span)
        if isinstance(meaning, Unusable):
            self.diagnostics.report(span, f"'{text}' cannot be used: {meaning.reason}", ("unusable", text))
            return None
        return EnumMember(meaning.name, span) if isinstance(meaning, EnumMember) else meaning

    def look_up_type(self, name: syntax.Name) -> Base | None:
        if name.text not in self.types:
            self.unknown(name, "type", self.types)
        return self.types.get(name.text)

    def unknown(self, name: syntax.Name, what: str, candidates: Iterable[str]) -> None:
        cause = (what, name.text)
        if name.text in self._doubtful or cause in self.diagnostics:
            return
        later = self._in_file.get(name.text)
        if later and name.text not in self.types and not self.knows(name.text):
            message = f"'{name.text}' is used before its declaration on line {later.span.line} is complete"
            if later.span.start > name.span.start:
                message = f"'{name.text}' is used above its declaration on line {later.span.line}"
        else:
            message = f"unknown {what} '{name.text}'{suggestion(name.text, candidates)}"
        self.diagnostics.report(name.span, message, cause)


def _declared_by(item: syntax.Item) -> Iterator[syntax.Name]:
    if isinstance(item, syntax.Declaration):
        yield from item.names
    elif isinstance(item, syntax.RequirementItem):
        yield from [item.label] if item.label else []
    elif not isinstance(item, syntax.BrokenItem):
        yield item.name
    if isinstance(item, syntax.EnumItem):
        yield from (name for name, _ in item.members)
