"""Runs LALR(1) tables a token at a time, so that the caller can step in after a mistake."""

from typing import Any

from mltlkit.common.source import Span
from mltlkit.compiler.frontend.tables import Tables

END = "$END"


class Token(str):
    __slots__ = ("span", "type")
    type: str  # the name of its terminal
    span: Span


def make_token(kind: str, text: str, span: Span) -> Token:
    token = Token(text)
    token.type, token.span = kind, span
    return token


class UnexpectedToken(Exception):
    pass


class Parser:
    """Reads one `start` rule. For each rule that it completes, it calls the method of `builder`."""

    def __init__(self, tables: Tables, start: str, builder: object) -> None:
        self._tables = tables
        self._builder = builder
        first, self._accepting = tables.starts[start]
        self._states = [first]
        self._values: list[Any] = []

    def feed(self, token: Token) -> Any:
        """For the END token, returns what the builder made of the start rule."""
        _, table, rules, _ = self._tables
        states, values, kind = self._states, self._values, token.type
        while True:
            action = table[states[-1]].get(kind)
            if action is None:
                raise UnexpectedToken
            if action >= 0:
                states.append(action)
                values.append(token)
                return None
            name, length, method, layout = rules[~action]
            base = len(values) - length
            children: list[Any] = values[base:] if layout is None else []
            for child in layout or ():
                if child is None:
                    children.append(None)
                elif not child[1]:
                    children.append(values[base + child[0]])
                elif children:
                    children += values[base + child[0]]
                else:
                    children = values[base + child[0]]  # not copied, or a long list would take square time
            del values[base:], states[base + 1 :]
            values.append(getattr(self._builder, method)(children) if method else children)
            states.append(table[states[-1]][name])
            if kind == END and states[-1] == self._accepting:
                return values[-1]

    def accepts(self, kind: str) -> bool:
        """Whether a token of this terminal could come next."""
        _, table, rules, _ = self._tables
        states = self._states.copy()
        while (action := table[states[-1]].get(kind)) is not None and action < 0:
            name, length, _, _ = rules[~action]
            del states[len(states) - length :]
            states.append(table[states[-1]][name])
            if kind == END and states[-1] == self._accepting:
                return True
        return action is not None

    def acceptable(self) -> set[str]:
        """The terminals that could come next. Their names, unlike those of rules, are in capitals."""
        return {
            kind for kind in self._tables.states[self._states[-1]] if kind.isupper() and self.accepts(kind)
        }
