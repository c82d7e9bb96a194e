"""Random specifications and traces, and R2U2's monitor judged on them by the semantics."""

import math
import subprocess
from dataclasses import replace

import numpy as np

from mltlkit.common.formula import Binding, Signal, apply, constant, signal
from mltlkit.common.operators import Family, Op, Type
from mltlkit.common.source import Source
from mltlkit.common.spec_options import SpecOptions
from mltlkit.common.specification import DEFAULT_FLOAT_EPSILON, Requirement, Specification
from mltlkit.common.table import Table
from mltlkit.common.verdicts import Run
from mltlkit.compiler.backends.r2u2.writer import encode_specification
from mltlkit.compiler.frontend.reader import parse_specification
from mltlkit.compiler.pipeline import DEFAULTS
from mltlkit.harness.semantics.oracle import oracle_runs
from support.places import r2u2_checkout

NAMES = {Type.BOOL: "pqr", Type.INT: "nm", Type.FLOAT: "xy"}
SIGNALS = tuple(
    Signal(name, kind, binding=Binding.COLUMN, column=column)
    for column, (name, kind) in enumerate((name, kind) for kind, names in NAMES.items() for name in names)
)
SAMPLES = {
    Type.BOOL: [False, True],
    Type.INT: [0, 0, 1, -1, -1, 2, 3, -7, 15, 16, 31, 32, 1000, 2**31 - 1, -(2**31)],
    Type.FLOAT: [
        0.0,
        -0.0,
        0.1,
        0.100001,
        -0.1,
        0.3,
        0.5,
        1.0,
        2.5,
        1e20,
        1e308,
        2**31 * math.ulp(0.0),
        1e-308,
    ],
}


def _having(*families):
    return [op for op in Op if op.family in families]


def random_temporal(rng, depth, width, made=None):
    """Over the bool signals, with shared subformulas and the odd constant."""
    made = [] if made is None else made
    chance = rng.random()
    if made and chance < 0.08:
        return rng.choice(made)
    if depth == 0 or chance < 0.15:
        return constant(rng.random() < 0.5) if rng.random() < 0.05 else signal(rng.choice(NAMES[Type.BOOL]))
    families = (Family.FOLD, Family.COUNT) if chance > 0.94 else (Family.LOGIC, Family.FUTURE, Family.PAST)
    op = rng.choice(_having(*families))
    operands = [random_temporal(rng, depth - 1, width, made) for _ in range(op.arity or rng.randint(1, 4))]
    if op.family is Family.COUNT:
        operands.insert(0, constant(rng.randint(-1, len(operands) + 1)))
    # A narrow window over a wide one meets the longest bursts.
    most = rng.choice([2, width]) if op.temporal else 0
    lower = rng.choice([0, rng.randint(0, most)])
    upper = lower + rng.randint(0, most)
    made.append(apply(op, *operands, lower=lower, upper=upper))
    return made[-1]


def random_value(rng, depth, kind=Type.BOOL):
    """Without temporal operators, over every type."""
    if depth == 0 or (kind is not Type.BOOL and rng.random() < 0.25):
        if kind is Type.INT and rng.random() < 0.1:
            return apply(Op.TAU)
        return (
            constant(rng.choice(SAMPLES[kind]))
            if rng.random() < 0.35
            else signal(rng.choice(NAMES[kind]), kind)
        )
    if rng.random() < 0.2:
        return apply(Op.PREV, constant(rng.choice(SAMPLES[kind])), random_value(rng, depth - 1, kind))
    if kind is not Type.BOOL:
        # R2U2 has no float remainder, and a float power is the platform's own.
        unfit = (Op.MOD, Op.POW) if kind is Type.FLOAT else ()
        op = rng.choice(
            [op for op in _having(Family.ARITHMETIC) if kind in op.operand_types and op not in unfit]
        )
    else:
        op = rng.choice(_having(Family.COMPARISON) * 3 + _having(Family.LOGIC, Family.FOLD, Family.COUNT))
        kind = rng.choice(op.operand_types)
    operands = [random_value(rng, depth - 1, kind) for _ in range(op.arity or rng.randint(1, 3))]
    if op is Op.POW:
        operands[1] = constant(rng.choice([0, 1, 2, 5, 40]))
    if op.family is Family.COUNT:
        operands.insert(0, rng.choice([constant(rng.randint(0, 3)), signal("n", Type.INT)]))
    return apply(op, *operands)


def specification_of(*formulas, epsilon=DEFAULT_FLOAT_EPSILON):
    return Specification(SIGNALS, tuple(Requirement(id, it) for id, it in enumerate(formulas)), epsilon)


def random_table(rng, rows):
    """Columns change at their own rates: long runs hold verdicts back, and short ones fill the queues."""
    columns = {}
    for it in SIGNALS:
        rate, values = rng.choice([0.1, 0.3, 0.6, 1.0]), [rng.choice(SAMPLES[it.type])]
        while len(values) < rows:
            changed = not values[-1] if it.type is Type.BOOL else rng.choice(SAMPLES[it.type])
            values.append(changed if rng.random() < rate else values[-1])
        columns[it.name] = np.array(values, np.int32 if it.type is Type.INT else None)
    gaps = rng.choice([[1], [1], [1, 1, 1, 1, 2, 5, 40]])
    return Table(columns, np.cumsum(rng.choices(gaps, k=rows)) - 1)


def random_trial(rng):
    """A specification whose id 0 is a plain signal, and a trace for it.

    One requirement follows: the work of others would keep the monitor sweeping, and hide a late verdict.
    """
    if rng.random() < 0.3:
        formula, rows = random_value(rng, rng.randint(1, 4)), 12
    else:
        formula, rows = random_temporal(rng, rng.randint(1, 4), rng.choice([1, 4, 12])), 30
    epsilon = rng.choice([DEFAULT_FLOAT_EPSILON, 0.0, 0.2])
    return specification_of(signal("p"), formula, epsilon=epsilon), random_table(rng, rows)


def run_on_r2u2(data, trace, folder):
    """The lines that R2U2's C monitor prints for a binary and the text of a trace."""
    monitor, binary = r2u2_checkout() / "monitors/c/build/r2u2", folder / "spec.bin"
    binary.write_bytes(data)
    output = subprocess.run(
        [monitor, binary], input=trace, capture_output=True, text=True, timeout=20, check=True
    )
    lines = (line.replace(":", ",").split(",") for line in output.stdout.splitlines())
    return [Run(int(id), int(time), value == "T") for id, time, value in lines]


def letters(runs, id):
    """One T or F for each decided step."""
    text = ""
    for run in runs:
        if run.id == id:
            assert run.time >= len(text), "a step is reported twice"
            text += "FT"[run.value] * (run.time + 1 - len(text))
    return text


def first_rows(table, rows):
    return Table({name: column[:rows] for name, column in table.columns.items()}, table.ends[:rows])


def judge(specification, table, runs, rows):
    """`wrong`, `early`, `late` or `right`, for id 1 after each number of rows in `rows`.

    The monitor prints id 0 first and once for each row, which shows where the next row begins.
    """
    starts = [index for index, run in enumerate(runs) if run.id == 0] + [len(runs)]
    faults = set()
    for count in rows:
        expected = letters(oracle_runs(specification, first_rows(table, count)), 1)
        actual = letters(runs[: starts[count]], 1)
        if actual != expected:
            faults.add(
                "late" if expected.startswith(actual) else "early" if actual.startswith(expected) else "wrong"
            )
    return next((fault for fault in ("wrong", "early", "late") if fault in faults), "right")


def written(text, *, options=DEFAULTS, booleanizer=False, **keywords):
    """R2U2's binary for the text of a specification, whose signals take the columns in their order."""
    specification = parse_specification(Source("spec.c2po", text), options=SpecOptions(**keywords))
    signals = tuple(replace(it, column=column) for column, it in enumerate(specification.signals))
    return encode_specification(replace(specification, signals=signals), options, booleanizer)
