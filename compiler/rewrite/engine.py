"""Applies the rules from the leaves up."""

from dataclasses import replace
from functools import reduce

from mltlkit.common.formula import Formula, apply, walk
from mltlkit.common.operators import Family, Op
from mltlkit.common.specification import Specification
from mltlkit.compiler.rewrite.facts import Facts
from mltlkit.compiler.rewrite.rules import RULES

_RULES_FOR = {op: [rule for rule in RULES if op in rule.ops] for op in Op}


def rewrite(specification: Specification) -> Specification:
    """The result may read fewer signals. Those that need a column are still the ones of `specification`."""
    roots = [requirement.formula for requirement in specification.requirements]
    facts = Facts(roots)
    rewritten: dict[Formula, Formula] = {}
    for node in walk(roots):
        rewritten[node] = _rebuilt(node, tuple(rewritten[operand] for operand in node.operands), facts)
        if rewritten[node] is not node:
            facts.succeed(node, rewritten[node])
    requirements = (replace(each, formula=rewritten[each.formula]) for each in specification.requirements)
    return replace(specification, requirements=tuple(requirements))


def _rebuilt(node: Formula, operands: tuple[Formula, ...], facts: Facts) -> Formula:
    if node.op.family is not Family.FOLD:
        return _simplified(node if operands == node.operands else replace(node, operands=operands), facts)

    # Spelling the fold out, from the left as it is defined, lets the rules see its pairs.
    def join(left: Formula, right: Formula) -> Formula:
        op = Op.AND if node.op is Op.FOREACH else Op.OR
        return _simplified(apply(op, left, right, span=node.span), facts)

    return reduce(join, operands)


def _simplified(formula: Formula, facts: Facts) -> Formula:
    """Ends, because every rule leaves fewer or cheaper operators."""
    span = formula.span
    while True:
        attempts = (rule.rewrite(formula, facts) for rule in _RULES_FOR[formula.op])
        simpler = next(filter(None, attempts), None)
        if simpler is None:
            facts.learn(formula)
            return formula
        # The span is for the back end's message about a buffer that is too long.
        formula = replace(simpler, span=span) if span and simpler.temporal and not simpler.span else simpler
