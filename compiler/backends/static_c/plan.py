"""Decides how each node of the core graph is computed, what it is called and how much it must keep."""

import re
from enum import Enum, auto
from typing import NamedTuple

from mltlkit.common.limits import UNBOUNDED
from mltlkit.compiler.backends.quoting import first_readers
from mltlkit.compiler.backends.static_c.bursts import Burst, bursts
from mltlkit.compiler.graph.delays import delays
from mltlkit.compiler.graph.kinds import Kind
from mltlkit.compiler.graph.nodes import Graph, Node, Ref

WORD_STEPS = 32
# Counts of steps have 32 bits if no chain of windows is this long. static_base.h calls it MLTL_FAR.
_FAR_32 = 1 << 29
# A ring has room for a whole burst, which spares a step further sweeps, if that takes at most this many bits
# or no more than twice an operand's ring.
_BURST_ROOM = 512
_NAME_LENGTH = 24


class Stage(Enum):
    ROW = auto()  # depends on the row alone, or on earlier rows through `prev` or a moving window
    PROMPT = auto()  # a past operator, or something above one, with no future operator below it
    FIRST_WAIT = auto()  # a future operator over operands of the two stages above
    LATE = auto()  # anything above one of those; it reads its operands from queues

    @property
    def waits(self) -> bool:
        return self in (Stage.FIRST_WAIT, Stage.LATE)


class Reader(NamedTuple):
    node: int
    operand: int  # which of that node's operands


class Plan:
    """Its graph reads through every atom to the value below, so that no node has an atom as an operand."""

    def __init__(self, graph: Graph) -> None:
        self.delays = delays(graph)
        self.graph = graph = _without_atoms(graph)
        self.nodes = graph.nodes
        self.live = [index for index, node in enumerate(graph.nodes) if node.kind is not Kind.ATOM]
        self.names = [_name(index, node) for index, node in enumerate(graph.nodes)]
        self.stages = _stages(graph)
        self.count_bits = 32 if _longest_chain(graph) < _FAR_32 else 64
        self.owners = first_readers(graph)

        self.readers: dict[int, list[Reader]] = {}  # of each node that has a queue
        for index in self.of_stage(Stage.LATE):
            for number, operand in enumerate(graph.nodes[index].operands):
                self.readers.setdefault(operand.node, []).append(Reader(index, number))
        self.reports: dict[int, list[tuple[int, bool]]] = {}  # by node: each id, and whether it is negated
        for number, root in enumerate(graph.roots):
            self.reports.setdefault(root.node, []).append((number, root.negated))

        self.backlogs = self._backlogs()
        self.bursts: list[Burst] = bursts(graph, self.delays, [stage.waits for stage in self.stages])
        self.rings = self._rings()

    def of_stage(self, *stages: Stage) -> list[int]:
        return [index for index in self.live if self.stages[index] in stages]

    def room_for_burst(self, index: int) -> int:
        """The ring with which this node never has to wait for its readers during a single step."""
        if self.bursts[index].pieces == 1:
            return self.backlogs[index]
        return max(self.backlogs[index], self.delays[index].burst + 1)

    def _backlogs(self) -> dict[int, int]:
        """For each queue, the most decided steps that a reader leaves unread at the end of a row."""
        backlogs = dict.fromkeys(self.readers, 0)
        for index in self.of_stage(Stage.LATE):
            node = self.nodes[index]
            worst = sorted([0, *(self.delays[operand.node].worst for operand in node.operands)])
            for operand in node.operands:
                own = self.delays[operand.node]
                slowest_sibling = worst[-2] if own.worst == worst[-1] else worst[-1]
                lag = max(slowest_sibling, node.lower if node.kind.looks_back else 0)
                backlogs[operand.node] = max(backlogs[operand.node], lag - own.best)
        return backlogs

    def _rings(self) -> dict[int, int]:
        """For each queue, the steps in its ring: whole words, or none."""
        rings: dict[int, int] = {}
        for index in sorted(self.readers):
            below = max((rings.get(operand.node, 0) for operand in self.nodes[index].operands), default=0)
            steps = self.room_for_burst(index)
            if steps > max(_BURST_ROOM, 2 * below, self.backlogs[index]):
                steps = self.backlogs[index] + max(below, WORD_STEPS)
            rings[index] = words(steps) * WORD_STEPS
        return rings


def words(steps: int) -> int:
    return -(-steps // WORD_STEPS)


def _without_atoms(graph: Graph) -> Graph:
    def through(ref: Ref) -> Ref:
        node = graph.nodes[ref.node]
        return Ref(node.operands[0].node, ref.negated) if node.kind is Kind.ATOM else ref

    nodes = (node._replace(operands=tuple(map(through, node.operands))) for node in graph.nodes)
    return graph._replace(nodes=tuple(nodes), roots=tuple(map(through, graph.roots)))


def _stages(graph: Graph) -> list[Stage]:
    stages: list[Stage] = []
    for node in graph.nodes:
        if not node.is_stream:
            stages.append(Stage.ROW)
        elif any(stages[operand.node].waits for operand in node.operands):
            stages.append(Stage.LATE)
        else:
            stages.append(Stage.FIRST_WAIT if node.kind.looks_ahead else Stage.PROMPT)
    return stages


def _longest_chain(graph: Graph) -> int:
    """After this many steps of the same inputs, every stream has settled."""
    lengths: list[int] = []
    for node in graph.nodes:
        windowed = node.kind.looks_ahead or node.kind.looks_back
        own = 1 + (node.lower if node.upper == UNBOUNDED else node.upper) if windowed else 0
        lengths.append(own + max((lengths[operand.node] for operand in node.operands), default=0))
    return max(lengths, default=0)


def _name(index: int, node: Node) -> str:
    """The number at the end keeps it apart from every other name, the library's included."""
    if node.kind is not Kind.INPUT:
        return f"{node.kind.word}_{index}"
    return "_".join(["in", *re.findall("[a-z0-9]+", node.signal.lower()[:_NAME_LENGTH]), str(index)])
