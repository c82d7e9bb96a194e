"""The files of a Verilog project, as text, and what the monitor costs."""

from collections.abc import Iterable, Iterator, Mapping

from mltlkit.common.formula import Signal
from mltlkit.common.printer import formula_text
from mltlkit.common.specification import Requirement, Role, Specification
from mltlkit.compiler.backends.c_identifiers import prefix
from mltlkit.compiler.backends.c_interface import render
from mltlkit.compiler.backends.project import Costs, Figure, Project
from mltlkit.compiler.backends.provenance import banner
from mltlkit.compiler.backends.quoting import code_of
from mltlkit.compiler.backends.verilog.design import Design
from mltlkit.compiler.backends.verilog.library import ASSETS, sources
from mltlkit.compiler.backends.verilog.names import one_line, port_names, quoted
from mltlkit.compiler.backends.verilog.netlist import wrapped
from mltlkit.compiler.backends.verilog.pipeline import Net
from mltlkit.compiler.backends.verilog.script import SCRIPT, inputs_checksum, starter_script
from mltlkit.compiler.graph.build import build_graph
from mltlkit.compiler.graph.nodes import Graph
from mltlkit.compiler.options import Options

_FIXED_PORTS = "row_valid row_ready finish verdict_valid verdict_value violated idle"


def verilog_project(specification: Specification, name: str, options: Options) -> Project:
    return project_of(specification, design_of(specification, build_graph(specification, options)), name)


def verilog_costs(specification: Specification, graph: Graph, options: Options) -> Costs:
    design = design_of(specification, graph)
    memory = design.netlist.node_memory
    figures = [
        Figure("memory_bits", sum(memory), "memory", "{} bits, in queues and delay lines"),
        Figure("input_bits", _input_bits(specification), "inputs", "{} bits a row"),
        Figure("pipeline_stages", design.last_stage + 1, "pipeline", "{} stages, at one row a clock"),
    ]
    return Costs(figures, memory, "bits")


def design_of(specification: Specification, graph: Graph) -> Design:
    return Design(graph, port_names([signal.name for signal in specification.used_signals()]))


def project_of(specification: Specification, design: Design, name: str) -> Project:
    name = prefix(name)
    signals = specification.used_signals()
    ports = dict(zip(port_names([signal.name for signal in signals]).values(), signals, strict=True))
    requirements = specification.requirements
    required = sum(1 << at for at, it in enumerate(requirements) if it.role in (Role.PLAIN, Role.VALID))
    common = {"name": name, "banner": banner(specification), "required": f"{len(requirements)}'h{required:x}"}
    generated: dict[str, bytes | str] = {
        f"{name}_monitor.v": render(
            ASSETS, "monitor.v", common | _monitor_parts(specification, design, ports)
        ),
        f"sim/{name}_bench.v": render(ASSETS, "bench.v", common | _bench_parts(specification, design, ports)),
    }
    for file, text in sources(unit.module for unit in design.netlist.units).items():
        generated[file] = f"// SPDX-License-Identifier: MIT\n\n{text}"
    starters = {
        "Makefile": render(ASSETS, "Makefile", common | {"script": SCRIPT}),
        SCRIPT: starter_script(signals),
    }
    summary = (
        f"{name}_monitor takes {_input_bits(specification):,} input bits a clock, "
        f"and has {sum(design.netlist.node_memory):,} bits of queues and delay lines"
    )
    return Project(generated, starters, summary)


def _monitor_parts(
    specification: Specification, design: Design, ports: Mapping[str, Signal]
) -> dict[str, object]:
    body: list[str] = []
    sections = zip(specification.requirements, design.netlist.sections, design.verdicts, strict=True)
    for number, (requirement, section, verdicts) in enumerate(sections):
        body += ["", *_heading(requirement), *section]
        body += [f"assign valid[{number}] = {verdicts.valid};", f"assign value[{number}] = {verdicts.value};"]
    unused = [
        "",
        "// No verdict depends on these.",
        "wire unused = &{",
        *wrapped(design.netlist.unread),
        "};",
    ]
    last = design.last_stage
    return {
        "ports": _lines(_port(port, signal) for port, signal in ports.items()),
        "last_id": len(specification.requirements) - 1,
        "last_stage": last,
        "shifted_rows": f"{{row_in_stage[{last - 1}:0], take_row}}" if last else "take_row",
        "requirements": _lines(body),
        "moving": _lines(wrapped(["take_row", "finish", "row_in_stage", *design.moving])).rstrip(),
        "done": _lines(wrapped(["rows_done", *design.done])).rstrip(),
        "unused": _lines(unused) if design.netlist.unread else "",
    }


def _bench_parts(
    specification: Specification, design: Design, ports: Mapping[str, Signal]
) -> dict[str, object]:
    every_port = ["clk", "rst", *ports, *_FIXED_PORTS.split()]
    return {
        "ids": len(specification.requirements),
        "inputs": len(ports),
        "checksum": inputs_checksum(list(ports.values())),
        "patience": design.settling_clocks,
        "registers": _lines(f"reg {_shape(signal)}{port} = 0;" for port, signal in ports.items())
        + _lines([f"reg [{max((it.type.bits for it in ports.values()), default=1) - 1}:0] field;"]),
        "connections": _lines(wrapped(f".{port}({port})" for port in every_port)).rstrip(),
        "reads": _lines(
            (
                f'fields = fields + $fscanf(script, "%h", field); {port} = field[{signal.type.bits - 1}:0];'
                for port, signal in ports.items()
            ),
            depth=3,
        ),
        "scrambles": _lines((f"{port} = ~{port};" for port in ports), depth=3),
    }


def _heading(requirement: Requirement) -> Iterator[str]:
    yield f"// ---- id {requirement.id}: {one_line(requirement.label)}"
    yield from quoted(requirement.description)
    span = requirement.span
    yield from quoted(code_of(span, span.end - span.start) if span else formula_text(requirement.formula))


def _port(port: str, signal: Signal) -> str:
    members = ", ".join(f"{member} = {value}" for member, value in signal.members)
    kind = f"enum: {members}" if members else signal.type.value + ", as IEEE 754 bits" * signal.type.is_float
    about = kind if port == f"in_{signal.name}" else f"{kind}, {signal.name}"
    return f"input  wire {_shape(signal)}{port},  // {one_line(about)}"


def _shape(signal: Signal) -> str:
    return Net("", signal.type.bits, signal.type.is_integer).shape


def _input_bits(specification: Specification) -> int:
    return sum(signal.type.bits for signal in specification.used_signals())


def _lines(lines: Iterable[str], depth: int = 1) -> str:
    return "".join(f"{'    ' * depth}{line}\n" if line else "\n" for line in lines)
