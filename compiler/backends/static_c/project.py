"""The files of a firmware project with a static monitor, as text. Nothing here writes them."""

from mltlkit.common.collector import collector_paused
from mltlkit.common.opcodes import c_sources
from mltlkit.common.operators import FLOATS, INTEGERS
from mltlkit.common.specification import Specification
from mltlkit.compiler.backends.bytecode.project import core_flags
from mltlkit.compiler.backends.c_interface import c_interface, render
from mltlkit.compiler.backends.project import Project
from mltlkit.compiler.backends.static_c.plan import Plan
from mltlkit.compiler.backends.static_c.source import Source
from mltlkit.compiler.backends.static_c.state import ram_bytes, state_fields
from mltlkit.compiler.backends.static_c.values import ASSETS, suffix, uses_libm
from mltlkit.compiler.graph.build import build_graph
from mltlkit.compiler.options import DEFAULTS, Options

# By width: the prefix in float.h, the bits of the fraction, and its flag in __ARM_FP.
_FLOAT_FORMATS = {32: ("FLT", 23, 4), 64: ("DBL", 52, 8)}


@collector_paused()
def static_project(specification: Specification, name: str, options: Options = DEFAULTS) -> Project:
    interface = c_interface(specification, name)
    graph = build_graph(specification, options)
    plan = Plan(graph)
    fields = state_fields(plan, interface.name)
    source = Source(plan, interface, specification.requirements)
    values = interface.values | {
        "count_bits": plan.count_bits,
        "ram_bytes": ram_bytes(fields),
        "state": "\n".join(f"    {field.declaration}" for field in fields),
    }
    waits = any(stage.waits for stage in plan.stages)
    values["stream_types"] = render(ASSETS, "stream_types.h", values) if waits else ""
    generated: dict[str, bytes | str] = {
        f"{interface.name}_monitor.h": render(ASSETS, "monitor.h", values),
        f"{interface.name}_monitor.c": source.text(),
        "mltl/mltl.h": (c_sources() / "include" / "mltl.h").read_bytes(),
        "mltl/status.c": (c_sources() / "core" / "status.c").read_bytes(),
        **{f"mltl/{header}": _library_file(header) for header in source.headers()},
    }
    advice = ["the monitor calls the C library's maths functions"] * any(map(uses_libm, plan.nodes))
    # The build files outlive this export, so they have the flags that an export as bytecode would need.
    starters = interface.starters(core_flags(graph))
    return Project(generated, starters, f"the monitor needs {ram_bytes(fields)} bytes of RAM", advice)


def _library_file(header: str) -> str:
    """These do not depend on the spec, so monitors in one folder share them."""
    for kind in (*INTEGERS, *FLOATS):
        values: dict[str, object] = {"T": kind.c_type, "t": suffix(kind), "bits": kind.bits}
        if kind.is_integer and header == f"static_int{kind.bits}.h":
            return render(ASSETS, "static_int.h", values)
        if kind.is_float and header == f"static_float{kind.bits}.h":
            limits, fraction_bits, arm_flag = _FLOAT_FORMATS[kind.bits]
            top_exponent = (1 << kind.bits - 1 - fraction_bits) - 1
            values |= {
                "LIMITS": limits,
                "f": "f" * (kind.bits == 32),
                "digits": fraction_bits + 1,
                "fraction_bits": fraction_bits,
                "sign_bit": kind.bits - 1,
                "infinity": f"0x{top_exponent << fraction_bits:X}",
                "bias": top_exponent // 2,
                "arm_flag": arm_flag,
            }
            return render(ASSETS, "static_float.h", values)
    return (ASSETS / header).read_text(encoding="utf-8")
