"""Splitting a DataFlash file into its messages.

pymavlink says what a message's bytes mean. The file is walked here, since pymavlink's own reader keeps an
index of every message in memory, and gives up the whole log for one damaged definition.
"""

import struct
from array import array
from collections.abc import Callable, Collection, Iterator
from typing import IO, Any

import numpy as np
from numpy.typing import NDArray
from pymavlink import DFReader

_MAGIC = b"\xa3\x95"  # starts every message, before a byte for its type
_HEAD_BYTES = 3
_FMT_TYPE = 0x80
_FMT = struct.Struct("<BB4s16s64s")  # the type that it defines, its length, name, format and columns
_READ_BYTES = 1 << 20
_LONGEST_MESSAGE = 255
_FILLER = b"\x00\xff"  # fills the unused part of a page of flash memory
# Where numpy's types differ from struct's: an array, which pymavlink holds as bytes, and the flight mode.
_SPECIAL_TYPES = {"a": "(32,)<i2", "M": "u1"}


class Message:
    """One type of message, and the bodies of its samples if they are wanted."""

    def __init__(self, layout: Any, wanted: bool) -> None:
        self.layout, self.wanted = layout, wanted
        codes = [DFReader.FORMAT_TO_STRUCT[letter][0] for letter in layout.format]
        self.dtype = np.dtype(
            [
                (column, _SPECIAL_TYPES.get(letter) or (f"S{code[:-1]}" if code[-1] == "s" else f"<{code}"))
                for column, letter, code in zip(layout.columns, layout.format, codes, strict=True)
            ]
        )
        if not layout.columns or self.dtype.itemsize + _HEAD_BYTES != layout.len:
            raise ValueError("it has no fields, or a length that does not fit them")
        self.clock = _clock_column(layout.name, layout.columns, layout.format)
        self.instance = "Instance" if "Instance" in layout.columns else None  # until FMTU marks one
        self.bodies = bytearray()
        self.borrowed_times = array("Q")  # in microseconds, for a message with no clock of its own

    def records(self) -> NDArray[Any]:
        return np.frombuffer(self.bodies, self.dtype)

    def microseconds(self, records: NDArray[Any]) -> NDArray[np.uint64]:
        assert self.clock
        stamps: NDArray[np.uint64] = records[self.clock].astype(np.uint64)
        return stamps if self.clock == "TimeUS" else stamps * np.uint64(1000)

    def fields(self) -> Iterator[tuple[str, str, int | None]]:
        """Each scalar's name, with its column and its index in that."""
        for column in self.layout.columns:
            for index in range(32) if self.dtype[column].shape else (None,):
                yield column if index is None else f"{column}[{index}]", column, index

    def values(self, records: NDArray[Any], column: str, index: int | None) -> NDArray[Any]:
        values = records[column] if index is None else records[column][:, index]
        if values.dtype.kind == "S":
            return np.array([field_text(value) for value in values.tolist()], object)
        # Some formats count in hundredths or in units of 1e-7. Dividing rounds as the decimal would.
        multiplier = self.layout.msg_mults[self.layout.colhash[column]]
        return values / round(1 / multiplier) if multiplier else values.copy()


def field_text(value: bytes) -> str:
    return value.partition(b"\0")[0].decode(errors="replace")


def _clock_column(name: str, columns: list[str], letters: str) -> str | None:
    """In old logs, `GPS.TimeMS` is the time of the GPS week, and `GPS.T` the time since boot."""
    whole_numbers = [column for column, letter in zip(columns, letters, strict=True) if letter in "IQiq"]
    if columns and columns[0] in ("TimeUS", "TimeMS") and columns[0] in whole_numbers:
        return columns[0]
    return "T" if name.startswith("GPS") and "T" in whole_numbers else None


class MessageReader:
    """Finds every type of message, and keeps the samples of `kinds`, or of all."""

    def __init__(self, kinds: Collection[str] | None, warn: Callable[[str], None]) -> None:
        self._kinds, self._warn = kinds, warn
        self._messages: dict[str, Message] = {}

    def read(self, file: IO[bytes]) -> dict[str, Message]:
        by_type: list[Message | None] = [None] * 256
        lengths = [0] * 256
        lengths[_FMT_TYPE] = _HEAD_BYTES + _FMT.size
        text, at, skipped, ended = b"", 0, 0, False
        timed: tuple[Message, bytes, int] | None = None  # the latest message with a clock, and its place
        while not ended:
            more = file.read(_READ_BYTES)
            text, at, ended = text[at:] + more, 0, not more
            # Unless the file ends here, a whole message and the start of the next are in sight.
            size = len(text)
            limit = size - (_HEAD_BYTES - 1 if ended else _LONGEST_MESSAGE + _HEAD_BYTES)
            while at < limit:
                number = text[at + 2]
                end = at + lengths[number]
                if end == at or not text.startswith(_MAGIC, at):
                    following = text.find(_MAGIC, at + 1)
                    following = limit if following < 0 else following
                    skipped += len(text[at:following].strip(_FILLER))
                    at = following
                    continue
                if end > size:
                    break
                # A message that a write was cut off in runs into the next one.
                if not text.startswith(_MAGIC, end) and (inner := self._inner_start(text, at, end, lengths)):
                    skipped, at = skipped + inner - at, inner
                    continue
                if number == _FMT_TYPE:
                    skipped += self._define(text[at + _HEAD_BYTES : end], by_type, lengths)
                elif message := by_type[number]:
                    if message.clock:
                        timed = message, text, at
                    if message.wanted:
                        message.bodies += text[at + _HEAD_BYTES : end]
                        if not message.clock:
                            message.borrowed_times.append(_time_of(*timed) if timed else 0)
                at = end
        if text[at:].strip(_FILLER):
            self._warn("the log is cut off inside a message; it is checked up to there")
        if skipped:
            self._warn(f"the log is damaged: {skipped:,} bytes are no messages; the rest is checked")
        return self._messages

    @staticmethod
    def _inner_start(text: bytes, at: int, end: int, lengths: list[int]) -> int:
        """Where another whole message starts inside the one from `at` to `end`, or 0."""
        while 0 <= (at := text.find(_MAGIC, at + 1, end + 1)) < len(text) - 2:
            if (length := lengths[text[at + 2]]) and text.startswith(_MAGIC, at + length):
                return at
        return 0

    def _define(self, body: bytes, by_type: list[Message | None], lengths: list[int]) -> int:
        """Takes a FMT message. Says how many bytes were of no use."""
        number, length, *texts = _FMT.unpack(body)
        name, letters, columns = map(field_text, texts)
        if number == _FMT_TYPE:
            return 0
        if length < _HEAD_BYTES:
            return len(body)
        lengths[number], by_type[number] = length, None
        if not set(letters) <= set(DFReader.FORMAT_TO_STRUCT):
            return 0  # a newer format, whose messages can still be stepped over
        try:
            layout = DFReader.DFFormat(number, name, length, letters, columns)
            message = Message(layout, self._kinds is None or name in self._kinds)
        except ValueError:
            return 0  # some releases have a message with no fields, or too few names for them
        earlier = self._messages.setdefault(name, message)
        if (earlier.layout.format, earlier.layout.columns) == (letters, layout.columns):
            by_type[number] = earlier
        elif earlier.wanted:
            self._warn(f"{name} is defined again in another way; its later samples are left out")
        return 0


def _time_of(message: Message, text: bytes, at: int) -> int:
    return int(message.microseconds(np.frombuffer(text, message.dtype, 1, at + _HEAD_BYTES))[0])
