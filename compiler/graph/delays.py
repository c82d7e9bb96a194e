"""How late each node can be: after n rows it has decided at least n - worst steps, and at most n - best."""

from typing import NamedTuple

from mltlkit.common.limits import UNBOUNDED
from mltlkit.compiler.graph.kinds import Kind
from mltlkit.compiler.graph.nodes import Graph, Node


class Delay(NamedTuple):
    best: int = 0
    worst: int = 0  # UNBOUNDED if it has a wait with no bound below it

    @property
    def burst(self) -> int:
        """The most steps, beyond one, that a single row can decide."""
        return self.worst - self.best


def delays(graph: Graph) -> list[Delay]:
    result: list[Delay] = []
    for node in graph.nodes:
        result.append(_delay(node, [result[operand.node] for operand in node.operands]))
    return result


def _delay(node: Node, operands: list[Delay]) -> Delay:
    if not node.is_stream:
        return Delay()
    worst = max(operand.worst for operand in operands)
    match node.kind:
        case Kind.ONCE | Kind.SINCE:
            return Delay(0, worst if worst == UNBOUNDED else max(worst - node.lower, 0))
        case Kind.FINALLY | Kind.UNTIL:
            return Delay(operands[-1].best + node.lower, min(worst + node.upper, UNBOUNDED))
        case Kind.STREAM_XOR:
            return Delay(max(operand.best for operand in operands), worst)
        case Kind.STREAM_AND:
            return Delay(min(operand.best for operand in operands), worst)
        case Kind.ATOM | Kind.COUNT:
            return Delay(0, worst)
        case _:
            raise NotImplementedError(f"the stream kind {node.kind.name} has no delay")
