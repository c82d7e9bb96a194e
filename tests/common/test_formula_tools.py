"""The formula toolkit, and the generator that the other tests draw from."""

import random

import pytest

from mltlkit.common.formula import apply, constant, signal, walk
from mltlkit.common.formula_tools import interned, left_fold, rebuilt, replacing, same_shape, substituted
from mltlkit.common.operators import Op, Type
from support.language import formula
from support.places import ROOT
from support.random_formulas import Formulas


def test_rebuilding_keeps_sharing_and_untouched_nodes():
    p, q, r = map(signal, "pqr")
    shared, untouched = apply(Op.NOT, p), apply(Op.NOT, r)
    roots = [apply(Op.AND, shared, untouched), apply(Op.OR, shared, r)]
    one, other = rebuilt(roots, replacing(p, q))
    assert one.operands[0] is other.operands[0] and one.operands[0].operands == (q,)
    assert one.operands[1] is untouched


def test_depth_needs_no_recursion():
    deep = p = signal("p")
    for _ in range(5000):
        deep = apply(Op.AND, deep, deep)
    assert same_shape(deep, substituted(deep, p, signal("p")))
    assert not same_shape(deep, substituted(deep, p, signal("q")))


@pytest.mark.parametrize(
    ("one", "other"),
    [
        (constant(0.0), constant(-0.0)),
        (constant(1), constant(True)),
        (signal("a", Type.INT), signal("a", Type.FLOAT)),
        (formula("F[0,2] p"), formula("F[1,2] p")),
        (formula("F[0,2] p"), formula("F[0,3] p")),
        (formula("p U[0,2] q"), formula("q U[0,2] p")),
    ],
)
def test_what_tells_shapes_apart(one, other):
    assert not same_shape(one, other) and len(set(interned([one, other]))) == 2


def test_interning_merges_across_roots():
    one, other = interned([formula("x > 1.0 && p"), formula("q || (x>1.0)")])
    assert one.operands[0] is other.operands[1]


def test_a_fold_groups_from_the_left():
    assert same_shape(left_fold(formula("forsome(b: {p, q, r})(b)")), formula("(p || q) || r"))


def test_the_judge_does_not_use_the_toolkit():
    sources = [path.read_text(encoding="utf-8") for path in (ROOT / "harness/semantics").glob("*.py")]
    assert sources and not any("formula_tools" in source for source in sources)


def test_the_generator_reaches_every_operator_and_type():
    drawn = [Formulas(random.Random(seed), list(Op), temporal=0.2).formula(4) for seed in range(1000)]
    nodes = list(walk(drawn))
    assert {node.op for node in nodes} == set(Op) and {node.type for node in nodes} == set(Type)
    assert not any(node.temporal for node in nodes if node.type is not Type.BOOL)
