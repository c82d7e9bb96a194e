"""Lint's findings as text."""

from collections.abc import Sequence

from mltlkit.analysis.lint.findings import NOTES, Finding, Kind, fails
from mltlkit.common.errors import Diagnostic
from mltlkit.report.wording import counted


def lint_text(findings: Sequence[Finding]) -> str:
    """Without a final line break."""
    lines = [
        Diagnostic(f"{message} [{kind.value}]", span).render("note" if kind in NOTES else "warning")
        for kind, message, span in findings
    ]
    unknown = sum(finding.kind is Kind.UNKNOWN for finding in findings)
    notes = sum(finding.kind in NOTES for finding in findings)
    totals = [counted(len(findings) - unknown - notes, "finding") if fails(findings) else "no findings"]
    totals += [f"{unknown} unknown"] if unknown else []
    totals += [counted(notes, "note")] if notes else []
    return "\n".join([*lines, ", ".join(totals)])
