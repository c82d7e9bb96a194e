"""The syntax tree: what was written and where, before any name is looked up."""

from typing import NamedTuple, TypeAlias, Union

from mltlkit.common.operators import Op
from mltlkit.common.source import Span


class Name(NamedTuple):
    text: str
    span: Span


class Integer(NamedTuple):
    span: Span


class Decimal(NamedTuple):
    span: Span


class Builtin(NamedTuple):
    """`true`, `false`, `TAU` or `M`."""

    span: Span


class Group(NamedTuple):
    """Parentheses, which belong to the span of the operation around them and not to `inner`'s."""

    inner: "Expression"
    span: Span


class Interval(NamedTuple):
    lower: "Expression | None"
    upper: "Expression"
    span: Span


class Operation(NamedTuple):
    op: Op
    operands: tuple["Expression", ...]
    interval: Interval | None
    span: Span


class Braces(NamedTuple):
    elements: tuple["Expression", ...]
    span: Span


class Call(NamedTuple):
    """A built-in function, or a struct being built."""

    callee: Name
    arguments: tuple["Expression", ...]
    span: Span


class Index(NamedTuple):
    array: "Expression"
    first: "Expression"
    last: "Expression | None"  # of a slice
    span: Span


class Member(NamedTuple):
    struct: "Expression"
    name: Name
    span: Span


class Aggregate(NamedTuple):
    op: Op
    variable: Name
    array: "Expression"
    number: "Expression | None"  # what a counting aggregator compares with
    body: "Expression"
    span: Span


Expression: TypeAlias = Union[  # noqa: UP007
    Name, Integer, Decimal, Builtin, Group, Operation, Braces, Call, Index, Member, Aggregate
]


class TypeName(NamedTuple):
    base: Name
    sizes: tuple[Expression | None, ...]  # as written, which is innermost first; None for `[]`


class Declaration(NamedTuple):
    """Inputs, or members of a struct."""

    names: tuple[Name, ...]
    type: TypeName


class StructItem(NamedTuple):
    name: Name
    members: tuple[Declaration, ...]


class EnumItem(NamedTuple):
    name: Name
    members: tuple[tuple[Name, Expression | None], ...]


class DefineItem(NamedTuple):
    name: Name
    body: Expression


class RequirementItem(NamedTuple):
    label: Name | None
    formula: Expression  # a contract's assumption
    guarantee: Expression | None
    span: Span


class BrokenItem(NamedTuple):
    """Text that did not parse. Using a name that it may have declared is no further error."""

    names: frozenset[str]


Item: TypeAlias = Declaration | StructItem | EnumItem | DefineItem | RequirementItem | BrokenItem


def cover(first: Span, last: Span) -> Span:
    return Span(first.source, first.start, last.end)
