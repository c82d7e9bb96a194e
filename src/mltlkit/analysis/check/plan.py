"""What to check: a program, and which of its ids make up each thing that the user wrote."""

from dataclasses import replace
from typing import NamedTuple

from mltlkit.analysis.triggers import triggers
from mltlkit.common.formula import Formula
from mltlkit.common.specification import Requirement, Role, Specification
from mltlkit.monitor_c.program import Program


class Item(NamedTuple):
    """A requirement, or a whole contract. It is violated where `id` is false."""

    name: str
    id: int  # of a contract, the VALID one, which stands between its ACTIVE and its VERIFIED id
    is_contract: bool
    triggers: tuple[tuple[Formula, int], ...] = ()  # each with the hidden id that watches it


class Plan(NamedTuple):
    program: Program
    items: tuple[Item, ...]
    ids: int  # how many of the program's ids are the user's own
    specification: Specification | None = None  # None for bytecode


def plan_specification(specification: Specification, origin: str) -> Plan:
    from mltlkit.compiler.pipeline import build_bytecode

    requirements = list(specification.requirements)
    items = []
    for each in specification.requirements:
        if each.role in (Role.PLAIN, Role.VALID):
            hidden = [Requirement(len(requirements) + n, node) for n, node in enumerate(triggers(each))]
            requirements += hidden
            watched = tuple((trigger.formula, trigger.id) for trigger in hidden)
            items.append(Item(each.name or each.label, each.id, each.role is Role.VALID, watched))
    program = Program(build_bytecode(replace(specification, requirements=tuple(requirements))), origin)
    return Plan(program, tuple(items), len(specification.requirements), specification)


def plan_program(program: Program) -> Plan:
    contracts = program.contracts
    items = (
        Item(contracts.get(id, label), id, id in contracts)
        for id, label in enumerate(program.labels)
        if id + 1 not in contracts and id - 1 not in contracts
    )
    return Plan(program, tuple(items), len(program.labels))
