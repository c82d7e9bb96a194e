"""The first stage of a step: C for the nodes that have one value a row."""

import math
from collections.abc import Iterator, Mapping
from pathlib import Path

from mltlkit.common.formula import Value
from mltlkit.common.operators import Type
from mltlkit.compiler.backends.c_interface import render
from mltlkit.compiler.backends.static_c.plan import Plan, Stage
from mltlkit.compiler.backends.static_c.text import Lines, block
from mltlkit.compiler.graph.kinds import Kind
from mltlkit.compiler.graph.nodes import Node, Ref

ASSETS = Path(__file__).parent / "assets"

_FLOAT_OPERATORS = {Kind.ADD: "+", Kind.SUB: "-", Kind.MUL: "*", Kind.DIV: "/"}
_FROM_LIBM = {Kind.MOD: "fmod", Kind.SQRT: "sqrt"} | {kind: kind.word for kind in Kind if kind.platform}
# Each has a function `mltl_WORD_TYPE` in static_int.h.in or static_float.h.in.
_FROM_OUR_HEADERS = frozenset(
    Kind[name]
    for name in """EQ LT LE NEG ABS ADD SUB MUL DIV MOD POW MIN MAX FLOOR CEIL
    BIT_NOT BIT_AND BIT_OR BIT_XOR SHL SHR""".split()  # noqa: SIM905
)
MOVING_OPERATORS = {
    Kind.MOVING_SUM: Kind.ADD,
    Kind.MOVING_AVG: Kind.ADD,
    Kind.MOVING_MIN: Kind.MIN,
    Kind.MOVING_MAX: Kind.MAX,
}


def suffix(kind: Type) -> str:
    return f"{'f' if kind.is_float else 'i'}{kind.bits}"


def literal(kind: Type, value: Value) -> str:
    if kind is Type.BOOL:
        return "true" if value else "false"
    if kind.is_integer:
        if value == kind.least:
            return f"INT{kind.bits}_MIN"
        return str(value) if abs(value) < 1 << 15 else f"INT{kind.bits}_C({value})"
    if not math.isfinite(value):
        bits = int.from_bytes(kind.pack(value), "little")
        return f"mltl_from_bits_{suffix(kind)}(UINT{kind.bits}_C(0x{bits:X}))"
    if kind.bits == 64:
        return repr(value)
    # The shortest decimal that gives the same float.
    decimals = (float(f"{value:.{digits}g}") for digits in range(1, 18))
    return f"{next(each for each in decimals if kind.rounded(each) == value)!r}f"


def uses_libm(node: Node) -> bool:
    return node.type.is_float and node.kind in _FROM_LIBM


class Values:
    """`members` has each input's place in the struct of inputs."""

    def __init__(self, plan: Plan, members: Mapping[str, str]) -> None:
        self._plan = plan
        self._members = members
        read_later = {
            operand.node
            for index in plan.live
            if plan.stages[index] is not Stage.ROW
            for operand in plan.nodes[index].operands
        }
        self.handed_on = {index for index in (*read_later, *plan.reports) if plan.stages[index] is Stage.ROW}
        self._read_here = {
            ref.node for index in plan.of_stage(Stage.ROW) for ref in plan.nodes[index].operands
        }

    def statements(self, index: int) -> Lines:
        node, name = self._plan.nodes[index], self._plan.names[index]
        if index in self.handed_on:
            lines = [f"row->{name} = {self._expression(index)};"]
        elif node.kind in (Kind.INPUT, Kind.CONSTANT):
            lines = []
        elif index in self._read_here:
            lines = [f"const {node.type.c_type} {name} = {self._expression(index)};"]
        else:
            lines = [f"(void){self._expression(index)};"]
        if node.kind is Kind.PREV:
            lines.append(f"monitor->{name} = {self._read(node.operands[1])};")
        if node.may_fault and not self._is_nonzero(node.operands[1]):
            zero = f"mltl_eq_{suffix(node.type)}({self._read(node.operands[1])}, 0)"
            lines += block(f"if ({zero})", ["count_fault(monitor);"])
        return lines

    def initial_values(self) -> Iterator[str]:
        for index, node in enumerate(self._plan.nodes):
            if node.kind is Kind.PREV and self._is_constant(node.operands[0]):
                yield f"monitor->{self._plan.names[index]} = {self._read(node.operands[0], as_literal=True)};"

    def counts_faults(self) -> bool:
        return any(node.may_fault and not self._is_nonzero(node.operands[1]) for node in self._plan.nodes)

    def moving_functions(self) -> Iterator[str]:
        """One for each operator and type that some moving window has."""
        wanted = {
            (MOVING_OPERATORS[node.kind], node.type): None
            for node in self._plan.nodes
            if node.kind in MOVING_OPERATORS and node.upper > 1
        }
        for kind, of_type in wanted:
            pairs = {
                "before_x": ("before", "x"),
                "start_x": ("*block_start", "x"),
                "past_end": ("*past", "*block_end"),
                "older_newer": ("present[older_at]", "*newer"),
            }
            values = {key: f"({_arithmetic(kind, of_type, list(pair))})" for key, pair in pairs.items()}
            values |= {"T": of_type.c_type, "function": _moving_name(kind, of_type), "word": kind.word}
            yield render(ASSETS, "moving.c", values).rstrip()

    def _is_constant(self, ref: Ref) -> bool:
        return self._plan.nodes[ref.node].kind is Kind.CONSTANT

    def _is_nonzero(self, ref: Ref) -> bool:
        return self._is_constant(ref) and self._plan.nodes[ref.node].value != 0

    def _read(self, ref: Ref, *, as_literal: bool = False) -> str:
        node = self._plan.nodes[ref.node]
        if ref.node in self.handed_on and not as_literal:
            text = f"row->{self._plan.names[ref.node]}"
        elif node.kind in (Kind.INPUT, Kind.CONSTANT):
            text = self._expression(ref.node)
        else:
            text = self._plan.names[ref.node]
        return f"!{text}" if ref.negated else f"({text})" if text.startswith("-") else text

    def _expression(self, index: int) -> str:
        node, name = self._plan.nodes[index], self._plan.names[index]
        operands = [self._read(ref) for ref in node.operands]
        match node.kind:
            case Kind.INPUT:
                return f"inputs->{self._members[node.signal]}"
            case Kind.CONSTANT:
                return literal(node.type, node.value)
            case Kind.TAU:
                return "mltl_wrap_i32((uint32_t)last_step)"
            case Kind.PREV if self._is_constant(node.operands[0]):
                return f"monitor->{name}"
            case Kind.PREV:
                return f"(monitor->steps == 0U) ? {operands[0]} : monitor->{name}"
            case Kind.AND:
                return f"mltl_and({operands[0]}, {operands[1]})"
            case Kind.XOR:
                return f"mltl_xor({operands[0]}, {operands[1]})"
            case Kind.TALLY:
                return f"mltl_add_i32({operands[0]}, {operands[1]} ? 1 : 0)"
            case Kind.SELECT:
                return f"{operands[0]} ? {operands[1]} : {operands[2]}"
            case Kind.CONVERT:
                return _conversion(self._plan.graph.operand_types(node)[0], node.type, operands[0])
            case _ if node.kind.moving:
                return _moving(node, name, operands[0])
            case _:
                return _arithmetic(node.kind, self._plan.graph.operand_types(node)[0], operands)


def _arithmetic(kind: Kind, of_type: Type, operands: list[str]) -> str:
    arguments = ", ".join(operands)
    if of_type.is_float and kind in _FLOAT_OPERATORS:
        return f" {_FLOAT_OPERATORS[kind]} ".join(operands)
    if of_type.is_float and kind is Kind.NEG:
        return f"-{arguments}"
    if of_type.is_float and kind in _FROM_LIBM:
        return f"{_FROM_LIBM[kind]}{'f' * (of_type.bits == 32)}({arguments})"
    if kind in _FROM_OUR_HEADERS:
        return f"mltl_{kind.word}_{suffix(of_type)}({arguments})"
    raise _no_translation(kind)


def _conversion(source: Type, target: Type, operand: str) -> str:
    if source.is_float and target.is_integer:
        return f"mltl_truncate_{suffix(source)}_to_{suffix(target)}({operand})"
    if target.is_integer and target.bits < source.bits:
        return f"mltl_wrap_{suffix(target)}((u{target.c_type}){operand})"
    return f"({target.c_type}){operand}"


def _moving(node: Node, name: str, operand: str) -> str:
    length = f"{node.upper}U"
    if node.kind is Kind.MOVING_COUNT:
        state = f"&monitor->{name}_total, monitor->{name}_line, &monitor->{name}_oldest"
        return f"mltl_moving_count({state}, {length}, {operand})"
    if node.kind not in MOVING_OPERATORS:
        raise _no_translation(node.kind)
    if node.upper == 1:
        return operand
    function = _moving_name(MOVING_OPERATORS[node.kind], node.type)
    result = f"{function}(monitor->{name}, &monitor->{name}_position, {length}, monitor->steps, {operand})"
    if node.kind is Kind.MOVING_AVG:
        return f"{result} / ({node.type.c_type})mltl_window_filled(monitor->steps, {length})"
    return result


def _moving_name(kind: Kind, of_type: Type) -> str:
    return f"moving_{kind.word}_of_{suffix(of_type)}"


def _no_translation(kind: Kind) -> NotImplementedError:
    return NotImplementedError(f"the static back end has no C for the kind {kind.name}")
