"""Seeded random boolean specifications and traces."""

import os
import random
from dataclasses import replace

from mltlkit.common.formula import Signal
from mltlkit.common.formula_tools import rebuilt
from mltlkit.common.limits import UNBOUNDED
from mltlkit.common.operators import Family, Type
from mltlkit.common.specification import Requirement, Specification
from support.random_formulas import CONNECTIVES, Formulas, of_families

EFFORT = int(os.environ.get("MLTLKIT_TEST_EFFORT", "1"))
BOOLEANS = {Type.BOOL: "pqr"}
TENSES = {"future": [Family.FUTURE], "past": [Family.PAST], "mixed": [Family.FUTURE, Family.PAST]}


def seeded(*parts, count):
    for case in range(count * EFFORT):
        print("case", case)
        yield random.Random(repr((*parts, case)))


def random_specification(rng, tense, bounds):
    """The first requirement is the largest. Any others are parts of it, so subformulas are shared."""
    source = Formulas(rng, CONNECTIVES + of_families(*TENSES[tense]), bounds, BOOLEANS, temporal=0.65)
    whole = source.formula(rng.randint(1, 4))
    formulas = [whole, *rng.choices([*source.made, source.leaf(Type.BOOL)], k=rng.randint(0, 2))]
    requirements = tuple(Requirement(number, formula) for number, formula in enumerate(formulas))
    return Specification(tuple(Signal(name, Type.BOOL) for name in "pqr"), requirements)


def unbounded_specification(rng, tense, bounds):
    """The same, with about half of the upper bounds taken away."""

    def widen(_, node):
        return replace(node, upper=UNBOUNDED) if node.op.temporal and rng.random() < 0.5 else node

    spec = random_specification(rng, tense, bounds)
    formulas = rebuilt([each.formula for each in spec.requirements], widen)
    return replace(spec, requirements=tuple(map(Requirement, range(len(formulas)), formulas)))


def random_column(rng, rows):
    leave = [rng.choice([0.5, 0.5, 0.1, 0.02, 0.005]) for _ in range(2)]
    column = [rng.random() < 0.5]
    while len(column) < rows:
        column.append(column[-1] ^ (rng.random() < leave[column[-1]]))
    return column[:rows]
