"""Puts the data and the assets together in one file that loads nothing else."""

from collections.abc import Sequence
from string import Template

from mltlkit.analysis.check.plan import Plan
from mltlkit.analysis.check.results import Result, Settings
from mltlkit.readers.source import TraceSource
from mltlkit.report.html.assets import asset
from mltlkit.report.html.budget import encode
from mltlkit.report.html.content import Content

_DATA_BYTES = 4_800_000
_SCRIPTS = (
    "elements.js",
    "data.js",
    "draw.js",
    "plot.js",
    "details.js",
    "view.js",
    "row.js",
    "address.js",
    "page.js",
)


def page_html(
    plan: Plan, trace: TraceSource, settings: Settings, result: Result, options: Sequence[str]
) -> str:
    return Template(asset("page.html")).substitute(
        style=asset("page.css"),
        script="\n".join(map(asset, _SCRIPTS)),
        data=encode(Content(plan, trace, settings, result, options).data(_DATA_BYTES)),
    )
