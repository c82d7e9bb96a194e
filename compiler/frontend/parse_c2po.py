"""Reads the items of a .c2po file, and picks itself up after a syntax error."""

from lark import Token, UnexpectedToken
from lark.parsers.lalr_interactive_parser import InteractiveParser

from mltlkit.common.source import Source
from mltlkit.common.suggestions import near_names
from mltlkit.compiler.frontend.diagnostics import Diagnostics
from mltlkit.compiler.frontend.grammar import (
    END,
    NESTING,
    acceptable_terminals,
    after,
    complaint,
    load_parser,
    make_token,
    tokenise,
)
from mltlkit.compiler.frontend.syntax import BrokenItem, Item

_RULES = {
    "STRUCT": "struct",
    "ENUM": "enum",
    "INPUT": "declaration",
    "DEFINE": "define",
    "FTSPEC": "requirement",
    "PTSPEC": "requirement",
}
_DECLARING_RULES = ("struct", "enum", "declaration", "")
_BOUNDARIES = ("SECTION", END)


def parse_c2po(source: Source, diagnostics: Diagnostics) -> list[Item]:
    return _Reader(tokenise(source, "c2po", diagnostics), diagnostics).read()


class _Reader:
    def __init__(self, tokens: list[Token], diagnostics: Diagnostics) -> None:
        self.tokens = tokens
        self.diagnostics = diagnostics
        self.position = 0
        self.rule = ""  # of the current section's items

    def read(self) -> list[Item]:
        items = []
        while (token := self.tokens[self.position]).type != END:
            if token.type == "SECTION":
                self._enter(str(token))
            elif item := self._item() if self.rule else self._outside_sections():
                items.append(item)
        return items

    def _enter(self, section: str) -> None:
        keyword = self.tokens[self.position]
        self.rule = _RULES[section]
        self.position += 1
        following = self.tokens[self.position]
        if following.type in _BOUNDARIES:
            self.diagnostics.report(keyword.value, f"the {section} section is empty")
        elif following == ":":
            self.diagnostics.report(following.value, f"no ':' follows {section}")
            self.position += 1

    def _item(self) -> Item | None:
        """None if the text has to be read again, now that a mistake in it is understood."""
        parser = load_parser("c2po").parse_interactive("", start=self.rule)
        index, in_struct = self.position, False
        while True:
            token = self.tokens[index]
            try:
                parser.feed_token(token)
                index += 1
            except UnexpectedToken:
                if self._misspelt_section() or self._reserved_word(index):
                    return None
                acceptable = acceptable_terminals(parser)
                if "SEMICOLON" not in acceptable or not self._starts_item(index):
                    return self._abandon(index, acceptable)
                token = self._supply_semicolon(parser, index)
            if self.rule == "struct" and token.type in ("LBRACE", "RBRACE"):
                in_struct = token.type == "LBRACE"
            if token.type == "SEMICOLON" and not in_struct:
                self.position = index
                item: Item = parser.feed_token(self.tokens[-1])
                return item

    def _supply_semicolon(self, parser: InteractiveParser, index: int) -> Token:
        semicolon = make_token("SEMICOLON", ";", after(self.tokens[index - 1]))
        self.diagnostics.report(semicolon.value, "missing ';'")
        parser.feed_token(semicolon)
        return semicolon

    def _starts_item(self, index: int) -> bool:
        token = self.tokens[index]
        if token.type in _BOUNDARIES or (token == "}" and self.rule == "struct"):
            return True
        if token.type == "NAME" and self.tokens[index + 1] in (":", ":=", ","):
            return True
        could_start = token.type not in ("STRAY", "INFIX") and (
            token.isidentifier() or token in ("!", "¬", "(")
        )
        return could_start and self._starts_line(index)

    def _starts_line(self, index: int) -> bool:
        before, span = self.tokens[index - 1].value, self.tokens[index].value
        return "\n" in span.source.text[before.end : span.start]

    def _misspelt_section(self) -> bool:
        token, following = self.tokens[self.position : self.position + 2]
        if token.type != "NAME" or not (following.isidentifier() or following in ("(", "!")):
            return False
        section = next(iter(near_names(token, _RULES, cutoff=0.8)), "")
        if section:
            self.diagnostics.report(token.value, f"unknown section '{token}'; did you mean '{section}'?")
            self._enter(section)
        return bool(section)

    def _reserved_word(self, index: int) -> bool:
        """Reports a keyword that is being declared as a name, and reads it as that name from there on."""
        for at in range(max(index - 1, self.position), index + 1):
            word = self.tokens[at]
            if word.type in ("NAME", "STRAY", *_BOUNDARIES) or not word.isidentifier():
                continue
            followers = (":", ",", "}", ";") if self.rule in _DECLARING_RULES else (":", ":=")
            if self.tokens[at + 1] in followers:
                self.diagnostics.report(word.value, f"'{word}' is a reserved word and cannot be a name")
                for token, following in zip(self.tokens[at:], self.tokens[at + 1 :], strict=False):
                    if token.value.text == word.value.text and following not in ("[", "("):
                        token.type = "NAME"
                return True
        return False

    def _abandon(self, index: int, acceptable: set[str]) -> BrokenItem:
        token = self.tokens[index]
        previous = self.tokens[index - 1] if index > self.position else None
        # A letter from outside ASCII comes back with every use of its name.
        cause = str(token) if token.type == "STRAY" and token.isalpha() else None
        self.diagnostics.report(token.value, complaint(token, previous, acceptable), cause)
        depth = sum(NESTING.get(passed.type, 0) for passed in self.tokens[self.position : index])
        while (token := self.tokens[index]).type not in _BOUNDARIES:
            index += 1
            depth += NESTING.get(token.type, 0)
            # Inside brackets a ';' ends the item only if it ends its line too, and never in a struct.
            if token == ";" and (depth <= 0 or (self.rule != "struct" and self._starts_line(index))):
                break
        return self._skip_to(index)

    def _outside_sections(self) -> BrokenItem | None:
        if self._misspelt_section():
            return None
        index = self.position
        self.diagnostics.report(self.tokens[index].value, f"expected a section keyword: {', '.join(_RULES)}")
        while self.tokens[index].type not in _BOUNDARIES:
            index += 1
        return self._skip_to(index)

    def _skip_to(self, end: int) -> BrokenItem:
        start, self.position = self.position, end
        declared = (
            self.tokens[index]
            for index in range(start, end)
            if self.rule in _DECLARING_RULES
            or (self.rule == "define" and index == start)
            or self.tokens[index + 1] in (":", ":=")
        )
        return BrokenItem(frozenset(map(str, declared)))
