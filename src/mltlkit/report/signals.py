"""The fields of a log, as a table and as JSON."""

import json
import math
from collections.abc import Sequence

from mltlkit.readers.timing.survey import Field
from mltlkit.report.wording import printable, table_lines

_HEADINGS = ("field", "type", "samples", "rate", "least", "greatest")
_ALIGNMENTS = "<<>>>>"


def _rate(field: Field) -> float | None:
    return None if field.interval is None else float(f"{field.rate:.4g}")


def _type(field: Field) -> str:
    return field.type.value if field.type else "text"


def _number(value: float | None, unit: str = "") -> str:
    return "-" if value is None else f"{value:g}{unit}" if isinstance(value, float) else str(value)


def fields_text(fields: Sequence[Field]) -> str:
    rows = [_HEADINGS]
    for each in fields:
        figures = _number(_rate(each), " Hz"), _number(each.least), _number(each.greatest)
        rows.append((printable(each.name), _type(each), str(each.samples), *figures))
    return "\n".join(table_lines(rows, _ALIGNMENTS))


def fields_json(fields: Sequence[Field]) -> str:
    def bound(value: float | None) -> float | str | None:
        return str(value) if value is not None and math.isinf(value) else value  # JSON has no infinity

    entries = [
        {
            "name": each.name,
            "type": _type(each),
            "samples": each.samples,
            "rate": _rate(each),
            "min": bound(each.least),
            "max": bound(each.greatest),
        }
        for each in fields
    ]
    return json.dumps({"signals": entries})
