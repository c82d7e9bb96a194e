"""The verdict rules, transcribed step by step with no thought for speed. None is undecided."""

from functools import reduce

from mltlkit.common.formula import walk
from mltlkit.common.operators import Op


def negate(value):
    return None if value is None else not value


def conjoin(values):
    return False if False in values else None if None in values else True


def disjoin(values):
    return True if True in values else None if None in values else False


def in_order(values):
    cut = values.index(None) if None in values else len(values)
    return values[:cut] + [None] * (len(values) - cut)


def verdicts(formula, columns, rows, finish=False):
    """The decided values of a boolean formula after the first `rows` rows."""
    return [value for value in _evaluate(formula, columns, rows, finish, in_order) if value is not None]


def certainties(formula, columns, rows):
    """The value at every step, with no step waiting for an earlier one."""
    return _evaluate(formula, columns, rows, False, list)


def _evaluate(formula, columns, rows, finish, order):
    known = {}
    for node in walk([formula]):
        operands = [known[operand] for operand in node.operands]
        known[node] = order(_values(node, node.op, operands, columns, rows, finish, order))
    return known[formula]


def _values(node, op, operands, columns, rows, finish, order):
    if op is Op.SIGNAL:
        return list(columns[node.signal][:rows])
    if op is Op.CONSTANT:
        return [node.value] * rows
    if op in (Op.FOREACH, Op.FORSOME):
        join = conjoin if op is Op.FOREACH else disjoin
        return reduce(lambda a, b: order([join(pair) for pair in zip(a, b, strict=True)]), operands)
    if op in (Op.GLOBALLY, Op.HISTORICALLY, Op.RELEASE, Op.TRIGGER):
        dual = {"G": Op.FINALLY, "H": Op.ONCE, "R": Op.UNTIL, "T": Op.SINCE}[op.symbol]
        negated = [list(map(negate, operand)) for operand in operands]
        return list(map(negate, _values(node, dual, negated, columns, rows, finish, order)))
    if op in (Op.FINALLY, Op.ONCE, Op.UNTIL, Op.SINCE):
        p, q = operands if len(operands) == 2 else ([True] * rows, operands[0])
        return [_walk_window(node, op, p, q, step, finish) for step in range(rows)]
    return [_pointwise(op, values) for values in zip(*operands, strict=True)]


def _walk_window(node, op, p, q, step, finish):
    rows = len(q)
    if op in (Op.FINALLY, Op.UNTIL):
        # One step past the end stands for all of them.
        window = range(min(step + node.lower, rows), min(step + node.upper, rows - finish) + 1)
    else:
        window = range(step - node.lower, max(step - node.upper, 0) - 1, -1)
    found, held = False, True
    for k in window:
        found = disjoin((found, conjoin((held, q[k] if k < rows else None))))
        held = conjoin((held, p[k] if k < rows else None))
        if found or held is False:
            break
    return found


def _pointwise(op, values):
    if op in (Op.FOREXACTLY, Op.FORATLEAST, Op.FORATMOST):
        wanted, *bodies = values
        least, most = bodies.count(True), len(bodies) - bodies.count(False)
        accepts = {Op.FOREXACTLY: wanted.__eq__, Op.FORATLEAST: wanted.__le__, Op.FORATMOST: wanted.__ge__}[
            op
        ]
        answers = set(map(accepts, range(least, most + 1)))
        return answers.pop() if len(answers) == 1 else None
    if op in (Op.XOR, Op.IFF):
        return None if None in values else (values[0] == values[1]) == (op is Op.IFF)
    if op is Op.IMPLIES:
        return disjoin((negate(values[0]), values[1]))
    return {Op.AND: conjoin, Op.OR: disjoin, Op.NOT: lambda only: negate(only[0])}[op](values)
