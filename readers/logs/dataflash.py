"""ArduPilot's DataFlash log. A field is `MSG.Field`, or `MSG[1].Field` for another instance."""

import re
from collections.abc import Collection, Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from mltlkit.readers.logs.dataflash_messages import Message, MessageReader, field_text
from mltlkit.readers.timing.log import BinaryLog, Samples, Series, scaled

_NAME = re.compile(r"([^.\[]+)(?:\[(.+?)\])?\.(.+)")


class ArduPilotLog(BinaryLog):
    def __init__(self, path: str, name: str) -> None:
        super().__init__(name)
        self._path = path
        self._messages: dict[str, Message] = {}

    def fields(self, names: Collection[str] | None) -> dict[str, Samples]:
        asked = {name: match for name in names or () if (match := _NAME.fullmatch(name))}
        kinds = None if names is None else {"FMTU", *(match[1] for match in asked.values())}
        with open(self._path, "rb") as file:
            self._messages = MessageReader(kinds, self.warn).read(file)
        self._mark_instances()
        found = {}
        for kind, message in self._messages.items():
            if not message.wanted or (names is None and kind in ("FMT", "FMTU", "UNIT", "MULT")):
                continue
            instances = dict(self._instances(kind, message))
            fields = {name: (column, index) for name, column, index in message.fields()}
            if names is None:
                wanted = {
                    f"{s.name}.{field}": (key, field) for key, (s, _) in instances.items() for field in fields
                }
            else:
                wanted = {
                    name: (match[2] or "0", match[3]) for name, match in asked.items() if match[1] == kind
                }
            for name, (instance, field) in wanted.items():
                if field in fields:
                    nothing = Series(kind, np.empty(0, np.int64)), np.empty(0, message.dtype)
                    series, records = instances.get(instance, nothing)
                    found[name] = Samples(series, series.times, message.values(records, *fields[field]))
        return found

    def field_names(self) -> Iterator[str]:
        return (f"{kind}.{name}" for kind, each in self._messages.items() for name, _, _ in each.fields())

    def _mark_instances(self) -> None:
        """FMTU gives each column's unit as a letter, and `#` for the column that numbers instances."""
        units = self._messages.get("FMTU")
        if units is None or not {"FmtType", "UnitIds"} <= set(units.layout.columns):
            return
        by_type = {message.layout.type: message for message in self._messages.values()}
        for kind, letters in units.records()[["FmtType", "UnitIds"]].tolist():
            if (message := by_type.get(kind)) and isinstance(letters, bytes):
                marked = zip(message.layout.columns, field_text(letters), strict=False)
                message.instance = next((column for column, unit in marked if unit == "#"), message.instance)

    def _instances(self, kind: str, message: Message) -> Iterator[tuple[str, tuple[Series, NDArray[Any]]]]:
        records = message.records()
        stamps = message.microseconds(records) if message.clock else np.array(message.borrowed_times)
        times = scaled(stamps, 1000)
        if message.instance is None:
            yield "0", (Series(kind, times), records)
            return
        numbers = message.values(records, message.instance, None)
        for number in np.unique(numbers).tolist():
            own = numbers == number
            yield str(number), (Series(f"{kind}[{number}]" if number else kind, times[own]), records[own])
