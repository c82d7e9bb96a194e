"""Findings about what requirements can and cannot do."""

from collections.abc import Iterator

from mltlkit.analysis.lint.conflicts import related_groups
from mltlkit.analysis.lint.contradictions import contradictions, self_contradiction
from mltlkit.analysis.lint.cut_windows import cut_windows
from mltlkit.analysis.lint.findings import Finding, Kind
from mltlkit.analysis.lint.forbidden_triggers import forbidden_triggers
from mltlkit.analysis.solving.formulas import negated
from mltlkit.analysis.solving.naming import obligations, text_of, title_of
from mltlkit.analysis.solving.search import Impossible, Search, Unknown
from mltlkit.analysis.triggers import triggers
from mltlkit.common.formula import Formula
from mltlkit.common.source import Span
from mltlkit.common.specification import Requirement, Role, Specification


def meaning_findings(specification: Specification, search: Search) -> Iterator[Finding]:
    able, faultless = [], set()
    for requirement in obligations(specification):
        findings = list(_alone(requirement, search)) or list(self_contradiction(requirement, search))
        if not any(finding.kind in (Kind.NEVER_HOLDS, Kind.CONTRADICTION) for finding in findings):
            able.append(requirement)
        if requirement.role is Role.VALID and not findings:
            verified = specification.requirements[requirement.id + 1].formula
            subject = f"the contract {requirement.name}"
            findings += _check(search, verified, Kind.NEVER_HOLDS, subject, "be verified", requirement.span)
        if not findings:
            faultless.add(requirement.id)
        yield from findings or cut_windows(requirement, search)
    for group in related_groups(able):
        findings = list(contradictions(group, search)) if len(group) > 1 else []
        sound = tuple(member for member in group if member.id in faultless)
        yield from findings or forbidden_triggers(sound, search)


def _alone(requirement: Requirement, search: Search) -> Iterator[Finding]:
    title, formula, span = title_of(requirement), requirement.formula, requirement.span
    yield from _check(search, formula, Kind.NEVER_HOLDS, title, "hold", span)
    yield from _check(search, negated(formula), Kind.NEVER_FAILS, title, "fail", span)
    for trigger in triggers(requirement):
        subject = f"the trigger `{text_of(trigger)}` of {title}"
        yield from _check(search, trigger, Kind.DEAD_TRIGGER, subject, "fire", span)


def _check(
    search: Search, goal: Formula, kind: Kind, subject: str, verb: str, span: Span | None
) -> Iterator[Finding]:
    answer = search.find(goal)
    if isinstance(answer, Impossible):
        yield Finding(kind, f"{subject} can never {verb}", span)
    elif isinstance(answer, Unknown):
        yield Finding(Kind.UNKNOWN, f"unknown whether {subject} can {verb}: {answer.reason}", span)
