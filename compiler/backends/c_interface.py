"""What firmware sees of a monitor in C, and the files that are the user's to edit.

Both C back ends take these from here, so that firmware can switch between them by exporting again.
"""

import re
from collections.abc import Mapping, Sequence
from itertools import groupby
from pathlib import Path
from string import Template
from typing import NamedTuple

from mltlkit.common.formula import Signal
from mltlkit.common.specification import Specification
from mltlkit.compiler.backends.c_identifiers import comment_text, distinct_identifiers, prefix
from mltlkit.compiler.backends.provenance import banner

_ASSETS = Path(__file__).parent / "assets"
_FIXED_MACROS = ("ARENA_BYTES", "BYTECODE_BYTES", "REQUIREMENTS", "MONITOR_H")


class Interface(NamedTuple):
    name: str  # what the files and public names start with
    ids: list[str]  # the enumerator of each requirement
    members: dict[str, str]  # by signal, its place in NAME_inputs, such as `level[1]`
    values: dict[str, object]  # for the templates of a header

    def starters(self, core_flags: str) -> dict[str, str]:
        values = self.values | {"maths": core_flags}
        return {file: render(_ASSETS, file, values) for file in ("example.c", "Makefile", "CMakeLists.txt")}


def render(folder: Path, template: str, values: Mapping[str, object]) -> str:
    return Template((folder / f"{template}.in").read_text(encoding="utf-8")).substitute(values)


def c_interface(specification: Specification, name: str) -> Interface:
    """Each C name that differs from the spec's own has that in a comment."""
    name = prefix(name)
    macros = [f"{name}_{fixed}".upper() for fixed in _FIXED_MACROS]
    period_macro, period = f"{name.upper()}_PERIOD_NS", ""
    if nanoseconds := specification.period_ns:
        macros.append(period_macro)
        period = f"\n/* The time between steps. */\n#define {period_macro} UINT64_C({nanoseconds})\n"
    labels = [requirement.label for requirement in specification.requirements]
    # A label in another script leaves nothing for a C name, so it is named by its id, as if it had none.
    stems = [label if re.search("[A-Za-z0-9]", label) else f"f{id}" for id, label in enumerate(labels)]
    ids = distinct_identifiers([f"{name}_ID_{stem}".upper() for stem in stems], macros)
    enum_macros, enum_lines = _enum_values(specification, name, macros + ids)
    members, field_lines = _inputs(specification, macros + ids + enum_macros)
    values: dict[str, object] = {
        "banner": banner(specification),
        "name": name,
        "NAME": name.upper(),
        "ids": "\n".join(
            f"    {ids[number]} = {number}, /* {comment_text(label)} */"
            for number, label in enumerate(labels)
        ),
        "requirement_count": len(ids),
        "period": period,
        "members": "".join(["\n/* Values of the enum inputs. */\n", *enum_lines]) if enum_lines else "",
        "fields": "\n".join(field_lines) or "    bool unused; /* C has no empty struct */",
    }
    return Interface(name, ids, members, values | {"calls": render(_ASSETS, "calls.h", values).rstrip()})


def _inputs(specification: Specification, macros: Sequence[str]) -> tuple[dict[str, str], list[str]]:
    """Every declared input gets a field, so that a later spec may use one that this does not."""
    groups = groupby(specification.signals, lambda signal: signal.declared_name)
    inputs = {array: list(group) for array, group in groups}
    members: dict[str, str] = {}
    lines = []
    for (array, signals), field in zip(inputs.items(), distinct_identifiers([*inputs], macros), strict=True):
        is_array = signals[0].name != array
        declaration = f"{signals[0].type.c_type} {field}{f'[{len(signals)}]' * is_array};"
        remarks = "; ".join([array] * (field != array) + _duties(signals))
        lines.append(f"    {declaration}{f' /* {remarks} */' * bool(remarks)}")
        members |= {signal.name: f"{field}{f'[{index}]' * is_array}" for index, signal in enumerate(signals)}
    return members, lines


def _duties(signals: Sequence[Signal]) -> list[str]:
    """What a log's reader does for an input, and so firmware must."""
    if signals[0].age_of:
        return ["seconds since that input's latest sample, and infinite before the first"]
    initials = [str(signal.initial).lower() for signal in signals if signal.initial is not None]
    if not initials:
        return []
    return [f"{initials[0] if len(set(initials)) == 1 else ', '.join(initials)} until its first sample"]


def _enum_values(
    specification: Specification, name: str, taken: Sequence[str]
) -> tuple[list[str], list[str]]:
    members = dict.fromkeys(
        (signal.declared_name, member, value)
        for signal in specification.signals
        for member, value in signal.members
    )
    macros = distinct_identifiers(
        [f"{name}_{signal}_{member}".upper() for signal, member, _ in members], taken
    )
    return macros, [
        f"#define {macro} ((int32_t){value}LL) /* {member} */\n"
        for macro, (_, member, value) in zip(macros, members, strict=True)
    ]
