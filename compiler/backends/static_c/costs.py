"""What a spec costs as a static monitor."""

from mltlkit.common.specification import Specification
from mltlkit.compiler.backends.project import Costs, Figure
from mltlkit.compiler.backends.static_c.plan import Plan
from mltlkit.compiler.backends.static_c.state import ram_bytes, state_fields
from mltlkit.compiler.backends.static_c.work import Processor, step_instructions
from mltlkit.compiler.graph.nodes import Graph
from mltlkit.compiler.options import Options


def static_costs(specification: Specification, graph: Graph, options: Options) -> Costs:
    plan = Plan(graph)
    fields = state_fields(plan, "")
    arm, risc_v = (step_instructions(plan, processor) for processor in Processor)
    figures = [
        Figure("ram_bytes", ram_bytes(fields), "RAM", "{} bytes"),
        Figure("cortex_m4_step_instructions", arm, "one step", "at most {} instructions on Cortex-M4"),
        Figure("rv32_step_instructions", risc_v, "", "at most {} instructions on RV32"),
    ]
    memory = [0] * len(graph.nodes)
    for field in fields:
        if field.node is not None:
            memory[field.node] += field.size
    return Costs(figures, memory)
