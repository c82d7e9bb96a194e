"""A result as a notebook shows it: plain HTML with no script, which reads on a light or a dark theme."""

from collections.abc import Sequence
from html import escape
from itertools import accumulate
from typing import NamedTuple

from mltlkit.analysis.explain.steps import Steps
from mltlkit.readers.timing.clock import Clock
from mltlkit.report.check import timed_stretch
from mltlkit.report.html.marks import marks
from mltlkit.report.wording import counted, printable

_WIDTH = 300
_THINNEST_MARK = 2
_INTERVALS_SHOWN = 3
_MOST_ROWS = 100
_RED, _GREEN, _AMBER = "#e0483c", "#2f9c75", "#c08a00"
_HEADINGS = ("requirement", "result", "true", "false", "undecided", "timeline", "violated on steps")


class Row(NamedTuple):
    name: str
    description: str
    true: int
    decided: int
    violations: Steps


def result_html(rows: Sequence[Row], steps: int, clock: Clock | None) -> str:
    violated = sum(bool(row.violations) for row in rows)
    caption = f"{counted(steps, 'step')}, {violated:,} of {counted(len(rows), 'requirement')} violated"
    if len(rows) > _MOST_ROWS:
        rows = sorted(rows, key=lambda row: not row.violations)[:_MOST_ROWS]
        caption += f"; {_MOST_ROWS} are shown, the violated first"
    head = "".join(f'<th style="text-align:left">{heading}</th>' for heading in _HEADINGS)
    body = "".join(f"<tr>{_cells(row, steps, clock)}</tr>" for row in rows)
    return f"<p>{caption}</p><table><thead><tr>{head}</tr></thead><tbody>{body}</tbody></table>"


def _cells(row: Row, steps: int, clock: Clock | None) -> str:
    false = row.violations.count
    colour, status = (
        (_RED, "✗ violated") if false else (_GREEN, "✓ holds") if row.true else (_AMBER, "? no verdict")
    )
    firsts, lasts = (
        ends[:_INTERVALS_SHOWN].tolist() for ends in (row.violations.firsts, row.violations.lasts)
    )
    times = clock.texts(firsts + lasts) if clock else {}
    listed = ", ".join(timed_stretch(first, last, times) for first, last in zip(firsts, lasts, strict=True))
    left = len(row.violations.firsts) - _INTERVALS_SHOWN
    about = f"<br/><small>{_text(row.description)}</small>" if row.description else ""
    cells = [
        ("left", f"<b>{_text(row.name)}</b>{about}"),
        ("left", f'<b style="color:{colour};white-space:nowrap">{status}</b>'),
        *(("right", f"{count:,}") for count in (row.true, false, steps - row.true - false)),
        ("left", _timeline(row, steps)),
        ("left", listed + f" and {left:,} more" * (left > 0)),
    ]
    return "".join(f'<td style="text-align:{side}">{cell}</td>' for side, cell in cells)


def _text(written: str) -> str:
    # A notebook would typeset what stands between two dollar signs, unless an element parts them.
    return escape(printable(written)).replace("$", "<span>$</span>")


def _timeline(row: Row, steps: int) -> str:
    """The three verdicts differ in height as well as in colour."""

    def bar(first: int, count: int, height: int, colour: str) -> str:
        width = max(_WIDTH * count / steps, _THINNEST_MARK)
        left = min(_WIDTH * first / steps, _WIDTH - width)
        top = 8 - height // 2
        return f'<rect x="{left:.1f}" y="{top}" width="{width:.1f}" height="{height}" fill="{colour}"/>'

    bars = [bar(0, row.decided, 4, _GREEN)] if row.decided else []
    bars += [bar(row.decided, steps - row.decided, 8, _AMBER)] if row.decided < steps else []
    if row.violations:
        packed = marks(row.violations, _WIDTH // _THINNEST_MARK)
        spans = zip(accumulate(packed[::3]), packed[1::3], strict=True)
        bars += [bar(first, span + 1, 16, _RED) for first, span in spans]
    return f'<svg width="{_WIDTH}" height="16" aria-hidden="true">{"".join(bars)}</svg>'
