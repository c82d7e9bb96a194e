"""The verdicts on a whole trace."""

from collections.abc import Iterator, Mapping
from typing import TYPE_CHECKING

from mltlkit.common.errors import Error
from mltlkit.common.suggestions import suggestion

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

    from mltlkit.monitor_c.bits import Bits
    from mltlkit.monitor_c.feeding import Outcome
    from mltlkit.monitor_c.program import Program


class _UnknownRequirementError(Error, KeyError):
    __str__ = Error.__str__  # KeyError would put the message in quotes


class Result(Mapping[str | int, "NDArray[np.bool_]"]):
    """Maps a requirement's id or label to the bool array of its decided steps. Iterating gives the labels."""

    def __init__(self, program: "Program", outcome: "Outcome[Bits]") -> None:
        self.rows = outcome.rows
        self.steps = outcome.steps
        self._labels = labels = program.labels
        self._contracts = program.contracts
        self._ids: dict[str | int, int] = {key: id for id, label in enumerate(labels) for key in (id, label)}
        self._ids = {name: id for id, name in self._contracts.items()} | self._ids
        self._tails = outcome.tails
        self._bits = outcome.verdicts
        self._arrays: dict[int, NDArray[np.bool_]] = {}

    def __repr__(self) -> str:
        return f"<mltlkit.Result: {len(self)} requirements, {self.steps} steps>"

    def __len__(self) -> int:
        return len(self._labels)

    def __iter__(self) -> Iterator[str]:
        return iter(self._labels)

    def __contains__(self, key: object) -> bool:
        return key in self._ids

    def __getitem__(self, key: str | int) -> "NDArray[np.bool_]":
        id = self._id(key)
        if id not in self._arrays:
            self._arrays[id] = self._bits[id]
        return self._arrays[id]

    def violations(self, key: str | int) -> list[tuple[int, int]]:
        """The first and last step of each stretch on which a requirement is violated."""
        import numpy as np

        from mltlkit.analysis.explain.steps import Steps

        id = self._id(key)
        if id - 1 in self._contracts or id + 1 in self._contracts:
            return []  # a contract that is not active, or not verified, is not broken
        changes = np.flatnonzero(np.diff(self[id], prepend=True, append=True))
        steps = Steps.union([Steps.from_edges(changes), Steps.from_edges(self._tails[id].false.edges)])
        return list(zip(steps.firsts.tolist(), steps.lasts.tolist(), strict=True))

    def _id(self, key: str | int) -> int:
        id = self._ids.get(key)
        if id is None:
            advice = (
                suggestion(str(key), [*self._labels, *self._contracts.values()])
                or f"; the ids are 0 to {len(self) - 1}"
            )
            raise _UnknownRequirementError(f"error: there is no requirement {key!r}{advice}")
        return id

    def __getstate__(self) -> dict[str, object]:
        # The packed verdicts live in C memory, so a pickle holds the arrays.
        return {**vars(self), "_bits": None, "_arrays": {id: self[id] for id in range(len(self))}}
