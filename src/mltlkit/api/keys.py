"""Finding each signal among the keys of a mapping or the columns of a DataFrame, as in a CSV header."""

from collections import defaultdict
from collections.abc import Iterable, Sequence

from mltlkit.common.errors import TraceError
from mltlkit.common.formula import Signal
from mltlkit.common.suggestions import suggestion


class Keys:
    """`place` begins each message."""

    def __init__(self, keys: Iterable[object], signals: Sequence[Signal], place: str) -> None:
        self.keys = list(keys)
        self._place = place
        # pandas keeps a header's `#` and padding in the names of its columns.
        self._headings = [str(key).strip().removeprefix("#").strip() for key in self.keys]
        self._alike = defaultdict(list)
        for position, heading in enumerate(self._headings):
            self._alike[heading.lower()].append(position)
        self._spellings = defaultdict(set)
        for signal in signals:
            name = signal.header or signal.name
            self._spellings[name.lower()].add(name)

    def find(self, signal: Signal) -> int | None:
        """The position of the signal's heading, or else of its name."""
        for name in filter(None, (signal.header, signal.name)):
            alike = self._alike.get(name.lower(), [])
            found = [position for position in alike if self._headings[position] == name]
            if not found and self._spellings[name.lower()] <= {name}:
                found = alike
            if len(found) > 1:
                first, second = (self.keys[position] for position in found[:2])
                raise TraceError(
                    f"{self._place}: error: column {name!r} is named twice: {first!r}, {second!r}"
                )
            if found:
                return found[0]
        return None

    def missing(self, signal: Signal) -> TraceError:
        name = signal.header or signal.name
        spare = [heading for heading in self._headings if heading not in self._spellings[heading.lower()]]
        advice = suggestion(name, spare, cutoff=0.5)
        return TraceError(f"{self._place}: error: column {name!r} is missing{advice}")
