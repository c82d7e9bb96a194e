"""Gives each row-wise node a register, reusing those whose values are no longer needed."""

from collections.abc import Sequence
from typing import NamedTuple

from mltlkit.common.formula import Signal
from mltlkit.common.opcodes import REGISTER_FILES, register_file
from mltlkit.common.operators import Type
from mltlkit.compiler.graph.nodes import Graph


class Allocation(NamedTuple):
    of_input: dict[str, int]
    of_node: dict[int, int]
    counts: dict[Type, int]  # by register file


def allocate(graph: Graph, signals: Sequence[Signal]) -> Allocation:
    counts = dict.fromkeys(REGISTER_FILES, 0)
    free: dict[Type, list[int]] = {file: [] for file in REGISTER_FILES}

    def take(kind: Type) -> int:
        file = register_file(kind)
        if free[file]:
            return free[file].pop()
        counts[file] += 1
        return counts[file] - 1

    of_input = {signal.name: take(signal.type) for signal in signals}
    of_node: dict[int, int] = {}
    dying = _last_uses(graph)
    for index, node in enumerate(graph.nodes):
        if node.is_stream:
            continue
        if node.signal:
            of_node[index] = of_input[node.signal]
            continue
        for operand in dying.get(index, ()):
            free[register_file(graph.nodes[operand].type)].append(of_node[operand])
        of_node[index] = take(node.type)
    return Allocation(of_input, of_node, counts)


def _last_uses(graph: Graph) -> dict[int, list[int]]:
    """The nodes that each node is the last to read. Streams and reports run after every instruction."""
    end = len(graph.nodes)
    last_use = {root.node: end for root in graph.roots}
    for index, node in enumerate(graph.nodes):
        for operand in node.operands:
            if not graph.nodes[operand.node].signal:
                last_use[operand.node] = max(last_use.get(operand.node, 0), end if node.is_stream else index)
    dying: dict[int, list[int]] = {}
    for read, reader in last_use.items():
        dying.setdefault(reader, []).append(read)
    return dying
