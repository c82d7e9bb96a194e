"""The size of an image's arena for one-row blocks. A test holds it equal to the C loader's."""

from typing import assert_never

from mltlkit.common.image import Image, Instruction
from mltlkit.common.opcodes import Trait

MONITOR_BYTES = 72 + 2 * 8  # its state and two scratch buffers
STREAM_STATE_BYTES = 56
CELL_BYTES = 8  # a register, or the memory of a `prev`


def stream_bytes(backlog: int) -> int:
    return STREAM_STATE_BYTES + (backlog // 64 + 1) * 8


def state_bytes(instruction: Instruction) -> int:
    """What an instruction keeps from row to row."""
    match instruction.opcode.trait:
        case Trait.CELL:
            return CELL_BYTES
        case Trait.PLAIN | Trait.CONDITION | Trait.SQRT | Trait.POW | Trait.FMOD | Trait.TRIG | Trait.EXP:
            return 0
        case unknown:
            assert_never(unknown)


def arena_bytes(image: Image) -> int:
    row_wise = sum(map(state_bytes, image.instructions)) + sum(image.registers.values()) * CELL_BYTES
    return MONITOR_BYTES + row_wise + sum(stream_bytes(stream.backlog) for stream in image.streams)
