"""How far from a step a formula can look."""

from typing import NamedTuple

from mltlkit.common.formula import Formula, walk
from mltlkit.common.operators import Family, Op


class Reach(NamedTuple):
    back: int  # `prev` included
    ahead: int
    memory: int  # the deepest nesting of `prev`


def reach(root: Formula) -> Reach:
    reaches: dict[Formula, Reach] = {}
    for node in walk([root]):
        below = [Reach(0, 0, 0), *(reaches[operand] for operand in node.operands)]
        back, ahead, memory = map(max, zip(*below, strict=True))
        if node.op is Op.PREV:
            back, memory = back + 1, memory + 1
        elif node.op.family is Family.PAST:
            back += node.upper
        elif node.op.family is Family.FUTURE:
            ahead += node.upper
        reaches[node] = Reach(back, ahead, memory)
    return reaches[root]
