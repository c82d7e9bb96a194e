"""The verdicts on a whole trace."""

from collections.abc import Iterator, Mapping
from operator import index
from typing import TYPE_CHECKING, Any, NamedTuple

from mltlkit.common.errors import Error, TraceError
from mltlkit.common.suggestions import suggestion

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

    from mltlkit.analysis.explain.steps import Steps
    from mltlkit.api.recall import Recall
    from mltlkit.common.specification import Specification
    from mltlkit.common.table import Table
    from mltlkit.monitor_c.bits import Bits
    from mltlkit.monitor_c.feeding import Outcome
    from mltlkit.monitor_c.program import Program
    from mltlkit.readers.timing.clock import Clock


class _UnknownRequirementError(Error, KeyError):
    __str__ = Error.__str__  # KeyError would put the message in quotes


class _Text(str):
    __repr__ = str.__str__  # so that a notebook or a prompt shows it line by line


class Origin(NamedTuple):
    """What margins and explanations need besides the verdicts."""

    specification: "Specification"
    trace: "Recall"
    finish: bool


class Result(Mapping[str | int, "NDArray[np.bool_]"]):
    """Maps a requirement's id or label to the bool array of its decided steps. Iterating gives the labels."""

    # A pickle of an older release has only the labels and the verdicts.
    _program: "Program | None" = None
    _clock: "Clock | None" = None

    def __init__(
        self,
        program: "Program",
        outcome: "Outcome[Bits]",
        origin: Origin | None = None,
        clock: "Clock | None" = None,
    ) -> None:
        self.rows = outcome.rows
        self.steps = outcome.steps
        self._labels = program.labels
        self._program = program
        self._origin = origin
        self._clock = clock
        self._ids: dict[str | int, int] = {name: id for id, name in program.contracts.items()}
        self._ids |= {key: id for id, label in enumerate(program.labels) for key in (id, label)}
        self._tails = outcome.tails
        self._bits = outcome.verdicts
        self._arrays: dict[int, NDArray[np.bool_]] = {}
        self._table: Table | None = None

    def __repr__(self) -> str:
        return f"<mltlkit.Result: {len(self)} requirements, {self.steps} steps>"

    def _repr_html_(self) -> str | None:
        from mltlkit.analysis.check.plan import plan_program
        from mltlkit.report.notebook import Row, result_html

        if self._program is None:
            return None

        def row(name: str, id: int) -> Row:
            description = self._origin.specification.requirements[id].description if self._origin else ""
            return Row(name, description, int(self[id].sum()), len(self[id]), self._violated(id))

        rows = [row(item.name, item.id) for item in plan_program(self._program).items]
        return result_html(rows, self.steps, self._clock)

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

    @property
    def times(self) -> "NDArray[np.int64] | None":
        """Each step's time in nanoseconds, on the log's own clock. None unless the steps were sampled."""
        import numpy as np

        return self._clock and self._clock.start + self._clock.period * np.arange(self.steps, dtype=np.int64)

    def violations(self, label: str | int) -> list[tuple[int, int]]:
        """The first and last step of each stretch on which a requirement is violated."""
        id = self._id(label)
        if not self._can_be_violated(id):
            return []
        steps = self._violated(id)
        return list(zip(steps.firsts.tolist(), steps.lasts.tolist(), strict=True))

    def margins(self, label: str | int) -> "NDArray[np.float64]":
        """How far each decided step is from the other verdict, in the signals' own units."""
        import numpy as np

        from mltlkit.analysis.margins.evaluation import margin_curve

        id = self._id(label)
        origin, table = self._recalled("margins")
        if not self.rows:
            return np.empty(0)
        formula = origin.specification.requirements[id].formula
        curve = margin_curve(formula, table, origin.specification.float_epsilon)
        margins = curve.spread(len(self[id]))
        margins += 0.0  # which turns -0.0 into 0.0
        return margins

    def explain(self, label: str | int, step: int | None = None) -> str:
        """Why a requirement has its verdict at `step`: by default its first false, or else open, step."""
        from mltlkit.analysis.explain.tree import Explainer
        from mltlkit.report.explain import explanation_text

        id = self._id(label)
        origin, table = self._recalled("explanations")
        if step is None:
            violated = self._violated(id)
            step = violated.first if violated else len(self[id]) if len(self[id]) < self.steps else 0
        step = index(step)
        if not 0 <= step < self.steps:
            raise Error(f"error: there is no step {step}; the trace has {self.steps:,}, counted from 0")
        specification, certain = origin.specification, self._can_be_violated(id)
        requirement = specification.requirements[id]
        explainer = Explainer(
            specification, requirement.formula, table, [step], finish=origin.finish, certain=certain
        )
        return _Text(
            explanation_text(
                specification, requirement, explainer.explain(step), self._clock and self._clock.texts
            )
        )

    def to_frame(self) -> Any:
        """A pandas DataFrame of steps by labels, in which undecided steps are missing values."""
        import numpy as np

        try:
            import pandas
        except ImportError:
            raise Error("error: to_frame needs pandas: pip install pandas") from None

        def column(verdicts: "NDArray[np.bool_]") -> Any:
            padded = np.pad(verdicts, (0, self.steps - len(verdicts)))
            return pandas.arrays.BooleanArray(padded, np.arange(self.steps) >= len(verdicts))

        steps = pandas.RangeIndex(self.steps, name="step")
        return pandas.DataFrame({label: column(self[id]) for id, label in enumerate(self)}, steps, copy=False)

    def _id(self, key: str | int) -> int:
        id = self._ids.get(key)
        if id is None:
            names = [name for name in self._ids if isinstance(name, str)]
            advice = suggestion(str(key), names) or f"; the ids are 0 to {len(self) - 1}"
            raise _UnknownRequirementError(f"error: there is no requirement {key!r}{advice}")
        return id

    def _can_be_violated(self, id: int) -> bool:
        """A contract that is not active, or not verified, is not broken."""
        contracts = self._known_program().contracts
        return id - 1 not in contracts and id + 1 not in contracts

    def _known_program(self) -> "Program":
        if self._program is None:
            raise Error(
                "error: an older release pickled this result with only its verdicts; run the spec again"
            )
        return self._program

    def _violated(self, id: int) -> "Steps":
        """The false steps, with the certain violations."""
        import numpy as np

        from mltlkit.analysis.explain.steps import Steps

        false = Steps.from_edges(np.flatnonzero(np.diff(self[id], prepend=True, append=True)))
        if not self._can_be_violated(id):
            return false
        return Steps.union([false, Steps.from_edges(self._tails[id].false.edges)])

    def _recalled(self, wanted: str) -> tuple[Origin, "Table"]:
        import numpy as np

        from mltlkit.monitor_c.bits import run_bits

        program, origin = self._known_program(), self._origin
        if origin is None:
            raise Error(f"{program.origin}: error: {wanted} need the specification's text, not its bytecode")
        if self._table is None:
            table = origin.trace.table()
            if origin.trace.may_have_changed:
                again = run_bits(program, table, finish=origin.finish).verdicts
                first = self._arrays if self._bits is None else self._bits
                if table.rows != self.rows or not all(
                    np.array_equal(again[id], first[id]) for id in range(len(self))
                ):
                    raise TraceError("error: the trace has changed since it was run; run the spec again")
            self._table = table
        return origin, self._table

    def __getstate__(self) -> dict[str, object]:
        # The packed verdicts live in C memory, so a pickle holds the arrays.
        arrays = {id: self[id] for id in range(len(self))}
        return {**vars(self), "_bits": None, "_table": None, "_arrays": arrays}
