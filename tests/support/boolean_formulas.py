"""Random formulas over the boolean signals p and q."""

from mltlkit.common.formula import apply, constant, signal
from mltlkit.common.operators import Family, Op

_FAMILIES = (Family.LOGIC, Family.FUTURE, Family.PAST, Family.FOLD, Family.COUNT)
OPERATORS = [op for op in Op if op.family in _FAMILIES]


def random_formula(generator, depth, bounds):
    if depth == 0:
        leaf = signal(generator.choice("pq"))
        return apply(Op.PREV, constant(True), leaf) if generator.random() < 0.2 else leaf
    op = generator.choice(OPERATORS)
    operands = [random_formula(generator, generator.randrange(depth), bounds) for _ in range(op.arity or 3)]
    if op.family is Family.COUNT:
        operands.insert(0, constant(generator.randrange(-1, 5)))
    lower, upper = sorted(generator.choices(bounds, k=2)) if op.temporal else (0, 0)
    return apply(op, *operands, lower=lower, upper=upper)
