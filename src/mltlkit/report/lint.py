"""Lint's findings as text."""

from collections.abc import Sequence

from mltlkit.analysis.lint.findings import Finding, Kind
from mltlkit.common.errors import Diagnostic
from mltlkit.report.wording import counted


def lint_text(findings: Sequence[Finding]) -> str:
    """Without a final line break."""
    lines = [
        Diagnostic(f"{each.message} [{each.kind.value}]", each.span).render("warning") for each in findings
    ]
    unknown = sum(finding.kind is Kind.UNKNOWN for finding in findings)
    total = counted(len(findings) - unknown, "finding") if findings else "no findings"
    return "\n".join([*lines, f"{total}, {unknown} unknown" if unknown else total])
