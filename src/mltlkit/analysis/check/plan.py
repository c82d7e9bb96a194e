"""What to check: a program, and which of its ids make up each thing that the user wrote."""

from collections.abc import Sequence
from dataclasses import replace
from fnmatch import fnmatchcase
from typing import NamedTuple

from mltlkit.analysis.triggers import triggers
from mltlkit.common.errors import Error
from mltlkit.common.formula import Formula, walk
from mltlkit.common.specification import Requirement, Role, Specification
from mltlkit.common.suggestions import suggestion
from mltlkit.monitor_c.program import Program


class Item(NamedTuple):
    """A requirement, or a whole contract. It is violated where `id` is false."""

    name: str
    id: int  # of a contract, the VALID one, which stands between its ACTIVE and its VERIFIED id
    is_contract: bool
    triggers: tuple[tuple[Formula, int], ...] = ()  # each with the hidden id that watches it
    description: str = ""

    @property
    def ids(self) -> range:
        return range(self.id - self.is_contract, self.id + self.is_contract + 1)


class Plan(NamedTuple):
    program: Program
    items: tuple[Item, ...]
    ids: int  # how many of the program's ids are the user's own
    specification: Specification | None = None  # None for bytecode
    ignored: frozenset[str] = frozenset()  # inputs that no item is known to read
    warnings: tuple[str, ...] = ()  # from compiling the specification


def plan_specification(specification: Specification, origin: str) -> Plan:
    from mltlkit.compiler.pipeline import ON_THE_HOST, build_bytecode

    requirements = list(specification.requirements)
    items = []
    for each in specification.requirements:
        if each.role in (Role.PLAIN, Role.VALID):
            hidden = [Requirement(len(requirements) + n, node) for n, node in enumerate(triggers(each))]
            requirements += hidden
            watched = tuple((trigger.formula, trigger.id) for trigger in hidden)
            items.append(
                Item(each.name or each.label, each.id, each.role is Role.VALID, watched, each.description)
            )
    program = Program(
        build_bytecode(replace(specification, requirements=tuple(requirements)), ON_THE_HOST), origin
    )
    return Plan(program, tuple(items), len(specification.requirements), specification)


def plan_program(program: Program) -> Plan:
    contracts = program.contracts
    items = (
        Item(contracts.get(id, label), id, id in contracts)
        for id, label in enumerate(program.labels)
        if id + 1 not in contracts and id - 1 not in contracts
    )
    return Plan(program, tuple(items), len(program.labels))


def selected(plan: Plan, patterns: Sequence[str]) -> Plan:
    """Only the items that a label, an id or a shell pattern names.

    The program stays whole, so that a trace is read just as it would be without a selection.
    """
    chosen: set[int] = set()
    for pattern in patterns:
        # A label may itself hold a pattern's signs, or be a number.
        found = (
            [item for item in plan.items if item.name == pattern]
            or [item for item in plan.items if pattern in map(str, item.ids)]
            or [item for item in plan.items if fnmatchcase(item.name, pattern)]
        )
        if not found:
            advice = suggestion(pattern, (item.name for item in plan.items))
            raise Error(f"{plan.program.origin}: error: no requirement matches {pattern!r}{advice}")
        chosen.update(item.id for item in found)
    plan = plan._replace(items=tuple(item for item in plan.items if item.id in chosen))
    if plan.specification is None:
        return plan
    read = {node.signal for node in walk(plan.specification.requirements[id].formula for id in chosen)}
    return plan._replace(ignored=frozenset(each.name for each in plan.program.signals) - read)
