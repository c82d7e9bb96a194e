"""The small working project that `mltlkit init` writes."""

from pathlib import Path

import numpy as np

from mltlkit.common.files import write_tree
from mltlkit.common.source import Source
from mltlkit.common.table import Table
from mltlkit.compiler.frontend.reader import parse_specification
from mltlkit.harness.semantics.oracle import oracle_runs
from mltlkit.harness.suites.writing import NewFile, NewTest, suite_files
from mltlkit.harness.targets.settings import Settings

SPEC, TRACE, ORACLE, SUITE = "mltl/pump.c2po", "trace/pump.csv", "oracle/pump.log", "suites/pump.json"

_SPEC_TEXT = """\
-- A pump that keeps a tank from running dry.
INPUT
    level: float;  -- metres
    pump_on: bool;

DEFINE
    low := level < 1.0;

FTSPEC
    never_dry: level > 0.2;
    pump_starts: low -> F[0,2] pump_on;

PTSPEC
    only_when_needed: pump_on -> O[0,4] (level < 1.2);
"""
_LEVEL = [1.6, 1.3, 1.1, 0.9, 0.7, 0.6, 0.9, 1.3, 1.7, 1.6]
_PUMP_ON = [0, 0, 0, 0, 0, 1, 1, 1, 1, 0]


def write_starter(folder: Path) -> list[str]:
    """Returns the files written. If any exists already, writes none."""
    table = Table({"level": np.array(_LEVEL), "pump_on": np.array(_PUMP_ON, bool)}, np.arange(len(_LEVEL)))
    runs = oracle_runs(parse_specification(Source(SPEC, _SPEC_TEXT)), table)
    test = NewTest(
        "refill",
        NewFile(Path(SPEC).name, _SPEC_TEXT),
        NewFile(Path(TRACE).name, table.to_csv()),
        NewFile(Path(ORACLE).name, "".join(f"{run}\n" for run in runs)),
    )
    # R2U2's compiler needs this option for any comparison.
    files = suite_files(Path(SUITE).stem, [test], Settings(booleanizer=True))
    write_tree(folder, files, replace=False)
    return list(files)
