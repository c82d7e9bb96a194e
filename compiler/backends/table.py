"""The back ends behind `export --backend` and `info --backend`. A new one needs a row here."""

from collections.abc import Callable
from typing import NamedTuple

from mltlkit.common.specification import Specification
from mltlkit.compiler.backends.bytecode.costs import bytecode_costs
from mltlkit.compiler.backends.bytecode.project import firmware_project
from mltlkit.compiler.backends.project import Costs, Project
from mltlkit.compiler.backends.provenance import LICENCE_FILE, licence_text
from mltlkit.compiler.backends.static_c.costs import static_costs
from mltlkit.compiler.backends.static_c.project import static_project
from mltlkit.compiler.backends.verilog.project import verilog_costs, verilog_project
from mltlkit.compiler.graph.nodes import Graph
from mltlkit.compiler.options import DEFAULTS, Options


class Backend(NamedTuple):
    """Both functions raise `Unsupported` for a spec that the back end cannot take."""

    project: Callable[[Specification, str, Options], Project]  # the text is the prefix of its names
    costs: Callable[[Specification, Graph, Options], Costs]


BACKENDS = {
    "bytecode": Backend(firmware_project, bytecode_costs),
    "static": Backend(static_project, static_costs),
    "verilog": Backend(verilog_project, verilog_costs),
}
DEFAULT_BACKEND = "bytecode"


def exported_project(backend: str, specification: Specification, name: str) -> Project:
    project = BACKENDS[backend].project(specification, name, DEFAULTS)
    return project._replace(generated=project.generated | {LICENCE_FILE: licence_text()})
