"""The files of a firmware project, as text. Nothing here writes them."""

from itertools import groupby
from pathlib import Path
from string import Template
from textwrap import fill
from typing import NamedTuple

from mltlkit.common.bytecode import encode
from mltlkit.common.image import Image
from mltlkit.common.opcodes import c_sources
from mltlkit.common.operators import Type
from mltlkit.common.specification import Specification
from mltlkit.compiler.backend.arena import arena_bytes
from mltlkit.compiler.pipeline import build_image
from mltlkit.harness.firmware.identifiers import Namespace, prefix, string_literal

_C_TYPES = {Type.BOOL: "bool", Type.INT: "int32_t", Type.FLOAT: "double"}
_MATHS_FLAGS = {
    "SQRT_FLOAT": "-DMLTL_WITH_SQRT",
    "POW_FLOAT": "-DMLTL_WITH_POW",
    "MOD_FLOAT": "-DMLTL_WITH_FMOD",
}


class Project(NamedTuple):
    """File contents by relative path."""

    generated: dict[str, bytes | str]
    starters: dict[str, str]  # the user's to edit, so an export never replaces them
    arena_bytes: int
    maths_flags: str


def firmware_project(specification: Specification, name: str) -> Project:
    name = prefix(name)
    image = build_image(specification)
    bytecode = encode(image)
    used = {instruction.opcode.name for instruction in image.instructions}
    maths = " ".join(flag for opcode, flag in _MATHS_FLAGS.items() if opcode in used)
    values = {
        "name": name,
        "NAME": name.upper(),
        "arena_bytes": arena_bytes(image),
        "maths": maths,
        "bytecode_bytes": len(bytecode),
        "bytecode": fill(", ".join(map(str, bytecode)), 110, initial_indent="    ", subsequent_indent="    "),
        **_inputs(specification, name),
        **_constants(specification, image, name),
    }

    def render(template: str) -> str:
        text = (Path(__file__).parent / "assets" / f"{template}.in").read_text(encoding="utf-8")
        return Template(text).substitute(values)

    core = (path for folder in ("include", "core") for path in sorted((c_sources() / folder).iterdir()))
    generated: dict[str, bytes | str] = {f"mltl/{path.name}": path.read_bytes() for path in core}
    generated |= {f"{name}_{template}": render(template) for template in ("monitor.h", "monitor.c")}
    starters = {template: render(template) for template in ("example.c", "Makefile", "CMakeLists.txt")}
    return Project(generated, starters, arena_bytes(image), maths)


def _inputs(specification: Specification, name: str) -> dict[str, object]:
    """Every declared input gets a field, so that later bytecode may use one that this does not."""
    fields, table, names = [], [], Namespace()
    for array, group in groupby(specification.signals, lambda signal: signal.name.partition("[")[0]):
        signals, field = list(group), names.claim(array)
        is_array = signals[0].name != array
        fields.append(f"    {_C_TYPES[signals[0].type]} {field}{f'[{len(signals)}]' * is_array};")
        for index, signal in enumerate(signals):
            place = f"offsetof({name}_inputs, {field}{f'[{index}]' * is_array})"
            table.append(f"    {{{string_literal(signal.name)}, {place}, MLTL_{signal.type.name}}},")
    return {
        "fields": "\n".join(fields) or "    bool unused; /* C has no empty struct */",
        "input_table": "\n".join([*table, "    {NULL, 0, MLTL_BOOL},"]),
        "input_slots": max(len(table), 1),
    }


def _constants(specification: Specification, image: Image, name: str) -> dict[str, object]:
    names = Namespace()
    ids = [
        f"    {names.claim(f'{name}_ID_{output.label}'.upper())} = {number},"
        for number, output in enumerate(image.outputs)
    ]
    for taken in ("ARENA_BYTES", "BYTECODE_BYTES", "REQUIREMENTS", "MONITOR_H"):
        names.claim(f"{name.upper()}_{taken}")
    members = dict.fromkeys(
        (signal.name.partition("[")[0], member, value)
        for signal in specification.signals
        for member, value in signal.members
    )
    defines = [
        f"#define {names.claim(f'{name}_{signal}_{member}'.upper())} ((int32_t){value}LL)\n"
        for signal, member, value in members
    ]
    return {
        "ids": "\n".join(ids),
        "requirement_count": len(ids),
        "members": "".join(["\n/* Values of the enum inputs. */\n", *defines]) if defines else "",
    }
