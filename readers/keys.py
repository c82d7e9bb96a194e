"""Finding each signal among the keys of a mapping or the columns of a DataFrame, as in a CSV header."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from functools import lru_cache

from mltlkit.common.errors import TraceError
from mltlkit.common.formula import Signal
from mltlkit.common.suggestions import alternatives, near_names

_GAP_BETWEEN_LETTERS = re.compile(r"(?<=[a-z])[ _-]+(?=[a-z])")
_GAP = re.compile(r"[ _-]+")
_UNIT = re.compile(r"(?<=.)( ?\(| \[).*", re.DOTALL)


@lru_cache(maxsize=1024)  # every run on arrays asks about the same few names
def without_style(name: str) -> str:
    """The same for link_up, Link Up, link-up and LinkUp."""
    return _GAP.sub("_", _GAP_BETWEEN_LETTERS.sub("", name.lower()))


# What may be ignored in comparing two names, from the least to the most.
LIKENESSES: tuple[Callable[[str], str], ...] = (str, str.lower, without_style)


class Keys:
    """`place` begins each message."""

    def __init__(self, keys: Iterable[object], signals: Sequence[Signal], place: str) -> None:
        self.keys = list(keys)
        self._place = place
        # pandas keeps a header's `#` and padding in the names of its columns.
        self._headings = [str(key).strip().removeprefix("#").strip() for key in self.keys]
        self._alike = defaultdict(list)
        for position, heading in enumerate(self._headings):
            self._alike[without_style(heading)].append(position)
        self._spellings = defaultdict(set)
        for signal in signals:
            name = signal.header or signal.name
            self._spellings[without_style(name)].add(name)

    def find(self, signal: Signal, *, or_own_name: bool = True) -> int | None:
        """The position of the signal's heading, or else of its name."""
        for name in filter(None, (signal.header, signal.name if or_own_name or not signal.header else None)):
            found = self._positions(name)
            if len(found) > 1:
                first, second = (self.keys[position] for position in found[:2])
                raise TraceError(
                    f"{self._place}: error: column {name!r} is named twice: {first!r}, {second!r}"
                )
            if found:
                return found[0]
        return None

    def _positions(self, name: str) -> list[int]:
        alike = self._alike.get(without_style(name), [])
        rivals = self._spellings[without_style(name)] - {name}
        for plain in LIKENESSES:
            if any(plain(rival) == plain(name) for rival in rivals):
                break
            if found := [at for at in alike if plain(self._headings[at]) == plain(name)]:
                return found
        return []

    def missing(self, signal: Signal) -> TraceError:
        name = signal.header or signal.name
        spare = defaultdict(list)
        for heading in self._headings:
            if heading not in self._spellings[without_style(heading)]:
                spare[_UNIT.sub("", heading)].append(heading)
        near = [heading for stem in near_names(_UNIT.sub("", name), spare, 0.5) for heading in spare[stem]]
        advice = f"; did you mean {alternatives(near[:3])}?" if near else ""
        return TraceError(f"{self._place}: error: column {name!r} is missing{advice}")

    def starts_with_index(self) -> bool:
        """pandas calls the index that it wrote to a file `Unnamed: 0` when it reads that file back."""
        return self._headings[:1] in ([""], ["Unnamed: 0"])
