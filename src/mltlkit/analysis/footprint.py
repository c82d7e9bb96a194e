"""What a specification costs: memory, delay and work."""

from typing import NamedTuple

from mltlkit.common.bytecode import encode
from mltlkit.common.specification import Specification
from mltlkit.compiler.backends.bytecode.arena import arena_bytes, stream_bytes
from mltlkit.compiler.backends.bytecode.assemble import assemble
from mltlkit.compiler.backends.bytecode.buffers import backlogs
from mltlkit.compiler.backends.bytecode.work import step_instructions
from mltlkit.compiler.graph.delays import delays
from mltlkit.compiler.graph.nodes import Graph
from mltlkit.compiler.options import Options
from mltlkit.compiler.pipeline import build_graph


class RequirementCost(NamedTuple):
    id: int
    label: str
    worst_delay: int  # rows after a step's own until its verdict is certain to be out
    arena_bytes: int  # of its streams; one that is shared is split evenly


class Footprint(NamedTuple):
    arena_bytes: int
    common_bytes: int  # the part that is no requirement's own: the monitor's state and its registers
    bytecode_bytes: int
    max_step_instructions: int
    requirements: list[RequirementCost]


def footprint(specification: Specification, options: Options) -> Footprint:
    graph = build_graph(specification, options)
    image = assemble(specification, graph, options)
    delay = delays(graph)
    costs = [
        RequirementCost(requirement.id, requirement.label, delay[root.node].worst, int(share))
        for requirement, root, share in zip(
            specification.requirements, graph.roots, _shares(graph), strict=True
        )
    ]
    total = arena_bytes(image)
    common = total - sum(cost.arena_bytes for cost in costs)
    return Footprint(total, common, len(encode(image)), step_instructions(graph), costs)


def _shares(graph: Graph) -> list[float]:
    """Each stream passes its own bytes, and those passed to it, up to its readers in equal parts."""
    readers = [0] * len(graph.nodes)
    for ref in (*graph.roots, *(operand for node in graph.nodes for operand in node.operands)):
        readers[ref.node] += 1
    part: list[float] = []
    for node, backlog, count in zip(graph.nodes, backlogs(graph), readers, strict=True):
        whole = stream_bytes(backlog) + sum(part[operand.node] for operand in node.operands)
        part.append(whole / count if node.is_stream else 0)
    return [part[root.node] for root in graph.roots]
