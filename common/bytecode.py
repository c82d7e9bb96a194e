"""Packs an image into bytecode. Only the C loader interprets it."""

import struct
import zlib
from collections.abc import Sequence

from mltlkit.common.formula import Signal
from mltlkit.common.image import Image, Input, Instruction
from mltlkit.common.limits import UNBOUNDED
from mltlkit.common.opcodes import OPCODES, REGISTER_FILES, Trait
from mltlkit.common.operators import Type

MAGIC = b"\x7fMTL"
FORMAT_VERSION = 2  # the newest
NO_COLUMN = NO_SIGNAL = 0xFFFFFFFF

_OPCODE_LIMIT = 256
_VERSION_1_TYPES = (Type.BOOL, Type.INT, Type.FLOAT)
_ENVELOPE = struct.Struct("<4s3I")
_HEADER = struct.Struct("<11Id")
_SIGNAL = struct.Struct("<8I")
_ANNEX = struct.Struct("<QI")
_DETAILS = struct.Struct("<2I8s")
_RECORD_FIELDS = (8, 2, 4, 4, 6, 1, 3)  # of each table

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


def format_version(image: Image) -> int:
    """The oldest version that can hold the image, so that as many monitors as possible can load it."""
    signals = [signal for signal, _ in image.inputs]
    if image.period_ns or any(
        signal.initial is not None or signal.age_of or signal.type not in _VERSION_1_TYPES
        for signal in signals
    ):
        return 2
    opcodes = [each.opcode for each in image.instructions] + [each.opcode for each in image.streams]
    return max((opcode.version for opcode in opcodes), default=1)


def encode(image: Image) -> bytes:
    version = format_version(image)
    strings = _Strings()
    strings.offset("")
    inputs = _with_aged(image.inputs)
    records, members = _signal_records(inputs, strings)
    signals, aged = records[: len(image.inputs)], records[len(image.inputs) :]
    requirements, reports = _output_records(image, strings)
    streams, operands = _stream_records(image)
    instructions = [_instruction_record(instruction) for instruction in image.instructions]
    tables = (signals, members, requirements, instructions, streams, operands, reports)
    counts = [*map(len, tables), len(strings.data), *(image.registers[file] for file in REGISTER_FILES)]
    body = _HEADER.pack(*counts, image.float_epsilon) + b"".join(map(_packed, tables)) + strings.data
    if version > 1:
        body += _ANNEX.pack(image.period_ns or 0, len(aged)) + _details(inputs) + _packed(aged)
    return _sealed(body, version)


def with_columns(bytecode: bytes, signals: Sequence[Signal]) -> bytes:
    """Bytecode that the loader has accepted, with its signals finding their columns as `signals` do."""
    _, version, _, _ = _ENVELOPE.unpack_from(bytecode)
    *counts, string_bytes, bools, ints, floats, epsilon = _HEADER.unpack_from(bytecode, _ENVELOPE.size)
    fields = sum(count * width for count, width in zip(counts, _RECORD_FIELDS, strict=True))
    annex_at = _ENVELOPE.size + _HEADER.size + 4 * fields + string_bytes
    body, annex = bytearray(bytecode[_ENVELOPE.size : annex_at]), bytearray(bytecode[annex_at:])
    inputs = _with_aged([Input(signal, 0) for signal in signals])
    for index, (signal, _) in enumerate(inputs):
        if index < len(signals):
            part, at = body, _HEADER.size + index * _SIGNAL.size
        else:
            part, at = annex, len(annex) - (len(inputs) - index) * _SIGNAL.size
        name, _, kind, register, _, _, *members = _SIGNAL.unpack_from(part, at)
        heading, binding, column = _place(signal)
        _SIGNAL.pack_into(part, at, name, string_bytes, kind, register, binding, column, *members)
        text = heading.encode() + b"\0"
        body += text
        string_bytes += len(text)
    _HEADER.pack_into(body, 0, *counts, string_bytes, bools, ints, floats, epsilon)
    return _sealed(bytes(body + annex), version)


def _sealed(body: bytes, version: int) -> bytes:
    return _ENVELOPE.pack(MAGIC, version, _ENVELOPE.size + len(body), zlib.crc32(body)) + body


def _packed(table: list[Record]) -> bytes:
    fields = [field for record in table for field in record]
    return struct.pack(f"<{len(fields)}I", *fields)


def _with_aged(inputs: Sequence[Input]) -> list[Input]:
    """The inputs, then the signals of which only the age is read. Those have no register."""
    by_name = {each.signal.name: each for each in inputs}
    for signal, _ in inputs:
        if signal.age_of:
            by_name.setdefault(signal.age_of.name, Input(signal.age_of, 0))
    return list(by_name.values())


def _details(inputs: list[Input]) -> bytes:
    index_of = {each.signal.name: index for index, each in enumerate(inputs)}
    return b"".join(
        _DETAILS.pack(
            index_of[signal.age_of.name] if signal.age_of else NO_SIGNAL,
            signal.initial is not None,
            b"" if signal.initial is None else signal.type.pack(signal.initial),
        )
        for signal, _ in inputs
    )


def _place(signal: Signal) -> tuple[str, int, int]:
    heading = signal.name if signal.header is None else signal.header
    return heading, signal.binding, NO_COLUMN if signal.column is None else signal.column


def _signal_records(inputs: list[Input], strings: _Strings) -> tuple[list[Record], list[Record]]:
    signals: list[Record] = []
    members: list[Record] = []
    first_member: dict[tuple[tuple[str, int], ...], int] = {}
    for signal, register in inputs:
        if signal.members not in first_member:
            first_member[signal.members] = len(members)
            members += ((strings.offset(name), value % 2**32) for name, value in signal.members)
        heading, binding, column = _place(signal)
        signals.append(
            (
                strings.offset(signal.name),
                strings.offset(heading),
                signal.type.number,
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
        if stream.opcode is OPCODES["COUNT"]:
            a, b = len(listed), len(stream.operands)
            listed += ((operand,) for operand in stream.operands)
        upper = stream.lower if stream.upper == UNBOUNDED else stream.upper  # the opcode says which
        streams.append((stream.opcode.number, a, b, stream.lower, upper, stream.backlog))
    return streams, listed


def _instruction_record(instruction: Instruction) -> Record:
    b, a = divmod(int.from_bytes(instruction.constant, "little"), 2**32)
    operands = list(instruction.operands)
    condition = operands.pop(0) if instruction.opcode.trait is Trait.CONDITION else 0
    return (instruction.opcode.number + _OPCODE_LIMIT * condition, instruction.result, *operands, a, b)[:4]
