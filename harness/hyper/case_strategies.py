"""Hypothesis strategies for traces, settings and whole cases."""

import math
from typing import Any

import numpy as np
from hypothesis import strategies as st
from numpy.typing import NDArray

from mltlkit.common.formula import Formula, walk
from mltlkit.common.operators import Op, Type
from mltlkit.common.table import Table
from mltlkit.harness.hyper.cases import Case
from mltlkit.harness.hyper.formula_strategies import FLOATS, INTS, SIGNALS, WORD_EDGES, requirements
from mltlkit.harness.suites.settings import Settings

_NUMBERS = {
    Type.INT: np.array(INTS, np.int32),
    Type.FLOAT: np.array([*FLOATS, -0.0, math.inf, -math.inf, math.nan]),
}
# The mean lengths of a column's stretches. A long calm one fills a buffer; its end releases a burst.
_STRETCHES = (1.5, 1.5, 4, 20, 70, 300)
_SPANS = (2, 3, 5, *WORD_EDGES, 1000, 5000)
_VAST_SPANS = (2**31 - 20, 2**32 - 20, 2**33)  # past which TAU, and any 32-bit step number, wraps
_MOST_CUTS = 6


def _settings(**chosen: Any) -> Settings:
    """Given a named tuple itself, `builds` would also draw the fields that it is not asked to."""
    return Settings(**chosen)


_MOST_ROWS = st.sampled_from([700, 1500, 300, 130, 40, 10])
_SETTINGS = st.builds(
    _settings,
    cse=st.sampled_from([True, True, False]),
    rewrite=st.booleans(),
    aux=st.booleans(),
    scq_constant=st.sampled_from([0, 0, 0, 0, 1, 70]),
    float_epsilon=st.sampled_from([None, 0.0, 0.5]),
    block_rows=st.one_of(st.just(1), st.sampled_from([None, 2, 3, 7, 100, 1000, *WORD_EDGES])),
)
_FOREIGN_SETTINGS = st.builds(_settings, cse=st.booleans(), rewrite=st.booleans())


@st.composite
def examples(draw: st.DrawFn, foreign: bool) -> list[Case]:
    """One spec on a trace and on some of its prefixes, where an early or late verdict would show."""
    formulas = draw(requirements(foreign))
    most_rows = 30 if foreign else draw(_MOST_ROWS)
    spans = () if foreign else draw(st.sampled_from([(), (), _SPANS, _SPANS + _VAST_SPANS]))
    # Drawing each cell would take longer than checking it. The minimiser shrinks the trace instead.
    random = np.random.default_rng(draw(st.integers(0, 2**32)))
    rows = int(random.integers(most_rows // 2, most_rows))
    columns = {name: _column(random, kind, rows) for name, kind in _signals(formulas).items()}
    lengths = np.ones(rows, np.int64)
    if spans:
        places = random.integers(rows, size=random.integers(1, 12))
        lengths[places] = random.choice(spans, len(places))
    case = Case(
        formulas, Table(columns, lengths.cumsum() - 1), draw(_FOREIGN_SETTINGS if foreign else _SETTINGS)
    )
    cuts = {rows, *random.integers(1, rows + 1, _MOST_CUTS).tolist()}
    return [case.prefix(cut) for cut in sorted(cuts)]


def _signals(formulas: tuple[Formula, ...]) -> dict[str, Type]:
    used = {node.signal: node.type for node in walk(formulas) if node.op is Op.SIGNAL}
    return dict(sorted(used.items())) or {SIGNALS[Type.BOOL][0]: Type.BOOL}


def _column(random: np.random.Generator, kind: Type, rows: int) -> NDArray[Any]:
    # Stretches alternate between two mean lengths, and so a bool can be mostly true or mostly false.
    means = np.resize(random.choice(_STRETCHES, 2), rows)
    stretch_of_row = random.geometric(1 / means).cumsum().searchsorted(np.arange(rows), side="right")
    if kind is Type.BOOL:
        return np.asarray(stretch_of_row % 2 == random.integers(2))
    return random.choice(_NUMBERS[kind], rows)[stretch_of_row]
