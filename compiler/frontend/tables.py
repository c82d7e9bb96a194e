"""Has Lark turn a grammar into LALR(1) tables, as plain data that can be cached and used without Lark.

Importing Lark would take a quarter of a compile's time, so it is loaded only when the cache is empty.
"""

from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from lark.grammar import Rule

LAYOUT = 1  # raise it when `Tables` changes, so that cached ones are not misread

# A child of a rule's node: the position of a symbol in the rule, and whether that symbol is an inlined rule,
# whose own children take its place. None stands for an optional part that is absent.
Child = tuple[int, bool] | None
# A rule's name, its length, the builder's method ("" if it is inlined), and its children: None if they are
# just its symbols.
Reduction = tuple[str, int, str, list[Child] | None]


class Tables(NamedTuple):
    terminals: list[tuple[str, str]]  # name and pattern, in the order in which they are tried
    states: list[dict[str, int]]  # for each symbol, the next state, or ~n to reduce by rule n
    rules: list[Reduction]
    starts: dict[str, tuple[int, int]]  # for each start rule, its first and its accepting state


def build_tables(grammar: str, starts: Sequence[str]) -> Tables:
    from lark import Lark
    from lark.parsers.lalr_analysis import Shift

    lark = Lark(grammar, parser="lalr", lexer="basic", start=list(starts))
    table = lark.parse_interactive("", start=starts[0]).parser_state.parse_conf.parse_table
    numbers = {rule: number for number, rule in enumerate(lark.rules)}
    terminals = sorted(lark.terminals, key=lambda it: (-it.priority, -len(it.pattern.value)))
    states = [
        {str(symbol): to if action is Shift else ~numbers[to] for symbol, (action, to) in actions.items()}
        for _, actions in sorted(table.states.items())
    ]
    return Tables(
        [(str(terminal.name), str(terminal.pattern.to_regexp())) for terminal in terminals],
        states,
        [_rule(rule) for rule in lark.rules],
        {start: (table.start_states[start], table.end_states[start]) for start in starts},
    )


def _rule(rule: "Rule") -> Reduction:
    """Keeps the children that Lark's own tree would have."""
    name, symbols = str(rule.origin.name), enumerate(rule.expansion)
    children: list[Child] = []
    for absent in rule.options.empty_indices or [False] * len(rule.expansion):
        if absent:
            children.append(None)
            continue
        position, symbol = next(symbols)
        if rule.options.keep_all_tokens or not getattr(symbol, "filter_out", False):
            children.append((position, not symbol.is_term and symbol.name.startswith("_")))
    method = "" if name.startswith("_") else str(rule.alias or name)
    plain = children == [(position, False) for position in range(len(rule.expansion))]
    return name, len(rule.expansion), method, None if plain else children
