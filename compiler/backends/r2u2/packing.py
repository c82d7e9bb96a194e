"""Between an `Assembly` and the bytes of a `spec.bin`.

The file is a run of records, each led by its own length: a banner, the booleanizer's instructions, the
temporal instructions, each queue's length, and each temporal operator's interval. A zero byte follows, then
the labels as C strings and another zero byte. There is no checksum.
"""

import re
from struct import Struct
from urllib.parse import unquote

from mltlkit.common.errors import BytecodeError
from mltlkit.common.limits import MAX_NODES
from mltlkit.compiler.backends.r2u2.instructions import (
    ABSENT,
    Assembly,
    Kind,
    Label,
    Operand,
    StreamCode,
    StreamInstruction,
    ValueCode,
    ValueInstruction,
    stream,
)

_BANNER = b"C2PO Version 4.2.0 for R2U2 V4.2.0 - BOM: <\0"
_VALUE_TAG = b"\x05"
_STREAM_TAG = b"\x04"
_SETTING_TAG = b"\x02\x04"
_SETTING_CODE = 30
_NO_LABELS = b"\0\0"
_MOST_RECORDS = 3 * MAX_NODES  # an instruction may have a queue and an interval

_INT_VALUE = Struct("<i4xIIB")  # first, second, slot, code
_FLOAT_VALUE = Struct("<dIIB")
_STREAM = Struct("<IIIBBB")  # left and right values, index, left and right kinds, code
_LABEL = re.compile(rb"F ([!-~]+) (\d{1,10})|C ([!-~]+) (\d{1,10} \d{1,10} \d{1,10})")


def pack(assembly: Assembly) -> bytes:
    records = [_BANNER]
    for code, slot, first, second in assembly.values:
        records.append(_VALUE_TAG + _value_layout(code).pack(first, second, slot, code))
    numbered = list(enumerate(assembly.streams))
    records += [_STREAM_TAG + _pack_stream(index, it.code, it.left, it.right) for index, it in numbered]
    for (index, instruction), length in zip(numbered, assembly.queue_lengths, strict=True):
        # In settings the kinds are mere marks. A second ATOM reserves room for the interval.
        mark = Operand(Kind.ATOM) if instruction.code.temporal else ABSENT
        records.append(_SETTING_TAG + _pack_stream(index, _SETTING_CODE, Operand(Kind.ATOM, length), mark))
    records += [
        _SETTING_TAG + _pack_stream(index, _SETTING_CODE, stream(it.lower), stream(it.upper))
        for index, it in numbered
        if it.code.temporal
    ]
    labels = "".join(f"{label}\0" for label in assembly.labels).encode() + b"\0"
    body = b"".join(bytes([len(record) + 1]) + record for record in records)
    return body + b"\0" + (labels if assembly.labels else _NO_LABELS)


def _value_layout(code: int) -> Struct:
    return _FLOAT_VALUE if code == ValueCode.FCONST else _INT_VALUE


def _pack_stream(index: int, code: int, left: Operand, right: Operand) -> bytes:
    return _STREAM.pack(left.value, right.value, index, left.kind, right.kind, code)


def damaged(cause: str) -> BytecodeError:
    return BytecodeError(f"this R2U2 binary is damaged: {cause}")


def miscompiled(cause: str) -> BytecodeError:
    return damaged(
        f"{cause}. R2U2's compiler writes such a file, which its own monitor cannot run correctly, when an"
        " FTSPEC and a PTSPEC share a define, enum member or array element; compile it with mltlkit's c2po"
    )


def unpack(data: bytes) -> Assembly:
    records, tail = _split(data)
    values: list[ValueInstruction] = []
    streams: list[StreamInstruction] = []
    settings: list[tuple[int, Operand, Operand]] = []
    for offset, record in records:
        try:
            if record[: -_INT_VALUE.size] == _VALUE_TAG:
                first, second, slot, code = _value_layout(record[-1]).unpack(record[1:])
                values.append(ValueInstruction(ValueCode(code), slot, first, second))
                continue
            tag = record[: -_STREAM.size]
            if tag not in (_STREAM_TAG, _SETTING_TAG):
                raise ValueError
            left, right, index, left_kind, right_kind, code = _STREAM.unpack(record[len(tag) :])
            operands = Operand(Kind(left_kind), left), Operand(Kind(right_kind), right)
            if tag == _SETTING_TAG and code == _SETTING_CODE:
                settings.append((index, *operands))
            elif tag == _STREAM_TAG and index == len(streams):
                streams.append(StreamInstruction(StreamCode(code), *operands))
            else:
                raise ValueError
        except ValueError:
            raise damaged(f"the record at byte {offset} is not a valid instruction") from None
    return Assembly(values, *_apply_settings(streams, settings), _unpack_labels(tail))


def _split(data: bytes) -> tuple[list[tuple[int, bytes]], bytes]:
    """The records after the banner, each with its offset, and what follows them."""
    _check_banner(data)
    records = []
    offset = data[0]
    while offset < len(data) and data[offset]:
        records.append((offset, data[offset + 1 : offset + data[offset]]))
        offset += data[offset]
        if len(records) > _MOST_RECORDS:
            raise BytecodeError(f"this R2U2 binary has more than the limit of {MAX_NODES:,} instructions")
    tail = data[offset + 1 :]
    if not tail.endswith(b"\0\0"):
        raise damaged("it is cut short")
    return records, tail


def _check_banner(data: bytes) -> None:
    if data[1:].startswith(_BANNER) and data[0] == len(_BANNER) + 1:
        return
    named = re.search(rb"for R2U2 V(\d[\d.]*)[ \0]", data[: data[0]])
    if named and named[1] != b"4.2.0":
        raise BytecodeError(
            f"this binary is for R2U2 {named[1].decode()}, and only those for R2U2 4.2.0 can be read;"
            " compile the specification again"
        )
    raise damaged("it is cut short" if len(data) <= len(_BANNER) else "its banner is not that of R2U2 4.2.0")


def _apply_settings(
    streams: list[StreamInstruction], settings: list[tuple[int, Operand, Operand]]
) -> tuple[list[StreamInstruction], list[int]]:
    lengths = [(index, left.value) for index, left, _ in settings if left.kind is Kind.ATOM]
    if [index for index, _ in lengths] != list(range(len(streams))):
        raise miscompiled("its queues do not match its instructions")
    intervals = [setting for setting in settings if setting[1].kind is Kind.STREAM]
    if [index for index, _, _ in intervals] != [
        index for index, it in enumerate(streams) if it.code.temporal
    ]:
        raise damaged("its intervals do not match its temporal operators")
    completed = list(streams)
    for index, lower, upper in intervals:
        if lower.value > upper.value:
            raise damaged(f"the interval [{lower.value},{upper.value}] is reversed")
        completed[index] = streams[index]._replace(lower=lower.value, upper=upper.value)
    return completed, [length for _, length in lengths]


def _unpack_labels(tail: bytes) -> list[Label]:
    labels: list[Label] = []
    for text in tail[:-2].split(b"\0") if tail != _NO_LABELS else ():
        match = _LABEL.fullmatch(text)
        name = unquote((match[1] or match[3]).decode()) if match else ""
        if match is None or not name.isprintable():
            raise damaged(f"label {len(labels)} cannot be read")
        labels.append(Label(name, tuple(map(int, (match[2] or match[4]).split()))))
    return labels
