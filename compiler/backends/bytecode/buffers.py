"""How many steps each stream's buffer must hold.

A reader that waits for a sibling, or looks back, stays at most `lag` steps behind the newest row. The stream
itself is at least `best` steps behind that row, so it keeps lag - best steps for the reader. Bursts need no
room of their own: a writer whose buffer is full waits for its readers.
"""

from mltlkit.compiler.graph.delays import delays
from mltlkit.compiler.graph.nodes import Graph

# Bursts up to this many steps are given room all the same, which spares a step its further sweeps.
BURST_ROOM = 191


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
            if node.kind.looks_back:
                lag = max(lag, node.lower)
            backlog[operand.node] = max(backlog[operand.node], lag - own.best)
    return backlog
