"""Building the questions that the solver is asked, which are formulas themselves."""

from collections.abc import Callable, Hashable, Iterable
from dataclasses import replace
from typing import NamedTuple, TypeVar

from mltlkit.common.formula import Formula, apply, constant, walk
from mltlkit.common.operators import Family, Op

Item = TypeVar("Item")

CLOCK = ""  # stands for TAU among the names of inputs
AT_FIRST_STEP = apply(Op.HISTORICALLY, constant(False), lower=1, upper=1)


def negated(formula: Formula) -> Formula:
    return apply(Op.NOT, formula)


def conjunction(*formulas: Formula) -> Formula:
    return apply(Op.FOREACH, *formulas)


def rewritten(root: Formula, rule: Callable[[Formula, Formula], Formula]) -> Formula:
    """Bottom up. `rule` gets a node, and that node over its rewritten operands."""
    new: dict[Formula, Formula] = {}
    for node in walk([root]):
        operands = tuple(new[operand] for operand in node.operands)
        new[node] = rule(node, node if operands == node.operands else replace(node, operands=operands))
    return new[root]


def substituted(root: Formula, part: Formula, replacement: Formula) -> Formula:
    """Keeps every node that does not have `part` below it."""
    return rewritten(root, lambda old, new: replacement if old is part else new)


def interned(root: Formula) -> Formula:
    """Parts that read alike become one node: the first of them."""
    by_shape: dict[Hashable, Formula] = {}
    return rewritten(root, lambda _, node: by_shape.setdefault(_shape(node), node))


def _shape(node: Formula) -> Hashable:
    # By its repr, -0.0 differs from 0.0 and 1 from 1.0. An enum member keeps its name for messages.
    leaf = (repr(node.value), node.name) if node.op is Op.CONSTANT else node.signal
    return node.op, node.operands, node.lower, node.upper, leaf


def normalised(root: Formula) -> Formula:
    """Interned, with `a != b` as `!(a == b)`, and `a - b` and `b - a` made one where only their size counts.

    Rounding is symmetric, so neither changes a value, but z3 takes minutes to find that out.
    """
    turned: dict[frozenset[Formula], Formula] = {}

    def rule(_: Formula, node: Formula) -> Formula:
        last = node.operands[-1] if node.operands else node
        against_zero = node.op in (Op.EQ, Op.NE) and last.op is Op.CONSTANT and last.value == 0
        if (node.op is Op.ABS or against_zero) and node.operands[0].op is Op.SUB:
            difference = turned.setdefault(frozenset(node.operands[0].operands), node.operands[0])
            node = replace(node, operands=(difference, *node.operands[1:]))
        return negated(replace(node, op=Op.EQ)) if node.op is Op.NE else node

    return interned(rewritten(interned(root), rule))


class Reach(NamedTuple):
    """How far from a step a formula can look."""

    back: int  # `prev` included
    ahead: int
    memory: int  # the deepest nesting of `prev`


def reach(root: Formula) -> Reach:
    reaches: dict[Formula, Reach] = {}
    for node in walk([root]):
        below = [Reach(0, 0, 0), *(reaches[operand] for operand in node.operands)]
        back, ahead, memory = map(max, zip(*below, strict=True))
        if node.op is Op.PREV:
            back, memory = back + 1, memory + 1
        elif node.op.family is Family.PAST:
            back += node.upper
        elif node.op.family is Family.FUTURE:
            ahead += node.upper
        reaches[node] = Reach(back, ahead, memory)
    return reaches[root]


def inputs_of(formula: Formula) -> set[str]:
    return {node.signal or CLOCK for node in walk([formula]) if node.op in (Op.SIGNAL, Op.TAU)}


def independent_groups(items: Iterable[Item], inputs: Iterable[set[str]]) -> list[list[Item]]:
    """Items in different groups share none of their `inputs`. Each group keeps the order of `items`."""
    ordered = list(items)
    leader = list(range(len(ordered)))

    def find(index: int) -> int:
        while leader[index] != index:
            leader[index] = leader[leader[index]]
            index = leader[index]
        return index

    first_user: dict[str, int] = {}
    for index, names in enumerate(inputs):
        for name in names:
            leader[find(index)] = find(first_user.setdefault(name, index))
    groups: dict[int, list[Item]] = {}
    for index, item in enumerate(ordered):
        groups.setdefault(find(index), []).append(item)
    return list(groups.values())
