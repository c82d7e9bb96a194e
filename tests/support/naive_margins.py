"""The rules for margins, transcribed step by step with no thought for speed."""

from functools import cache
from math import inf, isnan

from mltlkit.common.operators import Family, Op


def margins(formula, value, steps):
    """At each step. `value(node, step)` is that of an expression without temporal operators."""

    @cache
    def at(node, step):
        op = node.op
        if op.temporal:
            return _window(node, step, steps, at)
        if op.family is Family.COUNT:
            wanted, *bodies = node.operands
            return _count(op, value(wanted, step), [at(body, step) for body in bodies])
        if op.family in (Family.LOGIC, Family.FOLD):
            return _connect(op, [at(operand, step) for operand in node.operands])
        return atom(node, step, value)

    return [at(formula, step) for step in range(steps)]


def atom(node, step, value):
    if node.op in (Op.LT, Op.LE, Op.GT, Op.GE):
        x, y = (value(side, step) for side in node.operands)
        difference = float(y - x if node.op in (Op.LT, Op.LE) else x - y)
        if not isnan(difference):
            return difference
    return inf if value(node, step) else -inf


def _connect(op, values):
    p, q = values[0], values[-1]
    return {
        Op.NOT: -p,
        Op.AND: min(values),
        Op.FOREACH: min(values),
        Op.OR: max(values),
        Op.FORSOME: max(values),
        Op.IMPLIES: max(-p, q),
        Op.IFF: min(max(-p, q), max(p, -q)),
        Op.XOR: min(max(p, q), max(-p, -q)),
    }[op]


def _count(op, wanted, values):
    def at_least(count):
        return inf if count <= 0 else -inf if count > len(values) else sorted(values)[-count]

    least, most = at_least(wanted), -at_least(wanted + 1)
    return {Op.FORATLEAST: least, Op.FORATMOST: most, Op.FOREXACTLY: min(least, most)}[op]


def _window(node, step, steps, at):
    if node.op.family is Family.FUTURE:
        window = range(step + node.lower, min(step + node.upper, steps - 1) + 1)
    else:
        window = range(step - node.lower, max(step - node.upper, 0) - 1, -1)
    *guard, goal = node.operands
    if node.op.symbol in "FUOS":
        ways = (
            min([at(goal, k), *(at(p, j) for p in guard for j in window[:n])]) for n, k in enumerate(window)
        )
        return max(ways, default=-inf)
    ways = (max([at(goal, k), *(at(p, j) for p in guard for j in window[:n])]) for n, k in enumerate(window))
    return min(ways, default=inf)
