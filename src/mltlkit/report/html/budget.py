"""Keeping the page's data within a number of bytes."""

import json
from collections.abc import Callable
from typing import TypeVar

Data = TypeVar("Data")


def encode(data: object) -> str:
    """ASCII JSON with no `<`, so that no text in it can end the script element that holds it."""
    return json.dumps(data, separators=(",", ":"), allow_nan=False).replace("<", "\\u003c")


class Budget:
    """Shares bytes among `takers`. What one leaves goes to the rest, so the modest should come first."""

    def __init__(self, size: float, takers: int) -> None:
        self.left = int(size)
        self._takers = takers

    @property
    def share(self) -> int:
        return max(self.left, 0) // max(self._takers, 1)

    def spend(self, data: Data) -> Data:
        self.left -= len(encode(data))
        self._takers -= 1
        return data

    def fit(self, make: Callable[[int], Data], detail: int) -> Data:
        """`make(n)` for about the largest n, from `detail` down to 1, that fits a share."""
        detail = max(1, min(detail, self.share // 2))
        while (size := len(encode(data := make(detail)))) > self.share and detail > 1:
            detail = max(1, int(0.9 * detail * self.share / size))
        return self.spend(data)
