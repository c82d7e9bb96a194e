"""Works out the period, the tolerance and the mission time, from the file and its overrides."""

import math
import sys
from collections.abc import Callable, Sequence
from numbers import Integral, Real
from typing import NamedTuple, TypeVar

from mltlkit.common.durations import MAX_NANOSECONDS, UNIT_NAMES, nanoseconds_in
from mltlkit.common.errors import Error
from mltlkit.common.limits import MAX_BOUND
from mltlkit.common.spec_options import SpecOptions
from mltlkit.common.specification import DEFAULT_FLOAT_EPSILON
from mltlkit.compiler.frontend.diagnostics import Diagnostics
from mltlkit.compiler.frontend.syntax import Directive, Item

Number = TypeVar("Number", int, float)


class Globals(NamedTuple):
    """They hold for the whole specification, wherever their directives stand."""

    mission_time: int | None
    float_epsilon: float
    period_ns: int | None


def settle_globals(items: Sequence[Item], options: SpecOptions, diagnostics: Diagnostics) -> Globals:
    directives = [item for item in items if isinstance(item, Directive)]
    epsilon = _agreed(directives, "EPSILON", _written_epsilon, diagnostics)
    period = _agreed(directives, "PERIOD", period_in_ns, diagnostics)
    if options.float_epsilon is not None:
        epsilon = _float_epsilon(options.float_epsilon)
    return Globals(
        _mission_time(options.mission_time),
        DEFAULT_FLOAT_EPSILON if epsilon is None else epsilon,
        period if options.period is None else period_in_ns(options.period),
    )


def _agreed(
    directives: Sequence[Directive], keyword: str, read: Callable[[str], Number], diagnostics: Diagnostics
) -> Number | None:
    first, agreed = None, None
    for span in (directive.value for directive in directives if directive.keyword == keyword):
        try:
            value = read(span.text)
        except Error as error:
            diagnostics.report(span, str(error), keyword)
            continue
        if first is None:
            first, agreed = span, value
        elif value != agreed:
            diagnostics.report(
                span, f"this disagrees with {keyword} {first.text} on {first.line_seen_from(span)}"
            )
    return agreed


def period_in_ns(text: str) -> int:
    period = nanoseconds_in(text)
    if period is None:
        raise Error(f"the period must be a number with a unit ({UNIT_NAMES}), as in 10ms, not {text!r}")
    if period.denominator != 1 or not 0 < period <= MAX_NANOSECONDS:
        raise Error(f"the period must be a whole number of nanoseconds, from 1 to 2^63 - 1, not {text}")
    return int(period)


def _written_epsilon(text: str) -> float:
    epsilon = math.inf if "x" in text.lower() else float(text)
    if math.isinf(epsilon):
        raise Error("the float epsilon must be a finite decimal number")
    return epsilon


def _mission_time(given: object) -> int | None:
    if given is None:
        return None
    if isinstance(given, bool) or not isinstance(given, Integral) or not 0 <= int(given) <= MAX_BOUND:
        raise Error(f"the mission time must be an integer from 0 to {MAX_BOUND:,}, not {given!r}")
    return int(given)


def _float_epsilon(given: object) -> float:
    if isinstance(given, bool) or not isinstance(given, Real) or given < 0 or not given <= sys.float_info.max:
        raise Error(f"the float epsilon must be a finite number that is not negative, not {given!r}")
    return abs(float(given))
