"""How to say in past time what a wait with no bound says.

The results are advice, and no pass applies them: a past form reports a violation at the step where it
happens, not at the step of its trigger.
"""

from collections.abc import Iterator
from enum import Enum, auto
from typing import NamedTuple

from mltlkit.common.formula import Formula, Sugar, apply, constant, walk
from mltlkit.common.limits import UNBOUNDED
from mltlkit.common.operators import Family, Op
from mltlkit.common.sugar import as_written
from mltlkit.compiler.rewrite.views import negation


class Fit(Enum):
    SAME = auto()  # a trace violates the past form exactly if it violates the wait
    UNTIL_THE_END = auto()  # the same, except that `--finish` also fails a wait that is still open
    OPEN = auto()  # the past form is true while a wait is open


class PastForm(NamedTuple):
    wait: Formula
    formula: Formula  # stands for the wait together with its trigger
    fit: Fit


def is_endless_wait(node: Formula) -> bool:
    return node.op.family is Family.FUTURE and node.upper == UNBOUNDED


def is_always(node: Formula) -> bool:
    """`G p` or `H p`, with no bounds."""
    return node.op in (Op.GLOBALLY, Op.HISTORICALLY) and (node.lower, node.upper) == (0, UNBOUNDED)


def outer_parts(requirement: Formula) -> Iterator[Formula]:
    """The subformulas that must each hold at every step: it looks through `&&` and a `G` with no bounds."""
    pending, seen = [requirement], set()
    while pending:
        if (node := pending.pop()) not in seen:
            seen.add(node)
            yield node
            if node.op is Op.AND or (node.op is Op.GLOBALLY and is_always(node)):
                pending += reversed(node.operands)


def past_forms(requirement: Formula) -> Iterator[PastForm]:
    """For each outer part that is a wait, or `trigger -> wait`, with no other future operator in it."""
    looks_ahead: set[Formula] = set()
    for node in walk([requirement]):
        if node.op.family is Family.FUTURE or not looks_ahead.isdisjoint(node.operands):
            looks_ahead.add(node)
    for part in outer_parts(requirement):
        *trigger, wait = part.operands if part.op is Op.IMPLIES else (part,)
        if not is_endless_wait(wait) or not looks_ahead.isdisjoint((*trigger, *wait.operands)):
            continue
        if trigger or not is_always(wait):
            yield _past_form(trigger[0] if trigger else constant(True), wait)


def _past_form(trigger: Formula, wait: Formula) -> PastForm:
    if wait.op is Op.GLOBALLY:
        armed = apply(Op.ONCE, trigger, lower=wait.lower, upper=UNBOUNDED)
        return PastForm(wait, apply(Op.IMPLIES, armed, wait.operands[0]), Fit.SAME)
    start = apply(Op.ONCE, trigger, lower=wait.lower, upper=wait.lower) if wait.lower else trigger
    starts_every_step = start.op is Op.CONSTANT and bool(start.value)

    def open_until(end: Formula) -> Formula:
        if starts_every_step:
            return negation(end)
        return apply(Op.SINCE, negation(end), apply(Op.AND, start, negation(end)), upper=UNBOUNDED)

    if wait.op is Op.FINALLY:
        return PastForm(wait, open_until(wait.operands[0]), Fit.OPEN)
    written = as_written(wait)
    if wait.op is Op.UNTIL or (written and written.sugar is Sugar.WEAK_UNTIL):
        kept, end = written.arguments if written else wait.operands
        return PastForm(
            wait, apply(Op.IMPLIES, open_until(end), kept), Fit.SAME if written else Fit.UNTIL_THE_END
        )
    assert wait.op is Op.RELEASE, f"{wait.op.name} has no past form"
    end, kept = wait.operands
    if starts_every_step:
        return PastForm(wait, kept, Fit.SAME)
    # The step that releases is still asked.
    asked = apply(Op.OR, start, apply(Op.ONCE, open_until(end), lower=1, upper=1))
    return PastForm(wait, apply(Op.IMPLIES, asked, kept), Fit.SAME)
