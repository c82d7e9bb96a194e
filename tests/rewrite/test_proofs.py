"""z3 proves each rule on small formulas on which it fires. MLTLKIT_TEST_EFFORT multiplies how many."""

import random
from functools import cache
from itertools import product

import pytest
import z3

from mltlkit.common.formula import apply, constant, signal, walk
from mltlkit.common.operators import Op
from mltlkit.common.printer import formula_text
from mltlkit.compiler.rewrite.facts import Facts
from mltlkit.compiler.rewrite.rules import RULES
from mltlkit.harness.semantics.encoder import abstract_operand
from mltlkit.harness.semantics.rules import apply_operator, decided
from mltlkit.harness.semantics.term_steps import TermSteps
from support.language import parse
from support.random_specs import EFFORT

# Operands are unconstrained, so the last steps of this trace stand for every trace's end. The short ones are
# for windows that reach past both ends at once.
LENGTHS = (1, 3, 7)
INTERVALS = [(lower, upper) for lower in range(4) for upper in range(lower, 4)]
INSTANCES = 24 * EFFORT

# Each of these stands for any subformula at all, however far it lags. To a rule it only looks temporal.
LAGGING = {apply(Op.UNTIL, signal(name), signal("z"), upper=1): name for name in "pq"}
LEAVES = [*LAGGING, signal("a"), signal("b"), constant(True), constant(False)]
WINDOWS = [op for op in Op if op.temporal and op.arity == 1]


def meaning(formula, steps, finish, lagging):
    """The formula's truth after `steps` rows, and what must be assumed of its operands."""
    if formula in lagging and not finish:
        truth, in_order = abstract_operand(lagging[formula], steps)
        return truth, [in_order]
    if formula in lagging or formula.op is Op.SIGNAL:
        name = lagging.get(formula, formula.signal)
        return decided(TermSteps.each([z3.Bool(f"{name}@{step}") for step in range(steps)])), []
    if formula.op is Op.CONSTANT:
        return decided(TermSteps.each([formula.value] * steps)), []
    truths, assumed = zip(*(meaning(each, steps, finish, lagging) for each in formula.operands), strict=True)
    truth = apply_operator(formula.op, truths, formula.lower, formula.upper, finish=finish)
    return truth, [term for terms in assumed for term in terms]


def can_differ(before, after, finish, lagging=LAGGING):
    solver = z3.SimpleSolver()
    ways = []
    for steps in LENGTHS:
        (one, assumed), (other, more) = (meaning(each, steps, finish, lagging) for each in (before, after))
        solver.add(*assumed, *more)
        changed = (one.true & ~other.true) | (other.true & ~one.true)
        changed |= (one.false & ~other.false) | (other.false & ~one.false)
        ways += changed.terms()
    solver.add(z3.Or(ways))
    answer = solver.check()
    assert answer != z3.unknown
    return answer == z3.sat


def with_interval(rng, op, *operands):
    lower, upper = rng.choice(INTERVALS) if op.temporal else (0, 0)
    return apply(op, *operands, lower=lower, upper=upper)


def candidate(rng, op):
    """`op` over leaves and windows, which often have their operator, interval or operand in common."""

    def negated_at_times(formula):
        return apply(Op.NOT, formula) if rng.random() < 0.25 else formula

    leaf = rng.choice(LEAVES)
    model = with_interval(rng, rng.choice(WINDOWS), leaf)

    def operand():
        inner = negated_at_times(leaf if rng.random() < 0.5 else rng.choice(LEAVES))
        kind = model.op if rng.random() < 0.6 else rng.choice(WINDOWS)
        alike = apply(kind, inner, lower=model.lower, upper=model.upper)
        return negated_at_times(rng.choice([inner, alike, with_interval(rng, kind, inner)]))

    return with_interval(rng, op, *(operand() for _ in range(op.arity)))


@cache
def instances(rule):
    """Pairs of a formula and its replacement, for each operator that the rule is shown."""
    rng = random.Random(rule.name)
    found = []
    for op in rule.ops:
        formulas = (candidate(rng, op) for _ in range(5000 * EFFORT))
        pairs = ((formula, rule.rewrite(formula, Facts([formula]))) for formula in formulas)
        fired = (pair for pair in pairs if pair[1] is not None)
        found += [next(fired) for _ in range(INSTANCES // len(rule.ops))]
    return found


@pytest.mark.parametrize(
    ("rule", "finish"), list(product(RULES, [False, True])), ids=lambda it: getattr(it, "name", it)
)
def test_a_rule_keeps_every_verdict_and_its_row(rule, finish):
    for before, after in instances(rule):
        assert not can_differ(before, after, finish), f"{formula_text(before)} to {formula_text(after)}"


@pytest.mark.parametrize(
    ("before", "after", "wrong_when"),
    [
        ("G[0,1] p && G[0,1] q", "G[0,1] (p && q)", [False]),
        ("(p && a) && b", "p && (a && b)", [False]),
        ("p || !p", "true", [False]),
        ("F[1,2] false", "false", [False]),
        ("G[1,1] a", "F[1,1] a", [True]),
        ("G[1,1] F[0,2] a", "F[1,3] a", [True]),
        ("F[1,2] true", "true", [False, True]),
        ("G[0,0] a && G[2,3] a", "G[0,3] a", [False, True]),
        ("G[0,1] a && G[0,1] b", "G[0,1] (a && b)", []),
    ],
)
def test_plausible_rules_are_refuted(before, after, wrong_when):
    text = f"INPUT p, q, a, b: bool; FTSPEC {before}; {after};"
    formulas = [requirement.formula for requirement in parse(text).requirements]
    lagging = {node: node.signal for node in walk(formulas) if node.signal in ("p", "q")}
    assert [finish for finish in (False, True) if can_differ(*formulas, finish, lagging)] == wrong_when
