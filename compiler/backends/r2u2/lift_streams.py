"""From the temporal engine's instructions back to requirements."""

from mltlkit.common.formula import Formula, apply, constant
from mltlkit.common.operators import Op, Type
from mltlkit.common.specification import Requirement, Role, Specification
from mltlkit.compiler.backends.r2u2.instructions import (
    Assembly,
    Kind,
    Label,
    Operand,
    StreamCode,
    StreamInstruction,
)
from mltlkit.compiler.backends.r2u2.lift_values import Columns, lift_atoms
from mltlkit.compiler.backends.r2u2.packing import damaged
from mltlkit.compiler.backends.r2u2.recurrence import WINDOWS, match_recurrence

_UNARY_FORMS = {window: op for op, window in WINDOWS.items()}


def lift(assembly: Assembly) -> Specification:
    columns = Columns("s" if assembly.values else "a")
    lifter = _Lifter(columns, lift_atoms(assembly.values, columns) if assembly.values else None)
    roots: list[tuple[int, Formula]] = []
    needed = _needed(assembly.streams)
    for index in sorted(needed):
        instruction = needed[index]
        lifter.streams[index] = formula = lifter.formula(instruction)
        if instruction.code is StreamCode.RETURN:
            roots.append((instruction.right.value, formula))
    formulas = dict(roots)
    if not roots or sorted(id for id, _ in roots) != list(range(len(roots))):
        raise damaged("its requirements are not numbered 0, 1, 2 and so on")
    names = _names(assembly.labels, len(roots))
    requirements = (Requirement(id, formulas[id], *names[id]) for id in range(len(roots)))
    return Specification(columns.signals(), tuple(requirements))


def _needed(streams: list[StreamInstruction]) -> dict[int, StreamInstruction]:
    """The instructions that a verdict depends on, with each loop folded into the operator it stands for."""
    needed = {}
    wanted = {index for index, it in enumerate(streams) if it.code is StreamCode.RETURN}
    for index in reversed(range(len(streams))):
        if index in wanted:
            needed[index] = instruction = match_recurrence(streams, index) or streams[index]
            if any(source >= index for source in instruction.inputs):
                raise damaged(f"instruction {index} reads a later one")
            wanted.update(instruction.inputs)
    return needed


class _Lifter:
    def __init__(self, columns: Columns, atoms: dict[int, Formula] | None) -> None:
        self.streams: dict[int, Formula] = {}
        self._columns = columns
        self._atoms = atoms

    def formula(self, instruction: StreamInstruction) -> Formula:
        code, left, right, lower, upper = instruction
        op = code.op
        if op is None:
            return self._operand(left)
        if (code, left) in _UNARY_FORMS:
            return apply(_UNARY_FORMS[code, left], self._operand(right), lower=lower, upper=upper)
        if op is Op.IFF and left == right and left.kind is Kind.ATOM:
            return constant(True)  # the writer's clock, which needs no column
        operands = [self._operand(operand) for operand in (left, right)[: op.arity]]
        if op is Op.IFF and operands[1].op is Op.CONSTANT and operands[1].value:
            return operands[0]
        return apply(op, *operands, lower=lower, upper=upper)

    def _operand(self, operand: Operand) -> Formula:
        kind, value = operand
        if kind is Kind.STREAM:
            return self.streams[value]
        if kind is Kind.LITERAL:
            return constant(bool(value))
        if kind is Kind.ABSENT:
            raise damaged("an instruction lacks an operand")
        if self._atoms is None:
            return self._columns.load(value, Type.BOOL)
        if value not in self._atoms:
            raise damaged(f"atom {value} is read but never stored")
        return self._atoms[value]


def _names(labels: list[Label], count: int) -> list[tuple[str, Role]]:
    names = [("", Role.PLAIN)] * count
    spelt = sorted((label.ids[0], label.name) for label in labels if len(label.ids) == 1)
    if labels and [id for id, _ in spelt] != list(range(count)):
        raise damaged("its labels do not match its requirements")
    for id, name in spelt:
        names[id] = ("" if name == f"__f{id}__" else name, Role.PLAIN)
    for name, ids in labels:
        if len(ids) == 1:
            continue
        if ids != tuple(range(ids[0], min(ids[0] + 3, count))):
            raise damaged(f"the contract {name} does not have three consecutive ids")
        for id, role in zip(ids, (Role.ACTIVE, Role.VALID, Role.VERIFIED), strict=True):
            if names[id][1] is not Role.PLAIN:
                raise damaged(f"id {id} belongs to two contracts")
            names[id] = (name, role)
    return names
