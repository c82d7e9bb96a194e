"""A failure as a suite of one test."""

import hashlib
import shlex
from pathlib import Path
from typing import NamedTuple

from mltlkit.common.printer import formula_text
from mltlkit.harness.hyper.cases import Case
from mltlkit.harness.hyper.spelling import MEANINGS
from mltlkit.harness.suites.writing import NewFile, NewTest, write_suite
from mltlkit.harness.targets.choice import ToolChoice
from mltlkit.harness.targets.logs import log_text

_SHOWN_ROWS = 16


class Counterexample(NamedTuple):
    case: Case
    cause: str

    @property
    def name(self) -> str:
        """Follows from the content, so shards and resumed runs that find the same one write it once."""
        content = repr((self.case.text, self.case.table.to_csv(), self.case.settings.options()))
        return f"hyper_{hashlib.sha256(content.encode()).hexdigest()[:10]}"

    def write(self, root: Path) -> None:
        name, case = self.name, self.case
        test = NewTest(
            name,
            NewFile(f"{name}.c2po", case.text),
            NewFile(f"{name}.csv", case.table.to_csv()),
            NewFile(f"{name}.log", log_text(case.expected())),
            case.settings,
            guards=self.cause.partition("\n")[0],
        )
        write_suite(root, name, [test])

    def describe(self, root: Path, tools: ToolChoice) -> str:
        table, options = self.case.table, self.case.settings.options()
        if table.rows == table.steps <= _SHOWN_ROWS:
            cells = {
                name: column.astype(int) if column.dtype == bool else column
                for name, column in table.columns.items()
            }
            trace = "  ".join(f"{name}={','.join(map(str, column))}" for name, column in cells.items())
        else:
            trace = f"{table.rows} rows, {table.steps} steps"
        replay = ["r2u2test", *tools.flags(), "--root", str(root), "--copyback", self.name]
        lines = [
            *(("formula", formula_text(formula, MEANINGS)) for formula in self.case.formulas),
            ("trace", trace),
            (
                "options",
                " ".join(key if value is True else f"{key}={value}" for key, value in options.items()),
            ),
            ("replay", shlex.join(replay)),
        ]
        return "\n".join([f"FAIL {self.cause}", *(f"  {title:8} {text}" for title, text in lines if text)])
