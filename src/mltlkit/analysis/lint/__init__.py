"""What is wrong with a specification, whatever the trace."""

from mltlkit.analysis.lint.endless_windows import endless_windows
from mltlkit.analysis.lint.findings import Finding
from mltlkit.analysis.lint.meaning import meaning_findings
from mltlkit.analysis.lint.wording import wording_findings
from mltlkit.analysis.solving.search import DEFAULT_TIMEOUT, Search
from mltlkit.common.source import reading_order
from mltlkit.common.specification import Specification


def lint(specification: Specification, timeout: float = DEFAULT_TIMEOUT) -> list[Finding]:
    """In the order of the files. A question that takes longer than `timeout` seconds is a finding too."""
    search = Search(specification.float_epsilon, timeout)
    findings = dict.fromkeys(
        [
            *wording_findings(specification),
            *endless_windows(specification),
            *meaning_findings(specification, search),
        ]
    )
    return sorted(findings, key=lambda finding: reading_order(finding.span, specification.files))
