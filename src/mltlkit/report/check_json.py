"""The result of `check` on one trace, as a line of JSON."""

import json
from typing import NamedTuple

from mltlkit.analysis.check.results import Refusal, Result
from mltlkit.report.concerns import Judged
from mltlkit.report.margins import comparison_text, margin_json

_TALLY_KEYS = ("id", "label", "true", "false", "undecided", "first_violation")


class JsonKeys(NamedTuple):
    """Each adds the keys that go with one of the command's options."""

    named: bool
    intervals: bool
    margins: bool
    fail_on: bool


def result_json(judged: Judged, keys: JsonKeys) -> str:
    result = judged.result
    document: dict[str, object] = {"trace": result.trace} if keys.named else {}
    if isinstance(result, Refusal):
        return json.dumps({**document, "error": result.message})
    document["rows"] = result.rows
    document["requirements"] = [
        _entry(result, id, id == finding.item.id, keys)
        for finding in result.findings
        for id in finding.item.ids
    ]
    document["warnings"] = [concern.text for concern in judged.concerns]
    if keys.fail_on:
        document["failed_on"] = judged.failed_on
    return json.dumps(document)


def _time(result: Result, step: int) -> str | None:
    """A log's seconds are given without their unit, so that they parse as a number."""
    text = result.times.get(step)
    return text.removesuffix("s") if text and result.clock else text


def _entry(result: Result, id: int, can_be_violated: bool, keys: JsonKeys) -> dict[str, object]:
    tally, margin = result.tallies[id], result.margins.get(id)
    entry = {key: getattr(tally, key) for key in _TALLY_KEYS}
    entry["violated"] = can_be_violated and tally.false > 0
    if keys.intervals:
        entry |= {"intervals": tally.intervals, "interval_count": tally.interval_count}
    if keys.margins:
        entry |= {"margin": margin_json(margin), "margin_step": margin and margin.step}
        entry["margin_comparison"] = comparison_text(margin)
        entry["margin_comparison_step"] = margin.cause[1] if margin and margin.cause else None
    if result.timed:
        first = tally.first_violation
        entry["first_violation_time"] = None if first is None else _time(result, first)
    if result.timed and keys.intervals:
        entry["interval_times"] = [[_time(result, step) for step in each] for each in tally.intervals]
    if result.timed and keys.margins:
        entry["margin_time"] = margin and _time(result, margin.step)
    return entry
