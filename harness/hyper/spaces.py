"""Sets of boolean formulas that are numbered from 0, so that any slice can be made without the rest."""

import math
import re
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple, Protocol

from mltlkit.common.errors import Error
from mltlkit.common.files import as_source
from mltlkit.common.formula import Formula, apply, signal, walk
from mltlkit.common.operators import Op
from mltlkit.common.printer import RESERVED_WORDS
from mltlkit.compiler.frontend.reader import parse_specification

# Spelt out, because they are the default of --ops: with one more, stored checkpoints would be refused.
CONNECTIVES = (
    *(Op.NOT, Op.AND, Op.OR, Op.IMPLIES, Op.IFF, Op.XOR),
    *(Op.GLOBALLY, Op.FINALLY, Op.UNTIL, Op.RELEASE, Op.HISTORICALLY, Op.ONCE, Op.SINCE, Op.TRIGGER),
)
MAX_FORMULAS = 10**15
MAX_VARIED_NODES = 100

_SPELLINGS = {"&": Op.AND, "|": Op.OR} | {
    spelling.lower(): op for op in CONNECTIVES for spelling in (op.symbol, op.name)
}


class Space(Protocol):
    atoms: tuple[str, ...]
    size: int

    def formula(self, index: int) -> Formula: ...


class Shape(NamedTuple):
    """An operator with its interval."""

    op: Op
    lower: int = 0
    upper: int = 0

    def over(self, *operands: Formula) -> Formula:
        return apply(self.op, *operands, lower=self.lower, upper=self.upper)


def parse_operators(text: str) -> tuple[Op, ...]:
    words = text.replace(",", " ").split()
    choices = f"choose from {' '.join(op.symbol for op in CONNECTIVES)}"
    if not words:
        raise Error(f"--ops: no operator is named; {choices}")
    for word in words:
        if word.lower() not in _SPELLINGS:
            raise Error(f"--ops: {word!r} is not a logical or temporal operator; {choices}")
    chosen = {_SPELLINGS[word.lower()] for word in words}
    return tuple(op for op in CONNECTIVES if op in chosen)


def mixes_tenses(formula: Formula) -> bool:
    return len({node.op.family for node in walk([formula]) if node.op.temporal}) > 1


def _shapes(ops: Sequence[Op], max_bound: int) -> list[Shape]:
    intervals = [(lower, upper) for upper in range(max_bound + 1) for lower in range(upper + 1)]
    timed = [Shape(op, *interval) for interval in intervals for op in ops if op.temporal]
    return [Shape(op) for op in ops if not op.temporal] + timed


def _within_limit(size: int) -> int:
    if size > MAX_FORMULAS:
        raise Error(f"that is more than the limit of {MAX_FORMULAS:,} formulas; ask for a smaller space")
    return size


class DepthSpace:
    """Every formula with at most `depth` operators between its root and any atom, once each."""

    def __init__(self, depth: int, atoms: int, max_bound: int, ops: Sequence[Op]) -> None:
        self.atoms = tuple(f"a{number}" for number in range(atoms))
        self._depth = depth
        self._leaves = [signal(name) for name in self.atoms]
        self._unary = _shapes([op for op in ops if op.arity == 1], max_bound)
        self._binary = _shapes([op for op in ops if op.arity == 2], max_bound)
        self._sizes = [atoms]
        for _ in range(depth):
            below = self._sizes[-1]
            self._sizes.append(_within_limit(atoms + len(self._unary) * below + len(self._binary) * below**2))
        self.size = self._sizes[-1]
        # The truth of an operand is cached by the node's identity, so equal operands must be one node.
        self._operand = lru_cache(maxsize=4096)(self._build)

    def formula(self, index: int) -> Formula:
        return self._build(self._depth, index)

    def _build(self, depth: int, index: int) -> Formula:
        if index < len(self._leaves):
            return self._leaves[index]
        index -= len(self._leaves)
        below = self._sizes[depth - 1]
        if index < len(self._unary) * below:
            operand, shape = divmod(index, len(self._unary))
            return self._unary[shape].over(self._operand(depth - 1, operand))
        pair, shape = divmod(index - len(self._unary) * below, len(self._binary))
        return self._binary[shape].over(*(self._operand(depth - 1, side) for side in divmod(pair, below)))


class VariationSpace:
    """One formula's tree with every choice of intervals, and of operators of the same family and arity.

    Number 0 is the formula as it was written.
    """

    def __init__(self, text: str, max_bound: int, ops: Sequence[Op]) -> None:
        self._nodes = list(walk([_parse_formula(text)]))
        if len(self._nodes) > MAX_VARIED_NODES:
            raise Error(f"--formula: more than the limit of {MAX_VARIED_NODES} atoms and operators")
        self.atoms = tuple(dict.fromkeys(node.signal for node in self._nodes if node.op is Op.SIGNAL))
        if not self.atoms:
            raise Error("--formula: it needs at least one atom")
        self._choices = {node: _kin(node, max_bound, ops) for node in self._nodes if node.operands}
        self.size = _within_limit(math.prod(map(len, self._choices.values())))

    def formula(self, index: int) -> Formula:
        varied = {node: node for node in self._nodes}
        for node, choices in self._choices.items():
            index, choice = divmod(index, len(choices))
            varied[node] = choices[choice].over(*(varied[operand] for operand in node.operands))
        return varied[self._nodes[-1]]


def _kin(node: Formula, max_bound: int, ops: Sequence[Op]) -> list[Shape]:
    kin = [node.op, *(op for op in ops if (op.family, op.arity) == (node.op.family, node.op.arity))]
    as_written = [Shape(op, node.lower, node.upper) for op in kin]
    return list(dict.fromkeys(as_written + _shapes(kin, max_bound)))


def _parse_formula(text: str) -> Formula:
    """A line of a .mltl file if its atoms are a0, a1...; else a .c2po formula whose names are bool inputs."""
    words = dict.fromkeys(re.findall(r"\b(?!(?:next|rise|fall|changed) *\()[A-Za-z_]\w*", text, re.ASCII))
    names = [word for word in words if word not in RESERVED_WORDS and not (word == "inf" and "inf]" in text)]
    atoms = [name for name in names if name not in ("X", "Y", "W")] or names
    if "xor" not in words and "next" not in text and all(re.fullmatch(r"[ap]\d+", name) for name in atoms):
        specification = parse_specification(as_source("--formula", text), "mltl")
    else:
        declared = f"INPUT {', '.join(names)}: bool; " if names else ""
        specification = parse_specification(as_source("--formula", f"{declared}FTSPEC {text.rstrip('; ')};"))
    if len(specification.requirements) != 1:
        raise Error("--formula: give exactly one formula")
    formula = specification.requirements[0].formula
    for node in walk([formula]):
        if node.op not in (*CONNECTIVES, Op.SIGNAL, Op.CONSTANT):
            raise Error(f"--formula: {node.op.symbol!r} is not a logical or temporal operator")
    return formula
