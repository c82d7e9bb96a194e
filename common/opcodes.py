"""The opcodes, read from the C core's own list so that they are defined once."""

import re
from enum import Enum, auto
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import NamedTuple

from mltlkit.common.operators import Type

# Version 1 of the bytecode has the opcodes below these.
_VERSION_1_OPS = {"SIGNAL": 38, "STREAM": 8}


class Trait(Enum):
    """What an instruction needs besides its registers. bytecode.h has the same list."""

    PLAIN = auto()
    CONDITION = auto()  # a third operand, a bool
    CELL = auto()  # 8 bytes of state
    WINDOWS = auto()  # the state of a moving window of b steps, and a row for every step
    SQRT = auto()  # this and the rest: the C library's maths
    POW = auto()
    FMOD = auto()
    TRIG = auto()
    EXP = auto()


MATHS = (Trait.SQRT, Trait.POW, Trait.FMOD, Trait.TRIG, Trait.EXP)  # each has a build option MLTL_WITH_...


class Opcode(NamedTuple):
    name: str
    number: int
    version: int  # of the first format that has it
    result: Type | None = None  # None for an operator that produces a stream
    operands: tuple[Type, ...] = ()  # of the registers that it reads, a condition first
    trait: Trait = Trait.PLAIN


@cache
def register_file(kind: Type) -> Type:
    """Types of one width share a register file, which goes by the first of them."""
    return next(each for each in Type if each.bits == kind.bits)


REGISTER_FILES = tuple(dict.fromkeys(map(register_file, Type)))


def c_sources() -> Path:
    """The installed folder that holds the C core."""
    package = find_spec("mltlkit.monitor_c")
    assert package and package.origin
    return Path(package.origin).parent


def _read_opcodes() -> dict[str, Opcode]:
    text = (c_sources() / "core" / "opcodes.def").read_text(encoding="utf-8")
    opcodes = {}
    for table, arguments in re.findall(r"^MLTL_(SIGNAL|STREAM)_OP\((.*?)\)", text, re.MULTILINE):
        name, number, *columns = arguments.split(", ")
        opcode = Opcode(name, int(number), 1 if int(number) < _VERSION_1_OPS[table] else 2)
        if table == "SIGNAL":
            result, *operands = (Type[column] for column in columns[:-1] if column != "NONE")
            trait = Trait[columns[-1]]
            condition = [Type.BOOL] if trait is Trait.CONDITION else []
            opcode = opcode._replace(result=result, operands=(*condition, *operands), trait=trait)
        opcodes[name] = opcode
    return opcodes


OPCODES = _read_opcodes()
