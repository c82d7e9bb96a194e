"""The warnings of `check`, and which of them `--fail-on` turns into failures."""

from collections import Counter
from collections.abc import Collection, Iterator
from enum import StrEnum
from typing import NamedTuple

from mltlkit.analysis.check.results import Finding, Refusal, Result
from mltlkit.monitor_c.nans import NanCount
from mltlkit.report.wording import counted, node_text, printable

_SUSPECT_PERCENT = 90
_STEPS_FOR_A_SHARE = 100


class Kind(StrEnum):
    """As `--fail-on` spells them."""

    EMPTY = "empty"
    UNDECIDED = "undecided"
    VACUOUS = "vacuous"
    WARNING = "warning"  # of a concern, any other kind; after --fail-on, every kind


class Concern(NamedTuple):
    kind: Kind
    text: str
    of_spec: bool = False  # it bears on every trace alike, so people are told once

    def fails(self, fail_on: Collection[Kind]) -> bool:
        return self.kind in fail_on or Kind.WARNING in fail_on


def nan_warning(trace: str, count: NanCount) -> str:
    return (
        f"{printable(trace)}: warning: {count.signal} is NaN on {counted(count.steps, 'step')}, "
        f"first at step {count.first}; NaN makes every comparison false, except !="
    )


def trace_concerns(result: Result) -> Iterator[Concern]:
    """Each is a whole message."""
    for warning in result.spec_warnings:
        yield Concern(Kind.WARNING, printable(warning), of_spec=True)
    for warning in filter(None, (*result.reader_warnings, result.division_warning)):
        yield Concern(Kind.WARNING, printable(warning))
    for count in result.nans:
        yield Concern(Kind.WARNING, nan_warning(result.trace, count))
    if not result.rows:
        text = f"{printable(result.trace)}: warning: the trace has no rows, so nothing was checked"
        yield Concern(Kind.EMPTY, text)


def finding_concerns(finding: Finding) -> Iterator[Concern]:
    """These name neither the trace nor the requirement."""
    tally = finding.tally
    decided = tally.true + tally.false
    if tally.undecided and not decided:
        text = "no step is decided, as the trace ends too soon; --finish judges it on the rows that it has"
        yield Concern(Kind.UNDECIDED, text)
    if decided >= _STEPS_FOR_A_SHARE and (percent := 100 * tally.false // decided) >= _SUSPECT_PERCENT:
        text = f"false on {percent}% of its decided steps, so the requirement itself may be wrong"
        yield Concern(Kind.WARNING, text)
    if not finding.unfired:
        return
    # An aggregator's elements share the text of their trigger.
    written = Counter(node.name or node_text(node) for node, _ in finding.item.triggers)
    noun = "assumption" if finding.contract else "trigger"
    for text, count in Counter(node.name or node_text(node) for node in finding.unfired).items():
        share = f" for {count} of {written[text]} elements" if count < written[text] else ""
        yield Concern(
            Kind.VACUOUS, f"the {noun} '{text}' never fired{share}, so what it guards was not tested"
        )


class Judged(NamedTuple):
    """A trace's result, with all that is wrong with it."""

    result: Result | Refusal
    concerns: list[Concern]  # as whole messages
    failed_on: list[Kind]  # the kinds of those that --fail-on covers

    @property
    def own_concerns(self) -> list[Concern]:
        return [concern for concern in self.concerns if not concern.of_spec]

    @property
    def fails(self) -> bool:
        return isinstance(self.result, Refusal) or bool(self.failed_on or self.result.violated)


def judge(result: Result | Refusal, fail_on: Collection[Kind]) -> Judged:
    if isinstance(result, Refusal):
        return Judged(result, [], [])
    start = f"{printable(result.trace)}: warning:"
    concerns = list(trace_concerns(result))
    for finding in result.findings:
        concerns += (
            Concern(each.kind, f"{start} {finding.item.name}: {each.text}")
            for each in finding_concerns(finding)
        )
    failed = {concern.kind for concern in concerns if concern.fails(fail_on)}
    return Judged(result, concerns, [kind for kind in Kind if kind in failed])
