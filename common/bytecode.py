"""Packs an image into bytecode. Only the C loader interprets it."""

import struct
import zlib
from collections.abc import Sequence

from mltlkit.common.formula import Signal
from mltlkit.common.image import Image, Instruction
from mltlkit.common.operators import Type

MAGIC = b"\x7fMTL"
FORMAT_VERSION = 1
NO_COLUMN = 0xFFFFFFFF

_ENVELOPE = struct.Struct("<4s3I")
_HEADER = struct.Struct("<11Id")
_SIGNAL = struct.Struct("<8I")

Record = tuple[int, ...]


class _Strings:
    def __init__(self) -> None:
        self.data = bytearray()
        self._offsets: dict[str, int] = {}

    def offset(self, text: str) -> int:
        if text not in self._offsets:
            self._offsets[text] = len(self.data)
            self.data += text.encode() + b"\0"
        return self._offsets[text]


def encode(image: Image) -> bytes:
    strings = _Strings()
    strings.offset("")
    signals, members = _signal_records(image, strings)
    requirements, reports = _output_records(image, strings)
    streams, operands = _stream_records(image)
    instructions = [_instruction_record(instruction) for instruction in image.instructions]
    tables = (signals, members, requirements, instructions, streams, operands, reports)
    counts = [*map(len, tables), len(strings.data), *(image.registers[kind] for kind in Type)]
    fields = [field for table in tables for record in table for field in record]
    header = _HEADER.pack(*counts, image.float_epsilon)
    return _sealed(header + struct.pack(f"<{len(fields)}I", *fields) + strings.data)


def with_columns(bytecode: bytes, signals: Sequence[Signal]) -> bytes:
    """Bytecode that the loader has accepted, with its signals finding their columns as `signals` do."""
    body = bytearray(bytecode[_ENVELOPE.size :])
    *tables, string_bytes, bools, ints, floats, epsilon = _HEADER.unpack_from(body)
    for index, signal in enumerate(signals):
        at = _HEADER.size + index * _SIGNAL.size
        name, _, kind, register, _, _, *members = _SIGNAL.unpack_from(body, at)
        heading, binding, column = _place(signal)
        _SIGNAL.pack_into(body, at, name, string_bytes, kind, register, binding, column, *members)
        text = heading.encode() + b"\0"
        body += text
        string_bytes += len(text)
    _HEADER.pack_into(body, 0, *tables, string_bytes, bools, ints, floats, epsilon)
    return _sealed(bytes(body))


def _sealed(body: bytes) -> bytes:
    return _ENVELOPE.pack(MAGIC, FORMAT_VERSION, _ENVELOPE.size + len(body), zlib.crc32(body)) + body


def _place(signal: Signal) -> tuple[str, int, int]:
    heading = signal.name if signal.header is None else signal.header
    return heading, signal.binding, NO_COLUMN if signal.column is None else signal.column


def _signal_records(image: Image, strings: _Strings) -> tuple[list[Record], list[Record]]:
    signals: list[Record] = []
    members: list[Record] = []
    first_member: dict[tuple[tuple[str, int], ...], int] = {}
    for signal, register in image.inputs:
        if signal.members not in first_member:
            first_member[signal.members] = len(members)
            members += ((strings.offset(name), value % 2**32) for name, value in signal.members)
        heading, binding, column = _place(signal)
        signals.append(
            (
                strings.offset(signal.name),
                strings.offset(heading),
                list(Type).index(signal.type),
                register,
                binding,
                column,
                first_member[signal.members],
                len(signal.members),
            )
        )
    return signals, members


def _output_records(image: Image, strings: _Strings) -> tuple[list[Record], list[Record]]:
    reports: list[Record] = sorted(
        (output.operand // 2 + 1 if output.from_stream else 0, number, output.operand)
        for number, output in enumerate(image.outputs)
    )
    report_of = {report[1]: index for index, report in enumerate(reports)}
    requirements: list[Record] = [
        (strings.offset(output.label), strings.offset(output.contract), output.role, report_of[number])
        for number, output in enumerate(image.outputs)
    ]
    return requirements, reports


def _stream_records(image: Image) -> tuple[list[Record], list[Record]]:
    streams: list[Record] = []
    listed: list[Record] = []
    for stream in image.streams:
        a, b = stream.operands[0], stream.operands[-1]
        if stream.opcode.name == "COUNT":
            a, b = len(listed), len(stream.operands)
            listed += ((operand,) for operand in stream.operands)
        streams.append((stream.opcode.number, a, b, stream.lower, stream.upper, stream.backlog))
    return streams, listed


def _instruction_record(instruction: Instruction) -> Record:
    b, a = divmod(int.from_bytes(instruction.constant, "little"), 2**32)
    return (instruction.opcode.number, instruction.result, *instruction.operands, a, b)[:4]
