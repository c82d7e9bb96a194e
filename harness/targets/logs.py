"""Reading and writing verdict logs: oracles, and what monitors print."""

import re
from collections.abc import Iterable
from io import StringIO

import numpy as np
from numpy.typing import NDArray

from mltlkit.common.errors import Diagnostic, Error
from mltlkit.common.files import PathLike, read_source
from mltlkit.common.source import Source, Span
from mltlkit.common.specification import Requirement
from mltlkit.common.verdicts import Run
from mltlkit.compiler.backends.r2u2.instructions import stored_label

MAX_LOG_BYTES = 256 << 20

Log = dict[int, list[Run]]
"""The runs of each id that has any. Neighbours differ in value, so equal verdicts make equal logs."""

ARRIVAL = np.dtype([("row", "i8"), ("id", "i8"), ("last_step", "i8"), ("value", "?")])
Arrivals = NDArray[np.void]
"""Of `ARRIVAL`: each run that a monitor reported, in order for each id, and the row that brought it. Rows
count from 0, and what finishing brings has the row after the last."""

ROW_MARK = "# end of row"
"""A monitor that prints this line after each row's verdicts tells which row brought each."""

_VERDICT = re.compile(
    r"\s*(?:(\d{1,10})|([A-Za-z_]\w*))\s*:\s*(\d{1,20})\s*,\s*([TF])\s*(?:#.*\s*)?", re.ASCII
)
_ANY_LABEL = re.compile(r"()(.+):(\d{1,20}),([TF])\s*", re.ASCII)  # a quoted one, which may hold ':' or '#'

# A contract's status follows from the verdicts of its three ids.
_NO_VERDICT = re.compile(r"\s*(?:Contract .{1,1000} (?:inactive|invalid|verified) at \d+\s*)?(?:#.*\s*)?")


class LogError(Error):
    """A line that is no verdict, or one that goes back in time."""


def read_log(path: PathLike, requirements: Iterable[Requirement] = ()) -> Log:
    return parse_log(read_source(path, MAX_LOG_BYTES), requirements)


def parse_log(source: Source, requirements: Iterable[Requirement] = ()) -> Log:
    """Lines may name any of `requirements` by label instead of by id."""
    ids = {requirement.label: requirement.id for requirement in requirements}
    ids |= {stored_label(label): id for label, id in ids.items() if stored_label(label) not in ids}
    # A label that is also an id's number is read as that id, since that is what a plain log means by it.
    numbers = set(map(str, ids.values()))
    quoted = {label for label in ids if not (label.isascii() and label.isidentifier())} - numbers
    log: Log = {}
    end = 0
    for line in StringIO(source.text):
        end += len(line)
        match = _ANY_LABEL.fullmatch(line) if quoted else None
        if match := match if match and match[2] in quoted else _VERDICT.fullmatch(line):
            number, label, step, letter = match.groups()
            if label and label not in ids:
                raise _bad_line(source, line, end, f"the spec has no requirement labelled `{label}`")
            run = Run(ids[label] if label else int(number), int(step), letter == "T")
            if run.id in log and run.time <= (reached := log[run.id][-1].time):
                raise _bad_line(source, line, end, f"id {run.id} already has verdicts up to step {reached}")
            _extend(log, run)
        elif not _NO_VERDICT.fullmatch(line):
            raise _bad_line(source, line, end, "expected a verdict such as `0:12,T`")
    return log


def log_of(runs: Iterable[Run]) -> Log:
    log: Log = {}
    for run in runs:
        _extend(log, run)
    return log


def read_arrivals(path: PathLike) -> Arrivals:
    """From a log with row marks, whose verdicts are by id."""
    source = read_source(path, MAX_LOG_BYTES)
    parse_log(source)  # which refuses all that is no verdict in order
    rows = enumerate(source.text.split(ROW_MARK))
    lines = ((row, _VERDICT.fullmatch(line)) for row, text in rows for line in text.splitlines())
    return np.array([(row, int(it[1]), int(it[3]), it[4] == "T") for row, it in lines if it], ARRIVAL)


def log_of_arrivals(arrivals: Arrivals) -> Log:
    log: Log = {}
    for number in np.unique(arrivals["id"]).tolist():
        own = arrivals[arrivals["id"] == number]
        if (np.diff(own["last_step"]) <= 0).any():
            raise LogError(f"the verdicts of id {number} go back in time")
        ends = own[np.append(own["value"][1:] != own["value"][:-1], True)]
        log[number] = [Run(number, *end) for end in ends[["last_step", "value"]].tolist()]
    return log


def log_text(log: Log) -> str:
    return "".join(f"{run}\n" for _, runs in sorted(log.items()) for run in runs)


def _extend(log: Log, run: Run) -> None:
    runs = log.setdefault(run.id, [])
    if runs and runs[-1].value == run.value:
        runs[-1] = run
    else:
        runs.append(run)


def _bad_line(source: Source, line: str, end: int, message: str) -> LogError:
    return LogError(Diagnostic(message, Span(source, end - len(line), end)).render())
