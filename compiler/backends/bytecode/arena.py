"""The size of an image's arena for one-row blocks. A test holds it equal to the C loader's."""

from mltlkit.common.image import Image

MONITOR_BYTES = 72 + 2 * 8  # its state and two scratch buffers
STREAM_STATE_BYTES = 56
CELL_BYTES = 8  # a register, or the memory of a `prev`


def stream_bytes(backlog: int) -> int:
    return STREAM_STATE_BYTES + (backlog // 64 + 1) * 8


def arena_bytes(image: Image) -> int:
    memories = sum(instruction.opcode.name.startswith("PREV") for instruction in image.instructions)
    cells = memories + sum(image.registers.values())
    return MONITOR_BYTES + cells * CELL_BYTES + sum(stream_bytes(stream.backlog) for stream in image.streams)
