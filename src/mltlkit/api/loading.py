"""From any specification or bytecode file to a program. The compiler loads only when it is needed."""

import os
from typing import TYPE_CHECKING

from mltlkit.common.errors import Error
from mltlkit.common.files import PathLike, read_bytes
from mltlkit.monitor_c.program import Program, is_bytecode

if TYPE_CHECKING:
    from mltlkit.common.specification import Specification

SOURCE_SUFFIXES = (".c2po", ".mltl")


def is_source(path: PathLike) -> bool:
    return os.fspath(path).lower().endswith(SOURCE_SUFFIXES)


def compile_program(specification: "Specification", origin: str) -> Program:
    from mltlkit.compiler.pipeline import build_bytecode

    return Program(build_bytecode(specification), origin)


def load_program(
    path: PathLike,
    *,
    mission_time: int | None = None,
    float_epsilon: float | None = None,
    map_path: PathLike | None = None,
) -> Program:
    """Reads a `.c2po` or `.mltl` file, bytecode, or R2U2's `spec.bin`."""
    origin = os.fspath(path)
    if is_source(path):
        from mltlkit.compiler.frontend.reader import read_specification

        specification = read_specification(
            path, mission_time=mission_time, float_epsilon=float_epsilon, map_path=map_path
        )
        return compile_program(specification, origin)
    program = _load_compiled(read_bytes(path), origin)
    for option, value in ("mission time", mission_time), ("float epsilon", float_epsilon):
        if value is not None:
            raise Error(f"{origin}: error: this file is already compiled; give the {option} to c2po instead")
    return program if map_path is None else _mapped(program, map_path)


def _mapped(program: Program, map_path: PathLike) -> Program:
    from mltlkit.common.bytecode import with_columns
    from mltlkit.compiler.frontend.maps import mapped_signals

    signals = mapped_signals(program.signals, program.signals, map_path)
    return Program(with_columns(program.bytecode, signals), program.origin)


def _load_compiled(content: bytes, origin: str) -> Program:
    if not is_bytecode(content):
        from mltlkit.compiler.backends.r2u2.reader import decode_specification, is_r2u2_binary

        if is_r2u2_binary(content):
            return compile_program(decode_specification(content, origin), origin)
    return Program(content, origin)
