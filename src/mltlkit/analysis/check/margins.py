"""The margins of a trace that has just been checked."""

from mltlkit.analysis.check.plan import Plan
from mltlkit.analysis.margins.least import Margin, least_margin
from mltlkit.common.table import Table
from mltlkit.monitor_c.feeding import Outcome
from mltlkit.monitor_c.tails import NO_STEPS
from mltlkit.monitor_c.tallies import Tally


def plan_margins(plan: Plan, table: Table, outcome: Outcome[list[Tally]]) -> dict[int, Margin]:
    """By id, for those of the items' ids that have one."""
    specification = plan.specification
    assert specification, "bytecode has lost the comparisons as they were written"
    table = table.first_rows(outcome.rows)  # a log that is still being written has grown since it was checked
    margins = {}
    for item in plan.items:
        for id in item.ids:
            certain = outcome.tails[id].false if id == item.id else NO_STEPS
            formula, decided = specification.requirements[id].formula, outcome.verdicts[id].reported
            if margin := least_margin(formula, table, specification.float_epsilon, decided, certain):
                margins[id] = margin
    return margins
