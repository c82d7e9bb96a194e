"""The core graph: a flat list of nodes, operands first, over the few operators that the C core has."""

from typing import NamedTuple

from mltlkit.common.opcodes import OPCODES, Opcode
from mltlkit.common.operators import Type
from mltlkit.common.source import Span


class Ref(NamedTuple):
    """Negation belongs to the edge, so it costs neither a node nor a buffer."""

    node: int
    negated: bool = False

    def __invert__(self) -> "Ref":
        return Ref(self.node, not self.negated)


class Node(NamedTuple):
    opcode: Opcode
    operands: tuple[Ref, ...] = ()
    lower: int = 0
    upper: int = 0
    constant: bytes = b""  # as stored, which keeps 0.0 and -0.0 apart
    signal: str = ""

    @property
    def is_stream(self) -> bool:
        return self.opcode.result is None


class Graph(NamedTuple):
    nodes: tuple[Node, ...]
    spans: tuple[Span | None, ...]  # of each node, for late errors
    roots: tuple[Ref, ...]  # one for each requirement


# An input is a register that no instruction writes, so the C core has no opcode for it.
INPUT = {kind: Opcode("INPUT", -1, kind) for kind in Type}


class GraphBuilder:
    def __init__(self, share: bool) -> None:
        self.nodes: list[Node] = []
        self.spans: list[Span | None] = []
        self.span: Span | None = None  # of the formula being lowered
        self._share = share
        self._known: dict[Node, Ref] = {}

    def add(self, node: Node) -> Ref:
        if node in self._known:
            return self._known[node]
        ref = Ref(len(self.nodes))
        self.nodes.append(node)
        self.spans.append(self.span)
        if self._share or node.signal:
            self._known[node] = ref
        return ref

    def apply(self, opcode: str, *operands: Ref, lower: int = 0, upper: int = 0) -> Ref:
        return self.add(Node(OPCODES[opcode], operands, lower, upper))

    def is_stream(self, ref: Ref) -> bool:
        return self.nodes[ref.node].is_stream

    def as_stream(self, ref: Ref) -> Ref:
        if self.is_stream(ref):
            return ref
        return Ref(self.apply("ATOM", Ref(ref.node)).node, ref.negated)
