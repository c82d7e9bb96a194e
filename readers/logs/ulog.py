"""PX4's ULog, through pyulog. A field is `topic.field`, or `topic[1].field` for another instance."""

import os
import re
import shutil
import struct
import tempfile
from collections import defaultdict
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from typing import IO, Any

import numpy as np
from pyulog import ULog, core

from mltlkit.common.durations import duration_text
from mltlkit.readers.logs.quiet import silenced
from mltlkit.readers.timing.clock import time_text
from mltlkit.readers.timing.log import BinaryLog, Samples, Series, scaled

_NAME = re.compile(r"([^.\[]+)(?:\[(\d{1,3})\])?\.(.+)")
_MICROSECOND = 1000
_HEADER_BYTES = 16
_READ_BYTES = 1 << 20
# The first message holds flags. With the first incompatible one set, it gives where appended data starts.
_FLAGS = struct.Struct("<Hc8xB7x3Q")
_APPENDED_FLAG_AT = _HEADER_BYTES + 11
_MOST_NESTING = 16


class Px4Log(BinaryLog):
    def __init__(self, path: str, name: str) -> None:
        super().__init__(name)
        self._path = path
        self._formats: dict[str, Any] = {}

    def fields(self, names: Collection[str] | None) -> dict[str, Samples]:
        asked = {name: match for name in names or () if (match := _NAME.fullmatch(name))}
        topics = sorted({match[1] for match in asked.values()})
        log = self._parse(None if names is None else topics)
        self._formats = log.message_formats
        # Early drafts of the format allowed narrower time stamps, which wrap round. pyulog misreads them.
        for topic in [piece.name for piece in log.data_list] if names is None else topics:
            if (width := dict(self._layout(topic)).get("timestamp", "uint64_t")) != "uint64_t":
                raise self.error(f"the timestamp of {topic} is a {width}, and only uint64_t can be read")
        # A topic that was subscribed to twice comes in two pieces.
        pieces = defaultdict(list)
        for piece in log.data_list:
            if "timestamp" in piece.data:
                pieces[piece.name, piece.multi_id].append(piece)
        series = {}
        for (topic, instance), parts in pieces.items():
            parts.sort(key=lambda part: part.msg_id)  # each subscription takes the next number
            stamps = np.concatenate([part.data["timestamp"] for part in parts])
            series[topic, instance] = Series(_series_name(topic, instance), scaled(stamps, _MICROSECOND))

        if names is None:
            wanted = {
                f"{own.name}.{field}": (key, field)
                for key, own in series.items()
                for field, kind in self._layout(key[0])
                if kind != "char"
            }
        else:
            wanted = {name: ((match[1], int(match[2] or 0)), match[3]) for name, match in asked.items()}
        layouts = {topic: dict(self._layout(topic)) for topic in {key[0] for key, _ in wanted.values()}}
        found = {}
        for name, (key, field) in wanted.items():
            if kind := layouts[key[0]].get(field):
                own = series.get(key) or Series(_series_name(*key), np.empty(0, np.int64))
                values = np.concatenate([part.data[field] for part in pieces.get(key, ())] or [np.empty(0)])
                found[name] = Samples(own, own.times, values != 0 if kind == "bool" else values)
        return found

    def field_names(self) -> Iterator[str]:
        return (f"{topic}.{field}" for topic in self._formats for field, _ in self._layout(topic))

    def _layout(self, message: str, prefix: str = "", depth: int = 0) -> Iterator[tuple[str, str]]:
        """Each scalar's name and type, even for a topic that has no samples."""
        known = message in self._formats and depth < _MOST_NESTING
        for kind, size, name in self._formats[message].fields if known else ():
            if name.startswith("_padding"):
                continue
            for element in [f"{name}[{index}]" for index in range(min(size, 1 << 16))] or [name]:
                if kind in self._formats:
                    yield from self._layout(kind, f"{prefix}{element}.", depth + 1)
                else:
                    yield prefix + element, kind

    def _parse(self, topics: list[str] | None) -> Any:
        with open(self._path, "rb") as original, _as_one_piece(original) as file:
            is_cut = _is_cut_off(file)
            size = file.seek(0, os.SEEK_END)
            file.seek(0)
            try:
                with silenced(core), _kept_open(file):
                    log = ULog(file, topics)
            except Exception as error:  # pyulog lets many kinds through on a damaged file
                raise self.error(f"this ULog cannot be read: {error}") from None
            unread = size - file.tell()
        if unread:
            self.warn(
                f"the log is damaged, and its last {unread:,} bytes cannot be read; it is checked up to there"
            )
        elif is_cut:
            self.warn("the log is cut off inside a message; it is checked up to there")
        if log.file_corruption:
            self.warn("the log is damaged; what could be read of it is checked")
        if log.dropouts:
            lost = duration_text(sum(dropout.duration for dropout in log.dropouts) * 10**6)
            first = time_text(log.dropouts[0].timestamp * _MICROSECOND, self.form)
            self.warn(f"the logger lost {lost} of data in holes that it noted, the first near {first}")
        return log


@contextmanager
def _kept_open(file: IO[bytes]) -> Iterator[None]:
    """pyulog closes its file, and where it stopped is the only sign that it gave up before the end.

    A subclass or a wrapper would slow each of its many small reads.
    """
    vars(file)["close"] = lambda: None
    try:
        yield
    finally:
        del vars(file)["close"]


def _series_name(topic: str, instance: int) -> str:
    return f"{topic}[{instance}]" if instance else topic


def _end_of_whole_messages(file: IO[bytes], start: int, limit: int) -> int:
    """`start` is the start of a message. Each has two bytes for its size, one for its type, and its body."""
    while True:
        file.seek(start)
        text, at = file.read(min(_READ_BYTES, limit - start)), 0
        size = len(text)
        while at + 3 <= size and (after := at + 3 + text[at] + (text[at + 1] << 8)) <= size:
            at = after
        if not at:
            return start
        start += at


def _is_cut_off(file: IO[bytes]) -> bool:
    """pyulog stops at a cut without a word. The last sync message saves walking through the whole file."""
    size = file.seek(0, os.SEEK_END)
    tail = file.seek(max(0, size - _READ_BYTES))
    sync = file.read().rfind(b"\x08\x00S" + ULog.SYNC_BYTES)
    start = min(size, _HEADER_BYTES) if sync < 0 else tail + sync
    return _end_of_whole_messages(file, start, size) != size


def _as_one_piece(file: IO[bytes]) -> IO[bytes]:
    """Data may be appended after a message that was cut short. pyulog forgets its topics at such a joint, so
    it gets a copy with no joints."""
    size = file.seek(0, os.SEEK_END)
    file.seek(_HEADER_BYTES)
    _, kind, flags, *offsets = _FLAGS.unpack(file.read(_FLAGS.size).ljust(_FLAGS.size, b"\0"))
    if kind != b"B" or not flags & 1:
        return file
    copy = tempfile.TemporaryFile()  # noqa: SIM115, as the caller closes it
    copied, start = 0, _HEADER_BYTES
    for joint in sorted(offset for offset in offsets if _HEADER_BYTES < offset <= size):
        end = _end_of_whole_messages(file, start, joint)
        file.seek(copied)
        for at in range(copied, end, _READ_BYTES):
            copy.write(file.read(min(_READ_BYTES, end - at)))
        copied = start = joint
    file.seek(copied)
    shutil.copyfileobj(file, copy)
    copy.seek(_APPENDED_FLAG_AT)
    copy.write(bytes([flags & ~1]))
    return copy
