"""Ways of reading a formula that let one rule cover an operator, its dual and their negations."""

from typing import NamedTuple

from mltlkit.common.formula import Formula, apply, constant
from mltlkit.common.operators import Op

WINDOWS = (Op.GLOBALLY, Op.FINALLY, Op.HISTORICALLY, Op.ONCE)
DUALS = {one: other for op in Op if op.dual for one, other in ((op, op.dual), (op.dual, op))}


def negation(formula: Formula) -> Formula:
    if formula.op is Op.CONSTANT:
        return constant(not formula.value)
    return formula.operands[0] if formula.op is Op.NOT else apply(Op.NOT, formula)


def is_universal(op: Op) -> bool:
    """True for &&, G, H, R and T, which hold unless something refutes them."""
    return op.dual is not None


def truth_of(formula: Formula) -> bool | None:
    return bool(formula.value) if formula.op is Op.CONSTANT else None


class Window(NamedTuple):
    """G, F, H or O."""

    op: Op
    lower: int
    upper: int
    operand: Formula

    def formula(self) -> Formula:
        return apply(self.op, self.operand, lower=self.lower, upper=self.upper)


def window(formula: Formula) -> Window | None:
    """Reads `!G p` as `F !p`, and so on."""
    inner = formula.operands[0] if formula.op is Op.NOT else formula
    if inner.op not in WINDOWS:
        return None
    if inner is formula:
        return Window(inner.op, inner.lower, inner.upper, inner.operands[0])
    return Window(DUALS[inner.op], inner.lower, inner.upper, negation(inner.operands[0]))


def junction(formula: Formula) -> tuple[Op, Formula, Formula]:
    """Reads `p -> q` as `!p || q`."""
    left, right = formula.operands
    return (Op.OR, negation(left), right) if formula.op is Op.IMPLIES else (formula.op, left, right)
