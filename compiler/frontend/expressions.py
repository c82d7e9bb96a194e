"""Expands an expression into a value: names are looked up, types checked and aggregators unrolled."""

from dataclasses import replace

from mltlkit.common.formula import Formula, apply, constant
from mltlkit.common.limits import MAX_NESTING
from mltlkit.common.operators import Family, Op, Type
from mltlkit.common.source import Span
from mltlkit.common.suggestions import suggestion
from mltlkit.compiler.frontend import syntax
from mltlkit.compiler.frontend.conversions import Converter
from mltlkit.compiler.frontend.literals import Numbers
from mltlkit.compiler.frontend.operations import Operand, Operations
from mltlkit.compiler.frontend.scope import Scope
from mltlkit.compiler.frontend.values import (
    Array,
    DeclaredType,
    EnumMember,
    Literal,
    Struct,
    StructType,
    Task,
    Value,
    base_of,
    describe,
    rank_of,
)

_FUNCTIONS = {op.symbol: op for op in Op if op.level == 1 and op.arity}
_ON_VALUES = (Family.ARITHMETIC, Family.COMPARISON, Family.MEMORY)
_INDEX_RULE = "an index is an integer literal that is not negative"


class Expander:
    def __init__(self, scope: Scope, numbers: Numbers, converter: Converter) -> None:
        self.scope = scope
        self.numbers = numbers
        self.converter = converter
        self.operations = Operations(converter)
        self.report = scope.diagnostics.report

    def expand(self, node: syntax.Expression) -> Task:
        while isinstance(node, syntax.Group):
            node = node.inner
        self.converter.spend(1)
        if isinstance(node, syntax.Name):
            return self.scope.look_up(node)
        if isinstance(node, syntax.Operation):
            return (yield from self._operation(node))
        if isinstance(node, syntax.Integer):
            return self.numbers.integer(node)
        if isinstance(node, syntax.Decimal):
            return self.numbers.decimal(node)
        if isinstance(node, syntax.Builtin):
            return self._builtin(node.span)
        if isinstance(node, syntax.Index):
            return self._index(node, (yield self.expand(node.array)))
        if isinstance(node, syntax.Member):
            return self._member(node, (yield self.expand(node.struct)))
        if isinstance(node, syntax.Braces):
            return (yield from self._braces(node))
        if isinstance(node, syntax.Call):
            return (yield from self._call(node))
        return (yield from self._aggregate(node))

    def _builtin(self, span: Span) -> Value | None:
        if span.text == "M":
            self.report(span, "M stands only for a bound of an interval")
            return None
        return apply(Op.TAU, span=span) if span.text == "TAU" else constant(span.text == "true", span)

    def _operation(self, node: syntax.Operation) -> Task:
        op, span = node.op, node.span
        if op.family in _ON_VALUES:
            operands = []
            for operand in node.operands:
                if (value := (yield self.expand(operand))) is not None:
                    operands.append(Operand(value, operand.span))
            if len(operands) < len(node.operands):
                return None
            if op.family is Family.COMPARISON and isinstance(operands[0].value, Array):
                return (yield self.operations.on_arrays(op, operands[0], operands[1], span))
            return self.operations.on_scalars(op, operands, span)
        formulas = []
        for operand in node.operands:
            value = yield self.expand(operand)
            if formula := self.converter.formula(
                value, Type.BOOL, operand.span, f"an operand of '{op.symbol}'"
            ):
                formulas.append(formula)
        bounds = self.numbers.interval(node.interval) if node.interval else (0, 0)
        if bounds is None or len(formulas) < len(node.operands):
            return None
        return Formula(op, Type.BOOL, tuple(formulas), *bounds, span=span)

    def _index(self, node: syntax.Index, array: Value | None) -> Value | None:
        first = self.numbers.natural(node.first, _INDEX_RULE)
        last = first if node.last is None else self.numbers.natural(node.last, _INDEX_RULE)
        if array is None or first is None or last is None:
            return None
        if not isinstance(array, Array):
            self.report(node.array.span, f"only an array has elements, but this is {describe(array)}")
        elif first > last:
            self.report(node.span, f"this slice is reversed: {first} is above {last}")
        elif last >= len(array.elements):
            limit = len(array.elements) - 1
            self.report((node.last or node.first).span, f"index {last} is out of range: the last is {limit}")
        elif node.last is None:
            element = array.elements[first]
            # An input array's elements have no text of their own until one is picked.
            return (
                replace(element, span=node.span)
                if isinstance(element, Formula) and not element.span
                else element
            )
        else:
            self.converter.spend((last - first) // 16)
            return Array(array.elements[first : last + 1])
        return None

    def _member(self, node: syntax.Member, struct: Value | None) -> Value | None:
        text, span = node.name
        if isinstance(struct, Struct) and text in struct.members:
            return struct.members[text]
        if isinstance(struct, Struct):
            self.report(span, f"{struct.type.name} has no member '{text}'{suggestion(text, struct.members)}")
        elif struct is not None:
            self.report(node.struct.span, f"only a struct has members, but this is {describe(struct)}")
        return None

    def _braces(self, node: syntax.Braces) -> Task:
        found = []
        for element in node.elements:
            if (value := (yield self.expand(element))) is not None:
                found.append(Operand(value, element.span))
        typed = next((value for value, _ in found if base_of(value) is not None), None)
        if typed is None and len(found) < len(node.elements):
            return None
        model = typed or found[0].value
        rank = rank_of(model)
        if rank >= MAX_NESTING:
            self.scope.diagnostics.refuse(node.span, f"arrays nest deeper than the limit of {MAX_NESTING:,}")
        if isinstance(model, EnumMember):
            self.report(node.span, "an array cannot hold only enum members, which have no type of their own")
            return None
        wanted = DeclaredType(base_of(model) or Type.INT, (None,) * rank)
        elements = []
        for value, span in found:
            # Among themselves literals stay literals, which may yet stand for floats.
            alike = rank_of(value) == rank and base_of(value) is base_of(model)
            if alike and (typed or isinstance(value, Literal | Array)):
                elements.append(value)
            elif fitted := (yield self.converter.fit(value, wanted, span, "each element of this array")):
                elements.append(fitted)
        return Array(tuple(elements)) if len(elements) == len(node.elements) else None

    def _call(self, node: syntax.Call) -> Task:
        name = node.callee.text
        op = _FUNCTIONS.get(name)
        if op and op.arity == len(node.arguments):
            return (yield from self._operation(syntax.Operation(op, node.arguments, None, node.span)))
        arguments = []
        for argument in node.arguments:
            arguments.append((yield self.expand(argument)))
        kind = self.scope.types.get(name)
        if op:
            usage = "prev(first value, expression)" if op is Op.PREV else f"{name}(expression)"
            self.report(node.span, f"wrong number of arguments; write {usage}")
        elif isinstance(kind, StructType):
            return (yield from self._build_struct(kind, node, arguments))
        elif kind is not None or name not in self.scope.types:
            self._not_callable(node)
        return None

    def _not_callable(self, node: syntax.Call) -> None:
        name, span = node.callee
        if self.scope.knows(name) and "\n" in node.span.text.partition("(")[0]:
            self.report(span._replace(start=span.end), "missing ';'")
        elif name == "rate":
            argument = node.arguments[0].span.text if node.arguments else "x"
            argument = argument if argument.isidentifier() else "x"
            self.report(span, f"rate is no longer in the language; write {argument} - prev(0, {argument})")
        elif self.scope.knows(name) or name in self.scope.types:
            self.report(span, f"'{name}' is neither a struct nor a function, so it takes no arguments")
        else:
            structs = (text for text, kind in self.scope.types.items() if isinstance(kind, StructType))
            aggregators = (op.symbol for op in Op if op.arity is None)
            self.scope.unknown(node.callee, "struct or function", [*structs, *_FUNCTIONS, *aggregators])

    def _build_struct(self, kind: StructType, node: syntax.Call, arguments: list[Value | None]) -> Task:
        if len(arguments) != len(kind.members):
            counts = f"{len(kind.members)} in all, but it is given {len(arguments)}"
            self.report(node.span, f"{kind.name} takes one argument for each member, {counts}")
            return None
        members = {}
        for (name, wanted), value, argument in zip(
            kind.members.items(), arguments, node.arguments, strict=True
        ):
            if wanted is None or value is None:
                continue
            if fitted := (yield self.converter.fit(value, wanted, argument.span, f"{kind.name}.{name}")):
                members[name] = fitted
        return Struct(kind, members) if len(members) == len(arguments) else None

    def _aggregate(self, node: syntax.Aggregate) -> Task:
        op = node.op
        array = yield self.expand(node.array)
        if array is not None and not isinstance(array, Array):
            self.report(node.array.span, f"{op.symbol} ranges over an array, but this is {describe(array)}")
        number = None
        if (node.number is None) == (op.family is Family.COUNT):
            usage = f"{op.symbol}(x: array{'' if node.number else ', count'})(body)"
            self.report(node.span, f"wrong number of arguments; write {usage}")
            array = None
        elif node.number:
            value = yield self.expand(node.number)
            number = self.converter.formula(value, Type.INT, node.number.span, f"the count of {op.symbol}")

        # Without an array the body is still checked, once, for errors of its own.
        elements = array.elements if isinstance(array, Array) else (None,)
        self.converter.spend(len(elements))
        variables, name = self.scope.variables, node.variable.text
        shadowed = {name: variables[name]} if name in variables else {}
        expanded: dict[int, Formula | None] = {}
        for element in elements:
            if id(element) not in expanded:
                variables[name] = element
                value = yield self.expand(node.body)
                place = f"the body of {op.symbol}"
                expanded[id(element)] = self.converter.formula(value, Type.BOOL, node.body.span, place)
        del variables[name]
        variables.update(shadowed)

        bodies = [body for element in elements if (body := expanded[id(element)])]
        if not isinstance(array, Array) or len(bodies) < len(elements):
            return None
        if node.number is None:
            return apply(op, *bodies, span=node.span)
        return number and self.operations.count(op, number, bodies, (node.number.span, node.span))
