"""The fields of a static monitor, and its size."""

from collections.abc import Iterator
from typing import NamedTuple

from mltlkit.common.errors import CompileError
from mltlkit.common.limits import MAX_ARENA_BYTES, UNBOUNDED
from mltlkit.compiler.backends.static_c.plan import WORD_STEPS, Plan, Stage, words
from mltlkit.compiler.backends.static_c.text import formula_of
from mltlkit.compiler.graph.kinds import Kind

MOVING_RESULTS = 3  # the cells that a moving window has beyond its values


class Field(NamedTuple):
    c_type: str
    name: str
    alignment: int
    item_bytes: int
    purpose: str
    length: int = 0  # of an array
    node: int | None = None

    @property
    def size(self) -> int:
        return self.item_bytes * max(self.length, 1)

    @property
    def declaration(self) -> str:
        return f"{self.c_type} {self.name}{f'[{self.length}]' if self.length else ''}; /* {self.purpose} */"


def state_fields(plan: Plan, prefix: str) -> list[Field]:
    """In the order of the struct: widest first, which leaves no gaps. Refuses a monitor past the limit."""
    fields = [
        _unsigned(64, "steps", "taken so far"),
        _unsigned(8, "phase", "unstarted, running or finished"),
    ]
    if any(node.may_fault for node in plan.nodes):
        fields.append(_unsigned(64, "first_fault", "the step of the first division by zero"))
        fields.append(_unsigned(32, "faults", "how many there were"))
    fields += [field._replace(node=index) for index in plan.live for field in _fields_of(plan, index, prefix)]
    if ram_bytes(fields) > MAX_ARENA_BYTES:
        largest = max(fields, key=lambda field: field.size)
        assert largest.node is not None
        node = plan.nodes[largest.node]
        steps = plan.backlogs.get(largest.node) or (node.lower if node.is_stream else node.upper)
        # A value of the row is kept only as a stream, and the bytecode blames that place too.
        atoms = (index for index, each in enumerate(plan.nodes) if each.kind is Kind.ATOM)
        blamed = next(
            (atom for atom in atoms if plan.nodes[atom].operands[0].node == largest.node), largest.node
        )
        raise CompileError.at(
            plan.graph.spans[blamed],
            f"this would have to be kept for {steps:,} steps, in a monitor of {ram_bytes(fields):,} bytes; "
            f"the limit is {MAX_ARENA_BYTES:,} bytes",
        )
    return sorted(fields, key=lambda field: -field.alignment)


def ram_bytes(fields: list[Field]) -> int:
    return -(-sum(field.size for field in fields) // 8) * 8


def _unsigned(bits: int, name: str, purpose: str, length: int = 0) -> Field:
    return Field(f"uint{bits}_t", name, bits // 8, bits // 8, purpose, length)


def _fields_of(plan: Plan, index: int, prefix: str) -> Iterator[Field]:
    node, name, stage = plan.nodes[index], plan.names[index], plan.stages[index]
    bits, count = plan.count_bits, plan.count_bits // 8
    if node.kind is Kind.PREV:
        yield Field(node.type.c_type, name, node.type.size, node.type.size, "its operand on the row before")
    elif node.kind is Kind.MOVING_COUNT:
        yield _unsigned(32, f"{name}_line", f"the last {node.upper} values", words(node.upper))
        yield _unsigned(bits, f"{name}_oldest", "where the next one goes")
        yield Field("int32_t", f"{name}_total", 4, 4, "how many of them are true")
    elif node.kind.moving and node.upper > 1:
        cells = node.upper // 2 * 2 + MOVING_RESULTS
        yield Field(
            node.type.c_type, name, node.type.size, node.type.size, f"a window of {node.upper}", cells
        )
        yield _unsigned(32, f"{name}_position", "where the next value goes")
    elif stage is Stage.PROMPT and node.kind.looks_back:
        if node.upper == UNBOUNDED:
            yield Field("bool", f"{name}_holds", 1, 1, formula_of(plan, index))
        elif node.upper > node.lower:
            yield _unsigned(bits, f"{name}_left", formula_of(plan, index))
        if node.lower:
            length = words(node.lower) if node.lower > WORD_STEPS else 0
            yield _unsigned(32, f"{name}_line", f"delays {name} by {node.lower}", length)
        if node.lower > WORD_STEPS:
            yield _unsigned(bits, f"{name}_oldest", "in that line")
    elif stage is Stage.LATE and node.kind.looks_back:
        yield Field(f"{prefix}_history", f"{name}_history", count, 4 * count, "what it has read")
    elif stage is Stage.LATE and node.kind.looks_ahead:
        for operand in "pq"[-len(node.operands) :]:
            yield _unsigned(bits, f"{name}_{operand}_at", f"how far it has read its {operand}")

    purpose = formula_of(plan, index) if node.is_stream else "its past values"
    if index in plan.readers:
        yield Field(f"{prefix}_queue", f"{name}_queue", count, 3 * count, purpose)
        if plan.rings[index]:
            yield _unsigned(32, f"{name}_ring", "steps that wait for a reader", words(plan.rings[index]))
    elif stage.waits:
        yield _unsigned(bits, f"{name}_end", f"the first open step of {purpose}")
