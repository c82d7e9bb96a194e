"""Holding each verdict to the row that should bring it."""

import numpy as np

from mltlkit.common.specification import Specification
from mltlkit.common.table import Table
from mltlkit.harness.semantics.oracle import Oracle
from mltlkit.harness.semantics.pace import Pace
from mltlkit.harness.targets.faults import Fault, Kind
from mltlkit.harness.targets.logs import Arrivals


def require_on_time(specification: Specification, table: Table, arrivals: Arrivals) -> None:
    """For verdicts that are known to be right and in order. The semantics says which rows are due."""
    pace = Pace(Oracle(table, specification.float_epsilon))
    rows = np.arange(table.rows)

    def moment(row: int) -> str:
        return f"with row {row}" if row < table.rows else "with finishing"

    for requirement in specification.requirements if table.rows else ():
        own = arrivals[arrivals["id"] == requirement.id]
        due = pace.decided(requirement.formula)
        actual = np.append(0, own["last_step"] + 1)[own["row"].searchsorted(rows, "right")]
        if (actual != due).any():
            row = (actual != due).argmax()
            step = min(actual[row], due[row])
            came, wanted = (int(decided.searchsorted(step, "right")) for decided in (actual, due))
            raise Fault(
                Kind.LATE if came > wanted else Kind.EARLY,
                f"id {requirement.id}, step {step}: due {moment(wanted)}, came {moment(came)}",
            )
