"""The second stage of a step: C for past operators, and what stands above them, that never wait."""

from mltlkit.common.limits import UNBOUNDED
from mltlkit.compiler.backends.static_c.plan import WORD_STEPS, Plan
from mltlkit.compiler.backends.static_c.text import Lines, comment, formula_of
from mltlkit.compiler.graph.kinds import Kind
from mltlkit.compiler.graph.nodes import Node, Ref


def row_value(plan: Plan, ref: Ref) -> str:
    return f"{'!' * ref.negated}row->{plan.names[ref.node]}"


def row_fields(plan: Plan, index: int) -> list[str]:
    """An operator with a lower bound also hands on its value before the delay."""
    name, node = plan.names[index], plan.nodes[index]
    return [name, f"{name}_undelayed"] if node.kind.looks_back and 0 < node.lower < node.upper else [name]


def step(plan: Plan, index: int) -> Lines:
    node, name = plan.nodes[index], plan.names[index]
    operands = [row_value(plan, ref) for ref in node.operands]
    match node.kind:
        case Kind.STREAM_AND:
            return [f"row->{name} = mltl_and({', '.join(operands)});"]
        case Kind.STREAM_XOR:
            return [f"row->{name} = mltl_xor({', '.join(operands)});"]
        case Kind.COUNT:
            return [
                f"uint32_t {name} = 0U;",
                *(f"{name} += mltl_one_if({operand});" for operand in operands),
                f"row->{name} = mltl_within({name}, {node.lower}U, {node.upper}U);",
            ]
        case Kind.ONCE | Kind.SINCE:
            return [*comment(formula_of(plan, index)), *_window_step(plan, index, ["true", *operands][-2:])]
        case _:
            raise NotImplementedError(f"the static back end has no prompt form of {node.kind.name}")


def _window_step(plan: Plan, index: int, operands: list[str]) -> Lines:
    node, name = plan.nodes[index], plan.names[index]
    target = f"row->{row_fields(plan, index)[-1]}"
    if node.upper == UNBOUNDED:
        lines = [f"{target} = mltl_since_ever_step(&monitor->{name}_holds, {', '.join(operands)});"]
    elif node.upper > node.lower:
        width = f"{node.upper - node.lower}U"
        lines = [f"{target} = mltl_since_step(&monitor->{name}_left, {width}, {', '.join(operands)});"]
    else:
        lines = [] if node.lower else [f"{target} = {operands[1]};"]
    delayed = f"{node.lower}U, {_undelayed(plan, index)}"
    if node.lower > WORD_STEPS:
        line = f"monitor->{name}_line, &monitor->{name}_oldest"
        lines.append(f"row->{name} = mltl_long_delay_step({line}, {delayed});")
    elif node.lower:
        lines.append(f"row->{name} = mltl_short_delay_step(&monitor->{name}_line, {delayed});")
    return lines


def calm(plan: Plan, index: int) -> Lines:
    """Lowers `repeats` to the number for which this node keeps its value."""
    node, name = plan.nodes[index], plan.names[index]
    lines = []
    if _has_counter(node):
        goal = row_value(plan, node.operands[-1])
        lines.append(f"repeats = mltl_since_calm(monitor->{name}_left, {goal}, repeats);")
    if node.kind.looks_back and node.lower:
        rest = f"{node.lower}U, row->{name}, repeats"
        if node.lower > WORD_STEPS:
            lines.append(
                f"repeats = mltl_long_delay_calm(monitor->{name}_line, monitor->{name}_oldest, {rest});"
            )
        else:
            lines.append(f"repeats = mltl_short_delay_calm(monitor->{name}_line, {rest});")
    return lines


def repeat(plan: Plan, index: int) -> Lines:
    node, name = plan.nodes[index], plan.names[index]
    lines = []
    if _has_counter(node):
        lines.append(
            f"mltl_since_repeat(&monitor->{name}_left, {row_value(plan, node.operands[-1])}, repeats);"
        )
    if node.kind.looks_back and node.lower > WORD_STEPS:
        oldest = f"monitor->{name}_oldest"
        line = f"monitor->{name}_line, {node.lower}U, {oldest}"
        lines.append(f"{oldest} = mltl_ring_fill({line}, repeats, {_undelayed(plan, index)});")
    return lines


def _has_counter(node: Node) -> bool:
    return node.kind.looks_back and node.lower < node.upper < UNBOUNDED


def _undelayed(plan: Plan, index: int) -> str:
    node = plan.nodes[index]
    if node.lower == node.upper:
        return row_value(plan, node.operands[-1])
    return f"row->{plan.names[index]}_undelayed"
