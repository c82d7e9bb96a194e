"""How late each stream can be, and so how many steps its buffer must hold.

After n rows a stream has decided at least n - worst steps and at most n - best. A reader that waits for
a sibling, or looks back, stays at most `lag` steps behind row n, so the stream keeps lag - best steps for
it. Bursts need no room of their own: a writer whose buffer is full waits for its readers.
"""

from typing import NamedTuple

from mltlkit.compiler.graph.nodes import Graph, Node

# Bursts up to this many steps are given room all the same, which spares a step its further sweeps.
BURST_ROOM = 191


class Delay(NamedTuple):
    best: int = 0
    worst: int = 0

    @property
    def burst(self) -> int:
        """The most steps, beyond one, that a single row can decide."""
        return self.worst - self.best


def delays(graph: Graph) -> list[Delay]:
    result: list[Delay] = []
    for node in graph.nodes:
        result.append(_delay(node, [result[operand.node] for operand in node.operands]))
    return result


def _looks_back(node: Node) -> bool:
    return node.opcode.name in ("ONCE", "SINCE")


def _delay(node: Node, operands: list[Delay]) -> Delay:
    if not node.is_stream:
        return Delay()
    worst = max(operand.worst for operand in operands)
    if _looks_back(node):
        return Delay(0, max(worst - node.lower, 0))
    match node.opcode.name:
        case "FINALLY" | "UNTIL":
            return Delay(operands[-1].best + node.lower, worst + node.upper)
        case "XOR":
            return Delay(max(operand.best for operand in operands), worst)
        case "AND":
            return Delay(min(operand.best for operand in operands), worst)
        case _:
            return Delay(0, worst)


def backlogs(graph: Graph) -> list[int]:
    """For each node, the steps that its buffer holds beyond the row in hand."""
    delay = delays(graph)
    backlog = [min(each.burst, BURST_ROOM) for each in delay]
    for node in graph.nodes:
        if not node.is_stream:
            continue
        # An operand's slowest sibling is the slowest operand or, for that one itself, the runner-up.
        slowest, runner_up, *_ = sorted(
            [0, *(delay[operand.node].worst for operand in node.operands)], reverse=True
        )
        for operand in node.operands:
            own = delay[operand.node]
            lag = runner_up if own.worst == slowest else slowest
            if _looks_back(node):
                lag = max(lag, node.lower)
            backlog[operand.node] = max(backlog[operand.node], lag - own.best)
    return backlog
