"""The files of a firmware project, as text. Nothing here writes them."""

from itertools import groupby
from pathlib import Path
from string import Template
from textwrap import fill

from mltlkit.common.bytecode import encode
from mltlkit.common.formula import Signal
from mltlkit.common.image import Image
from mltlkit.common.opcodes import c_sources
from mltlkit.common.operators import Type
from mltlkit.common.specification import Specification
from mltlkit.compiler.backends.bytecode.arena import arena_bytes
from mltlkit.compiler.backends.c_identifiers import comment_text, distinct_identifiers, prefix, string_literal
from mltlkit.compiler.backends.project import Project
from mltlkit.compiler.backends.provenance import banner
from mltlkit.compiler.options import Options
from mltlkit.compiler.pipeline import DEFAULTS, build_image

_C_TYPES = {Type.BOOL: "bool", Type.INT: "int32_t", Type.FLOAT: "double"}
_MATHS_FLAGS = {
    "SQRT_FLOAT": "-DMLTL_WITH_SQRT",
    "POW_FLOAT": "-DMLTL_WITH_POW",
    "MOD_FLOAT": "-DMLTL_WITH_FMOD",
}


def firmware_project(specification: Specification, name: str, options: Options = DEFAULTS) -> Project:
    name = prefix(name)
    image = build_image(specification, options)
    bytecode = encode(image)
    used = {instruction.opcode.name for instruction in image.instructions}
    maths = " ".join(flag for opcode, flag in _MATHS_FLAGS.items() if opcode in used)
    constants, macros = _constants(specification, image, name)
    values = {
        "banner": banner(specification),
        "name": name,
        "NAME": name.upper(),
        "arena_bytes": arena_bytes(image),
        "maths": maths,
        "bytecode_bytes": len(bytecode),
        "bytecode": fill(", ".join(map(str, bytecode)), 110, initial_indent="    ", subsequent_indent="    "),
        **constants,
        **_inputs(specification, name, macros),
    }

    def render(template: str) -> str:
        text = (Path(__file__).parent / "assets" / f"{template}.in").read_text(encoding="utf-8")
        return Template(text).substitute(values)

    core = (path for folder in ("include", "core") for path in sorted((c_sources() / folder).iterdir()))
    generated: dict[str, bytes | str] = {f"mltl/{path.name}": path.read_bytes() for path in core}
    generated |= {f"{name}_{template}": render(template) for template in ("monitor.h", "monitor.c")}
    starters = {template: render(template) for template in ("example.c", "Makefile", "CMakeLists.txt")}
    advice = [f"the core must be built with {maths} (MLTL_MATHS in the build files)"] if maths else []
    return Project(generated, starters, f"the monitor needs an arena of {arena_bytes(image)} bytes", advice)


def _inputs(specification: Specification, name: str, macros: list[str]) -> dict[str, object]:
    """Every declared input gets a field, so that later bytecode may use one that this does not."""
    inputs = {array: list(group) for array, group in groupby(specification.signals, _declared_name)}
    fields, table = [], []
    for (array, signals), field in zip(inputs.items(), distinct_identifiers([*inputs], macros), strict=True):
        is_array = signals[0].name != array
        declaration = f"{_C_TYPES[signals[0].type]} {field}{f'[{len(signals)}]' * is_array};"
        fields.append(f"    {declaration}{f' /* {array} */' * (field != array)}")
        for index, signal in enumerate(signals):
            place = f"offsetof({name}_inputs, {field}{f'[{index}]' * is_array})"
            table.append(f"    {{{string_literal(signal.name)}, {place}, MLTL_{signal.type.name}}},")
    return {
        "fields": "\n".join(fields) or "    bool unused; /* C has no empty struct */",
        "input_table": "\n".join([*table, "    {NULL, 0, MLTL_BOOL},"]),
        "input_slots": max(len(table), 1),
    }


def _constants(specification: Specification, image: Image, name: str) -> tuple[dict[str, object], list[str]]:
    """Also gives every name in capitals that the header declares. Each has the spec's own in a comment."""
    fixed = [f"{name}_{it}".upper() for it in ("ARENA_BYTES", "BYTECODE_BYTES", "REQUIREMENTS", "MONITOR_H")]
    labels = [output.label for output in image.outputs]
    id_names = distinct_identifiers([f"{name}_ID_{label}".upper() for label in labels], fixed)
    ids = [
        f"    {id_names[number]} = {number}, /* {comment_text(label)} */"
        for number, label in enumerate(labels)
    ]
    members = dict.fromkeys(
        (_declared_name(signal), member, value)
        for signal in specification.signals
        for member, value in signal.members
    )
    member_names = distinct_identifiers(
        [f"{name}_{signal}_{member}".upper() for signal, member, _ in members], fixed + id_names
    )
    defines = [
        f"#define {macro} ((int32_t){value}LL) /* {member} */\n"
        for macro, (_, member, value) in zip(member_names, members, strict=True)
    ]
    values = {
        "ids": "\n".join(ids),
        "requirement_count": len(ids),
        "members": "".join(["\n/* Values of the enum inputs. */\n", *defines]) if defines else "",
    }
    return values, fixed + id_names + member_names


def _declared_name(signal: Signal) -> str:
    return signal.declared_name
