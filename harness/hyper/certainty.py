"""Holds the core's certain violations to the semantics. No verdict line shows them."""

from mltlkit.harness.hyper.cases import Case
from mltlkit.harness.semantics.oracle import Oracle
from mltlkit.harness.targets.faults import Fault, Kind
from mltlkit.monitor_c.feeding import Outcome
from mltlkit.monitor_c.runs import Runs


def require_certain_violations(case: Case, outcome: Outcome[list[Runs]]) -> None:
    """`outcome` has the right verdicts, and its tails."""
    oracle = Oracle(case.table, case.specification.float_epsilon, in_order=False)
    for formula, runs, tail in zip(case.formulas, outcome.verdicts, outcome.tails, strict=True):
        if runs.decided == outcome.steps:
            continue
        stretches = oracle.truth(formula).false.edges.reshape(-1, 2).tolist()
        expected = [(max(first, runs.decided), end - 1) for first, end in stretches if end > runs.decided]
        if wrong := set(expected) ^ set(tail.false.intervals()):
            raise Fault(
                Kind.WRONG,
                f"id {runs.id} has the wrong certain violations from step {min(wrong)[0]} on, "
                "which `mltlkit check` shows and `r2u2test` does not",
            )
