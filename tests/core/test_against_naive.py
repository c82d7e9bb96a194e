"""Random formulas and traces: after every feed, the core has said exactly what the naive evaluator knows."""

import os
import random

import pytest

from mltlkit.common.bytecode import encode
from mltlkit.common.formula import Signal, apply, constant, signal
from mltlkit.common.operators import Family, Op, Type
from mltlkit.common.specification import Requirement, Specification
from mltlkit.compiler.backend import sizing
from mltlkit.compiler.backend.arena import arena_bytes
from mltlkit.compiler.options import Options
from mltlkit.compiler.pipeline import build_image
from support import naive

EFFORT = int(os.environ.get("MLTLKIT_TEST_EFFORT", "1"))
EDGES = [0, 1, 2, 31, 32, 33, 63, 64, 65, 127, 128, 129]
TENSES = {"future": [Family.FUTURE], "past": [Family.PAST], "mixed": [Family.FUTURE, Family.PAST]}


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


def check(driver, rng, specification, rows, block, compared_share):
    image = build_image(specification, Options(rewrite=rng.random() < 0.5, cse=rng.random() < 0.7))
    size = driver.load(encode(image), block)
    assert block > 1 or size == arena_bytes(image)
    columns = {name: random_column(rng, rows) for name in "pqr"}
    used = [columns[each.signal.name] for each in image.inputs]

    def compare(fed, finish):
        for requirement in specification.requirements:
            expected = naive.verdicts(requirement.formula, columns, fed, finish)
            assert driver.values(requirement.id) == expected, f"after {fed} rows, finish={finish}"

    fed, span_share = 0, rng.choice([0, 0, 0.02, 0.5])
    while fed < rows:
        if rng.random() < span_share:
            count = min(rows - fed, rng.choice(EDGES[1:]))
            for column in columns.values():
                column[fed : fed + count] = [column[fed]] * count
            driver.span(count, [column[fed] for column in used])
        else:
            count = min(rows - fed, rng.choice([block, rng.randint(1, block)]))
            driver.feed(count, [column[fed : fed + count] for column in used])
        fed += count
        if fed == rows or rng.random() < compared_share:
            compare(fed, False)
    driver.finish()
    compare(rows, True)


def seeded(*parts, count):
    for case in range(count * EFFORT):
        print("case", case)
        yield random.Random(repr((*parts, case)))


@pytest.mark.parametrize("tense", TENSES)
def test_small_bounds_after_every_row(driver, tense):
    for rng in seeded("small", tense, count=120):
        specification = random_specification(rng, tense, range(4))
        check(driver, rng, specification, rng.choice([0, 1, 2, 9, 16]), rng.choice([1, 1, 3]), 1)


@pytest.mark.parametrize("tense", TENSES)
def test_bounds_lengths_and_blocks_at_word_edges(driver, tense):
    for rng in seeded("edges", tense, count=50):
        block = rng.choice([*EDGES[1:], rng.randint(1, 300)])
        near = [*EDGES, block - 1, block, block + 1]
        rows = rng.choice(near) + rng.choice([0, 128, 256])
        check(driver, rng, random_specification(rng, tense, near), rows, block, min(1, block / 100))


@pytest.mark.parametrize("tense", TENSES)
def test_rings_with_no_room_for_bursts(driver, tense, monkeypatch):
    monkeypatch.setattr(sizing, "BURST_ROOM", 0)
    for rng in seeded("tight", tense, count=20):
        specification = random_specification(rng, tense, [0, 1, 62, 63, 64, 127, 128, 200])
        check(driver, rng, specification, 600, rng.choice([1, 1, 1, 32]), 0.004)
