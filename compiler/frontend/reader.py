"""From a specification's text or file to its checked form."""

import os
import sys
from numbers import Integral, Real

from mltlkit.common.collector import collector_paused
from mltlkit.common.errors import Error
from mltlkit.common.files import PathLike, as_source, read_source
from mltlkit.common.formula import Signal
from mltlkit.common.limits import MAX_BOUND, MAX_SPEC_BYTES
from mltlkit.common.source import Source
from mltlkit.common.spec_options import NO_OPTIONS, SpecOptions
from mltlkit.common.specification import DEFAULT_FLOAT_EPSILON, Specification
from mltlkit.compiler.frontend.checker import Checker
from mltlkit.compiler.frontend.diagnostics import Diagnostics
from mltlkit.compiler.frontend.maps import apply_map
from mltlkit.compiler.frontend.parse_c2po import parse_c2po
from mltlkit.compiler.frontend.parse_mltl import parse_mltl
from mltlkit.compiler.frontend.syntax import Item

LANGUAGES = ("c2po", "mltl")


def read_specification(path: PathLike, options: SpecOptions = NO_OPTIONS) -> Specification:
    return parse_specification(*_read(path), options)


@collector_paused()
def parse_specification(
    source: Source, language: str = "c2po", options: SpecOptions = NO_OPTIONS
) -> Specification:
    mission_time, float_epsilon = _mission_time(options.mission_time), _float_epsilon(options.float_epsilon)
    source = as_source(*source)
    diagnostics = Diagnostics()
    atoms, items = _parse(source, language, diagnostics)
    specification = Checker(source, items, diagnostics, mission_time).check(atoms, float_epsilon)
    return specification if options.map is None else apply_map(specification, options.map)


def check_syntax(path: PathLike) -> None:
    """Looks up no name and checks no type."""
    diagnostics = Diagnostics()
    _parse(*_read(path), diagnostics)
    diagnostics.raise_any()


def _read(path: PathLike) -> tuple[Source, str]:
    language = os.path.splitext(path)[1][1:].lower()
    if language not in LANGUAGES:
        raise Error(
            f"{path}: a specification's name ends in .c2po or .mltl, which tells its language; "
            "a compiled binary will not do here"
        )
    return read_source(path, MAX_SPEC_BYTES), language


def _parse(source: Source, language: str, diagnostics: Diagnostics) -> tuple[list[Signal], list[Item]]:
    if language not in LANGUAGES:
        raise Error(f"unknown language {language!r}; the languages are 'c2po' and 'mltl'")
    if len(source.text) > MAX_SPEC_BYTES:
        raise Error(f"{source.name}: the text is larger than the limit of {MAX_SPEC_BYTES >> 20} MiB")
    diagnostics.require_text(source)
    return parse_mltl(source, diagnostics) if language == "mltl" else ([], parse_c2po(source, diagnostics))


def _mission_time(given: object) -> int | None:
    if given is None:
        return None
    if isinstance(given, bool) or not isinstance(given, Integral) or not 0 <= int(given) <= MAX_BOUND:
        raise Error(f"the mission time must be an integer from 0 to {MAX_BOUND:,}, not {given!r}")
    return int(given)


def _float_epsilon(given: object) -> float:
    if given is None:
        return DEFAULT_FLOAT_EPSILON
    if isinstance(given, bool) or not isinstance(given, Real) or given < 0 or not given <= sys.float_info.max:
        raise Error(f"the float epsilon must be a finite number that is not negative, not {given!r}")
    return abs(float(given))
