"""Seeded random boolean specifications and traces."""

import os
import random

from mltlkit.common.formula import Signal, apply, constant, signal
from mltlkit.common.operators import Family, Op, Type
from mltlkit.common.specification import Requirement, Specification

EFFORT = int(os.environ.get("MLTLKIT_TEST_EFFORT", "1"))
TENSES = {"future": [Family.FUTURE], "past": [Family.PAST], "mixed": [Family.FUTURE, Family.PAST]}


def seeded(*parts, count):
    for case in range(count * EFFORT):
        print("case", case)
        yield random.Random(repr((*parts, case)))


def random_specification(rng, tense, bounds):
    """Later nodes pick their operands among all the earlier ones, so subformulas are shared."""
    temporal = [op for op in Op if op.family in TENSES[tense]]
    timeless = [op for op in Op if op.family in (Family.LOGIC, Family.FOLD, Family.COUNT)]
    pool = [signal(name) for name in "pqrpq"] + [constant(rng.random() < 0.5)]
    for _ in range(rng.randint(1, 7)):
        op = rng.choice(temporal if rng.random() < 0.65 else timeless)
        arity = op.arity or rng.randint(1, 4)
        operands = [rng.choice(pool[-3:] if rng.random() < 0.5 else pool) for _ in range(arity)]
        if op.family is Family.COUNT:
            operands.insert(0, constant(rng.randint(-1, arity + 1)))
        lower = rng.choice([0, rng.choice(bounds)]) if op.temporal else 0
        pool.append(apply(op, *operands, lower=lower, upper=lower + op.temporal * rng.choice(bounds)))
    formulas = [pool[-1], *rng.sample(pool, rng.randint(0, 2))]
    requirements = tuple(Requirement(number, formula) for number, formula in enumerate(formulas))
    return Specification(tuple(Signal(name, Type.BOOL) for name in "pqr"), requirements)


def random_column(rng, rows):
    leave = [rng.choice([0.5, 0.5, 0.1, 0.02, 0.005]) for _ in range(2)]
    column = [rng.random() < 0.5]
    while len(column) < rows:
        column.append(column[-1] ^ (rng.random() < leave[column[-1]]))
    return column[:rows]
