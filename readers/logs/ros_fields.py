"""Paths such as `pose.covariance[2]`, which lead into a ROS message. `types` are rosbags' `fielddefs`."""

import re
from collections.abc import Callable, Iterator, Sequence
from operator import attrgetter
from typing import Any

from rosbags.interfaces import Nodetype

_PATH = re.compile(r"(\w+)(?:\[(\d{1,9})\])?")
_MOST_LISTED_ELEMENTS = 64  # of an array; an image is not a million fields

Hop = tuple[str, int | None]  # a member, and an index into it


def hops_of(members: Sequence[str]) -> list[Hop] | None:
    """None unless each is a name, with at most one index."""
    matches = [match for member in members if (match := _PATH.fullmatch(member))]
    hops = [(match[1], None if match[2] is None else int(match[2])) for match in matches]
    return hops if len(hops) == len(members) else None


def getter(hops: Sequence[Hop]) -> Callable[[Any], Any]:
    if all(index is None for _, index in hops):
        return attrgetter(".".join(member for member, _ in hops))

    def get(value: Any) -> Any:
        for member, index in hops:
            value = getattr(value, member) if index is None else getattr(value, member)[index]
        return value

    return get


def scalar_type(types: Any, message: str, hops: Sequence[Hop]) -> str | None:
    """None unless `hops` lead from a message of that type to a number, a bool or a text."""
    kind, detail = Nodetype.NAME, message
    for member, index in hops:
        members = dict(types[detail][1]) if kind == Nodetype.NAME and detail in types else {}
        if member not in members:
            return None
        kind, detail = members[member]
        if (kind in (Nodetype.ARRAY, Nodetype.SEQUENCE)) != (index is not None):
            return None
        if index is not None:
            if kind == Nodetype.ARRAY and index >= int(detail[1]):
                return None
            kind, detail = detail[0]
    return str(detail[0]) if kind == Nodetype.BASE else None


def scalar_paths(types: Any, message: str, example: Any) -> Iterator[str]:
    """Of every scalar. An array of no fixed size is as long as in `example`, or has one element."""
    for member, (kind, detail) in types[message][1] if message in types else ():
        value = getattr(example, member, None)
        elements = [(member, value)]
        if kind in (Nodetype.ARRAY, Nodetype.SEQUENCE):
            size = max(1, detail[1] * (kind == Nodetype.ARRAY) if value is None else len(value))
            indices = range(size if size <= _MOST_LISTED_ELEMENTS else 1)
            elements = [
                (f"{member}[{n}]", value[n] if value is not None and len(value) else None) for n in indices
            ]
            kind, detail = detail[0]
        for name, element in elements:
            if kind == Nodetype.BASE:
                yield name
            else:
                yield from (f"{name}.{path}" for path in scalar_paths(types, detail, element))
