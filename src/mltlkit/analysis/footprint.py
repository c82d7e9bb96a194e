"""What a specification costs on a back end: memory, delay and work."""

from collections.abc import Sequence
from typing import NamedTuple

from mltlkit.common.specification import Specification
from mltlkit.compiler.backends.project import Figure
from mltlkit.compiler.backends.table import BACKENDS, DEFAULT_BACKEND
from mltlkit.compiler.graph.build import build_graph
from mltlkit.compiler.graph.delays import delays
from mltlkit.compiler.graph.nodes import Graph
from mltlkit.compiler.options import Options


class RequirementCost(NamedTuple):
    id: int
    label: str
    worst_delay: int  # rows after a step's own until its verdict is certain to be out
    memory: int  # of its nodes; one that is shared is split evenly


class Footprint(NamedTuple):
    figures: Sequence[Figure]  # the first is the whole memory
    unit: str  # of memory
    common_memory: int  # the part that is no requirement's own
    requirements: list[RequirementCost]


def footprint(specification: Specification, options: Options, backend: str = DEFAULT_BACKEND) -> Footprint:
    graph = build_graph(specification, options)
    costs = BACKENDS[backend].costs(specification, graph, options)
    delay = delays(graph)
    requirements = [
        RequirementCost(requirement.id, requirement.label, delay[root.node].worst, int(share))
        for requirement, root, share in zip(
            specification.requirements, graph.roots, _shares(graph, costs.node_memory), strict=True
        )
    ]
    common = costs.figures[0].value - sum(cost.memory for cost in requirements)
    return Footprint(costs.figures, costs.unit, common, requirements)


def _shares(graph: Graph, node_memory: Sequence[float]) -> list[float]:
    """Each node passes its own memory, and that passed to it, up to its readers in equal parts."""
    readers = [0] * len(graph.nodes)
    for ref in (*graph.roots, *(operand for node in graph.nodes for operand in node.operands)):
        readers[ref.node] += 1
    part: list[float] = []
    for node, own, count in zip(graph.nodes, node_memory, readers, strict=True):
        part.append((own + sum(part[operand.node] for operand in node.operands)) / max(count, 1))
    return [part[root.node] for root in graph.roots]
