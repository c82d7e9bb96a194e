"""Takes a specification's column numbers from a trace, as `c2po --trace` does."""

from contextlib import suppress
from dataclasses import replace

from mltlkit.common.errors import TraceError
from mltlkit.common.files import PathLike
from mltlkit.common.specification import Specification
from mltlkit.monitor_c.lookup import header_columns


def with_trace_columns(
    specification: Specification, trace: PathLike, *, unused: bool = False
) -> Specification:
    """The columns serve traces without a header; one with a header still binds by name.

    With `unused`, the inputs that no formula reads get theirs too, provided that the trace has them all.
    """
    used = specification.used_signals()
    columns = header_columns(trace, used)
    if unused and len(used) < len(specification.signals):
        with suppress(TraceError):
            columns = header_columns(trace, specification.signals) | columns
    signals = (replace(each, column=columns.get(each.name, each.column)) for each in specification.signals)
    return replace(specification, signals=tuple(signals))
