"""The opcodes, read from the C core's own list so that they are defined once."""

import re
from importlib.util import find_spec
from pathlib import Path
from typing import NamedTuple

from mltlkit.common.operators import Type


class Opcode(NamedTuple):
    name: str
    number: int
    result: Type | None  # the register file written; None for an operator that produces a stream
    operands: tuple[Type, ...] = ()  # the register files read


def c_sources() -> Path:
    """The installed folder that holds the C core."""
    package = find_spec("mltlkit.monitor_c")
    assert package and package.origin
    return Path(package.origin).parent


def _read_opcodes() -> dict[str, Opcode]:
    text = (c_sources() / "core" / "opcodes.def").read_text(encoding="utf-8")
    opcodes = {}
    for arguments in re.findall(r"^MLTL_\w+_OP\((.*?)\)", text, re.MULTILINE):
        name, number, *files = arguments.split(", ")
        types = tuple(Type[file] for file in files if file != "NONE")
        opcodes[name] = Opcode(name, int(number), types[0] if types else None, types[1:])
    return opcodes


OPCODES = _read_opcodes()
