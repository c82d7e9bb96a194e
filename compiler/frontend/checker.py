"""Checks a file's items in order, and gathers its signals, defines and requirements."""

import math
from collections.abc import Sequence
from itertools import count, product

from mltlkit.common.formula import Formula, Signal, apply
from mltlkit.common.limits import MAX_INPUTS, MAX_NESTING
from mltlkit.common.operators import Op, Type
from mltlkit.common.source import Source, Span
from mltlkit.common.specification import Define, Requirement, Role, Specification
from mltlkit.compiler.frontend import syntax
from mltlkit.compiler.frontend.conversions import Converter
from mltlkit.compiler.frontend.diagnostics import Diagnostics
from mltlkit.compiler.frontend.expressions import Expander
from mltlkit.compiler.frontend.integers import INT_RANGE, constant_value
from mltlkit.compiler.frontend.literals import Numbers
from mltlkit.compiler.frontend.scope import Input, Meaning, Scope, Unusable
from mltlkit.compiler.frontend.values import (
    Array,
    DeclaredType,
    EnumMember,
    EnumType,
    EnumValue,
    Literal,
    StructType,
    Value,
    complete,
    named,
    scalars,
)


class Checker:
    def __init__(
        self, source: Source, items: Sequence[syntax.Item], diagnostics: Diagnostics, mission_time: int | None
    ) -> None:
        self.start = Span(source, 0, 0)
        self.items = items
        self.diagnostics = diagnostics
        self.scope = Scope(diagnostics, items)
        self.numbers = Numbers(diagnostics, mission_time)
        self.converter = Converter(diagnostics, self.start)
        self.expander = Expander(self.scope, self.numbers, self.converter)
        self.signals: list[Signal] = []
        self.requirements: list[Requirement] = []
        self.defines: list[tuple[syntax.Name, tuple[Formula, ...], set[str]]] = []  # with the names in each
        self.used: set[str] = set()
        self.labelled: dict[str, Span] = {}

    def check(self, atoms: Sequence[Signal], float_epsilon: float) -> Specification:
        """`atoms` are the inputs that need no declaration."""
        self.signals += atoms
        for atom in atoms:
            self.scope.declare(syntax.Name(atom.name, self.start), Input(atom.name, atom.type))
        for item in self.items:
            self.scope.referred = set()
            if isinstance(item, syntax.Declaration):
                self._inputs(item)
            elif isinstance(item, syntax.StructItem):
                self._struct(item)
            elif isinstance(item, syntax.EnumItem):
                self._enum(item)
            elif isinstance(item, syntax.DefineItem):
                self._define(item)
            elif isinstance(item, syntax.RequirementItem):
                self._requirement(item)
        self.diagnostics.raise_any()
        if not self.requirements:
            self.diagnostics.refuse(self.start, "the file has no formulas")
        for name, _, referred in reversed(self.defines):
            if name.text in self.used:
                self.used |= referred
        defines = (Define(*name, leaves, name.text in self.used) for name, leaves, _ in self.defines)
        return Specification(tuple(self.signals), tuple(self.requirements), float_epsilon, tuple(defines))

    def _expand(self, node: syntax.Expression) -> Value | None:
        self.converter.item = node.span
        return complete(self.expander.expand(node))

    def _type(self, node: syntax.TypeName) -> DeclaredType | None:
        base = self.scope.look_up_type(node.base)
        if len(node.sizes) > MAX_NESTING:
            self.diagnostics.refuse(node.base.span, f"arrays nest deeper than the limit of {MAX_NESTING:,}")
        sizes = []
        for written in reversed(node.sizes):
            size = self.numbers.natural(written, "an array's size is an integer literal") if written else None
            if written and size == 0:
                self.diagnostics.report(written.span, "an array has at least one element")
            if written and not size:
                base = None
            sizes.append(size)
        return None if base is None else DeclaredType(base, tuple(sizes))

    def _inputs(self, item: syntax.Declaration) -> None:
        declared = self._type(item.type)
        for name in item.names:
            self.scope.declare(name, declared and self._input(name, declared))

    def _input(self, name: syntax.Name, declared: DeclaredType) -> Meaning:
        base = declared.base
        sizes = [size for size in declared.sizes if size]
        if isinstance(base, StructType):
            return Unusable(
                f"an input cannot be a struct; declare its members and build it with {base.name}(...)"
            )
        if len(sizes) < len(declared.sizes):
            return Unusable("an input array needs a size, as in int[4]")
        if len(self.signals) + math.prod(sizes) > MAX_INPUTS:
            self.diagnostics.refuse(
                name.span, f"there are more than the limit of {MAX_INPUTS:,} input signals"
            )
        if len(sizes) > 1:
            self.converter.item = name.span
            self.converter.spend(math.prod(sizes) * (len(sizes) - 1))
        kind, members = (base, ()) if isinstance(base, Type) else (Type.INT, tuple(base.members.items()))
        indices = product(*([f"[{index}]" for index in range(size)] for size in sizes))
        inputs = [Input(name.text + "".join(index), base) for index in indices]
        self.signals += [Signal(scalar.name, kind, members, span=name.span) for scalar in inputs]
        if not sizes:
            return inputs[0]
        values = [scalar.use(None) for scalar in inputs]
        for size in reversed(sizes):
            values = [Array(tuple(values[start : start + size])) for start in range(0, len(values), size)]
        return values[0]

    def _struct(self, item: syntax.StructItem) -> None:
        members: dict[str, DeclaredType | None] = {}
        sound = True
        for declaration in item.members:
            declared = self._type(declaration.type)
            for text, span in declaration.names:
                if text in members:
                    self.diagnostics.report(span, f"{item.name.text} already has a member '{text}'")
                    sound = False
                members[text] = declared
        self.scope.declare_type(item.name, StructType(item.name.text, members) if sound else None)

    def _enum(self, item: syntax.EnumItem) -> None:
        members: dict[str, int] = {}
        unvalued = count()
        for name, written in item.members:
            if name.text in members:
                self.diagnostics.report(name.span, f"{item.name.text} already has a member '{name.text}'")
            members[name.text] = self._member_value(written) if written else next(unvalued)
            self.scope.declare(name, EnumMember(*name))
        self.scope.declare_type(item.name, EnumType(item.name.text, members))
        self.used |= self.scope.referred

    def _member_value(self, node: syntax.Expression) -> int:
        formula = self.converter.formula(self._expand(node), Type.INT, node.span, "an enum member's value")
        value = constant_value(formula, self.converter.spend) if formula else 0
        if value is None:
            self.diagnostics.report(node.span, "an enum member's value must be a constant")
        return value or 0

    def _define(self, item: syntax.DefineItem) -> None:
        value = self._expand(item.body)
        if value is not None:
            value = named(value, item.name.text)
            parts = scalars(value, lambda looked_at: self.converter.spend(looked_at // 16))
            leaves = tuple(leaf for part in parts if (leaf := self._leaf(part)))
            self.defines.append((item.name, leaves, self.scope.referred))
        self.scope.declare(item.name, value)

    def _leaf(self, scalar: Value) -> Formula | None:
        if isinstance(scalar, Literal):
            return self.converter.literal(scalar, Type.INT if scalar.number in INT_RANGE else Type.FLOAT)
        if isinstance(scalar, EnumValue):
            return scalar.formula
        return scalar if isinstance(scalar, Formula) else None

    def _requirement(self, item: syntax.RequirementItem) -> None:
        label = item.label.text if item.label else ""
        formula = self._formula(item.formula)
        meaning: Meaning = named(formula, label) if formula and label else None
        roles = {Role.PLAIN: formula}
        if item.guarantee:
            if not label:
                self.diagnostics.report(item.span, "a contract needs a label; for implication, write '->'")
            meaning = Unusable("a contract is three requirements, not one formula")
            roles = _contract(
                formula, self._formula(item.guarantee), syntax.cover(item.formula.span, item.span)
            )
        self.used |= self.scope.referred
        first = len(self.requirements)
        self.requirements += [
            Requirement(first + offset, body, label, role, item.span)
            for offset, (role, body) in enumerate(roles.items())
            if body
        ]
        if label:
            self.scope.labels[label] = meaning
        if label or not item.guarantee:
            taken = [label, *(requirement.label for requirement in self.requirements[first:])]
            self._claim(taken, item.label.span if item.label else item.span)

    def _formula(self, node: syntax.Expression) -> Formula | None:
        return self.converter.formula(self._expand(node), Type.BOOL, node.span, "a requirement")

    def _claim(self, labels: list[str], span: Span) -> None:
        """Generated labels count too: results are looked up by label."""
        for label in filter(None, labels):
            earlier = self.labelled.setdefault(label, span)
            if earlier is not span:
                self.diagnostics.report(span, f"the label '{label}' is already used on line {earlier.line}")


def _contract(
    assumption: Formula | None, guarantee: Formula | None, span: Span
) -> dict[Role, Formula | None]:
    if assumption is None or guarantee is None:
        return {}
    return {
        Role.ACTIVE: assumption,
        Role.VALID: apply(Op.IMPLIES, assumption, guarantee, span=span),
        Role.VERIFIED: apply(Op.AND, assumption, guarantee, span=span),
    }
