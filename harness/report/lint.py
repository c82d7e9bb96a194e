"""Lint's findings as text."""

from collections.abc import Sequence

from mltlkit.common.errors import Diagnostic
from mltlkit.harness.analysis.lint.findings import Finding, Kind


def lint_text(findings: Sequence[Finding]) -> str:
    """Without a final line break."""
    lines = [
        Diagnostic(f"{each.message} [{each.kind.value}]", each.span).render("warning") for each in findings
    ]
    unknown = sum(finding.kind is Kind.UNKNOWN for finding in findings)
    certain = len(findings) - unknown
    total = f"{certain} finding{'' if certain == 1 else 's'}" if findings else "no findings"
    return "\n".join([*lines, f"{total}, {unknown} unknown" if unknown else total])
