"""The refusal of a wait with no bound, for whatever needs fixed memory."""

from typing import assert_never

from mltlkit.common.errors import CompileError, Diagnostic
from mltlkit.common.formula import Formula, walk
from mltlkit.common.limits import MAX_ERRORS
from mltlkit.common.operators import Op
from mltlkit.common.specification import Specification
from mltlkit.compiler.rewrite.past_forms import (
    Fit,
    PastForm,
    is_always,
    is_endless_wait,
    outer_parts,
    past_forms,
)

_LONGEST_ADVICE = 200  # characters of a formula
_EXAMPLE = "give it an upper bound, or say it in past time, as `O p -> q` says `p -> G q`"


def endless_waits(specification: Specification) -> CompileError | None:
    """Judges the formulas as written, so that no rewrite decides what is refused."""
    roots = [requirement.formula for requirement in specification.requirements]
    waits = [node for node in walk(roots) if is_endless_wait(node)][:MAX_ERRORS]
    if not waits:
        return None
    advice: dict[Formula, str] = {}
    for root in (each.formula for each in specification.requirements):
        outer = (part for part in outer_parts(root) if part.op is Op.GLOBALLY and is_always(part))
        advice |= dict.fromkeys(outer, "drop it, as a requirement is already checked at every step")
        advice |= {form.wait: _advice(form) for form in past_forms(root) if form.wait in waits}
    refusals = (
        Diagnostic(
            "a wait with no bound does not fit in fixed memory, so only check, explain, oracle and spec.run "
            f"take it; {advice.get(wait, _EXAMPLE)}",
            wait.span,
        )
        for wait in waits
    )
    return CompileError.of(dict.fromkeys(refusals))


def require_bounded_waits(specification: Specification) -> None:
    if refusal := endless_waits(specification):
        raise refusal


def _advice(form: PastForm) -> str:
    from mltlkit.common.printer import formula_text

    text = formula_text(form.formula)
    if len(text) > _LONGEST_ADVICE:
        return _EXAMPLE
    match form.fit:
        case Fit.SAME:
            return f"give it an upper bound, or say it in past time: `{text}`"
        case Fit.UNTIL_THE_END:
            return f"give it an upper bound, or say in past time what must hold meanwhile: `{text}`"
        case Fit.OPEN:
            return f"give it a deadline, or watch in past time whether it is still waiting: `{text}`"
        case unknown:
            assert_never(unknown)
