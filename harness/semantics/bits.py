"""Truth values that are either known or z3 terms. Known ones are folded away as terms are built."""

from collections.abc import Callable, Iterable
from typing import Any

import z3

Term = Any  # z3 has no type annotations
Bit = Any  # a bool, or a z3.BoolRef


def negation(bit: Bit) -> Bit:
    if isinstance(bit, bool):
        return not bit
    return z3.BoolRef(z3.Z3_mk_not(bit.ctx.ref(), bit.ast), bit.ctx)


def all_of(bits: Iterable[Bit]) -> Bit:
    return _join(z3.Z3_mk_and, True, bits)


def any_of(bits: Iterable[Bit]) -> Bit:
    return _join(z3.Z3_mk_or, False, bits)


def at_least(count: int, bits: Iterable[Bit]) -> Bit:
    members = list(bits)
    if not 0 < count <= len(members):
        return count <= 0
    reached: list[Bit] = [True] + [False] * count
    for bit in members:
        for number in range(count, 0, -1):
            reached[number] = any_of((reached[number], all_of((reached[number - 1], bit))))
    return reached[count]


def as_term(bit: Bit) -> Term:
    return z3.BoolVal(bit) if isinstance(bit, bool) else bit


def identity(bit: Bit) -> int:
    """Equal for the same term, since z3 keeps one copy of each; 0 and 1 for the known values."""
    return int(bit) if isinstance(bit, bool) else int(bit.ast.value)


def _join(make: Callable[..., Any], neutral: bool, bits: Iterable[Bit]) -> Bit:
    distinct = {}
    for bit in bits:
        if not isinstance(bit, bool):
            distinct[bit.ast.value] = bit
        elif bit is not neutral:
            return bit
    terms = list(distinct.values())
    if len(terms) < 2:
        return terms[0] if terms else neutral
    # z3.And and z3.Or spend ten times as long checking their arguments as this takes.
    context = terms[0].ctx
    arguments = (z3.Ast * len(terms))(*[term.ast for term in terms])
    return z3.BoolRef(make(context.ref(), len(terms), arguments), context)
