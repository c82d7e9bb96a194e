"""The body of the top module, as it is being written: a section for each requirement, and what it costs."""

import textwrap
from collections.abc import Iterable, Mapping

from mltlkit.common.limits import MAX_FPGA_MEMORY_BITS, MAX_FPGA_PIPELINE_BITS
from mltlkit.compiler.backends.project import Unsupported
from mltlkit.compiler.backends.quoting import code_of, first_readers
from mltlkit.compiler.backends.verilog.library import Unit
from mltlkit.compiler.backends.verilog.names import one_line
from mltlkit.compiler.graph.nodes import Graph

_LINE_WIDTH = 104
_QUOTED_CHARACTERS = 70


class Netlist:
    """Whatever is written for a node goes into the section of the first requirement that reads it."""

    def __init__(self, graph: Graph) -> None:
        self.sections: list[list[str]] = [[] for _ in graph.roots]
        self.units: list[Unit] = []
        self.node_memory = [0] * len(graph.nodes)  # in bits
        self.unread: dict[str, None] = {}  # declared, in order, and not read so far
        self._graph = graph
        self._owners = first_readers(graph)
        self._pipeline_bits = 0

    def write(self, node: int, *lines: str) -> None:
        owner = self._owners[node]
        self.sections[-1 if owner is None else owner] += lines

    def declare(self, node: int, name: str, line: str) -> None:
        self.unread[name] = None
        self.write(node, line)

    def read(self, name: str) -> str:
        self.unread.pop(name, None)
        return name

    def instance(self, node: int, unit: Unit, name: str, ports: Mapping[str, str]) -> None:
        self.units.append(unit)
        self.node_memory[node] += unit.memory_bits
        parameters = ", ".join(f".{key}({_parameter(value)})" for key, value in unit.parameters.items())
        connections = wrapped(f".{port}({signal})" for port, signal in ports.items())
        self.write(node, f"{unit.module} #({parameters}) {name} (", *connections, ");")

    def source_comment(self, node: int) -> str:
        span = self._graph.spans[node]
        if span is None:
            return ""
        text = one_line(code_of(span, 4 * _QUOTED_CHARACTERS))
        return f"  // for {text[:_QUOTED_CHARACTERS]}{'...' * (len(text) > _QUOTED_CHARACTERS)}"

    def charge_pipeline(self, node: int, bits: int) -> None:
        self._pipeline_bits += bits
        if self._pipeline_bits > MAX_FPGA_PIPELINE_BITS:
            raise Unsupported.at(
                self._graph.spans[node],
                f"the verilog back end has no room for this arithmetic: its pipeline needs more than "
                f"the limit of {MAX_FPGA_PIPELINE_BITS:,} flip-flops",
            )

    def require_memory_fits(self) -> None:
        total, most = sum(self.node_memory), max(self.node_memory)
        if total > MAX_FPGA_MEMORY_BITS:
            raise Unsupported.at(
                self._graph.spans[self.node_memory.index(most)],
                f"the verilog back end has no room for so long a wait or window: "
                f"this needs {most:,} bits of memory and the whole spec {total:,}, "
                f"over the limit of {MAX_FPGA_MEMORY_BITS:,}",
            )


def wrapped(items: Iterable[str]) -> list[str]:
    """A list with commas, as indented lines."""
    indent = " " * 4
    return textwrap.wrap(
        ", ".join(items),
        _LINE_WIDTH,
        initial_indent=indent,
        subsequent_indent=indent,
        break_long_words=False,
        break_on_hyphens=False,
    )


def _parameter(value: int) -> str:
    if isinstance(value, bool):
        return f"1'b{value:d}"
    return str(value) if value < 1 << 31 else f"64'd{value}"  # a bare number has only 32 bits
