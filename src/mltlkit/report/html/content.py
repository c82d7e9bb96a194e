"""The data behind the page, with as much detail as its size allows."""

import shlex
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property, partial
from itertools import accumulate, chain, islice
from typing import Any

import numpy as np

from mltlkit.analysis.check.plan import Item, Plan
from mltlkit.analysis.check.results import Finding, Result, Settings
from mltlkit.analysis.explain.evidence import steps_with, violated_steps
from mltlkit.common.formula import Formula
from mltlkit.common.specification import Requirement
from mltlkit.compiler.pipeline import ON_THE_HOST, build_bytecode
from mltlkit.harness.semantics.oracle import Oracle
from mltlkit.monitor_c.program import Program
from mltlkit.monitor_c.reader import STANDARD_INPUT
from mltlkit.monitor_c.runs import Runs, run_runs
from mltlkit.monitor_c.tails import Tail
from mltlkit.readers.opening import trace_name
from mltlkit.readers.source import TraceSource
from mltlkit.report import check
from mltlkit.report.concerns import finding_concerns, trace_concerns
from mltlkit.report.html.budget import Budget, encode
from mltlkit.report.html.explanations import explanations
from mltlkit.report.html.marks import marks
from mltlkit.report.html.plots import Plot, Plots, exact, origin_of, points
from mltlkit.report.wording import node_text, printable, time_text

_FIRST_PLOTS = 16
_MOST_PLOTS = 64  # of one requirement, with those that its explanations cite
_MOST_POINTS = 40_000
_MOST_TIMES = 20_000


class Content:
    """`options` are the spec's options, for the `explain` command that the page shows."""

    def __init__(
        self, plan: Plan, trace: TraceSource, settings: Settings, result: Result, options: Sequence[str]
    ) -> None:
        self._plan, self._trace, self._settings, self._result = plan, trace, settings, result
        self._options = options
        # A log that is still being written has grown since it was checked.
        self._table = trace.table().first_rows(result.rows)
        self._plotted: dict[str, tuple[int, Formula]] = {}
        self._series: list[dict[str, Any]] = []
        self._explained: dict[int, list[int]] = {}  # by series: the steps that explanations point to

    def data(self, size: int) -> dict[str, Any]:
        """`encode` makes at most `size` bytes of it, unless the bare summary takes more."""
        result = self._result
        items = [self._item(finding) for finding in result.findings]
        data: dict[str, Any] = {
            "spec": printable(self._plan.program.origin),
            "trace": printable(result.trace),
            "size": check.size_text(result),
            "summary": check.summary_text(result),
            "steps": result.steps,
            "finished": self._settings.finish,
            "warnings": [concern.text for concern in trace_concerns(result)],
            "command": self._command(),
            "items": items,
            "series": self._series,
            "times": {},
        }
        if result.rows:
            self._add_violations(items, size - len(encode(data)))
            data["times"] = self._times(items, (size - len(encode(data))) // 6)
            self._add_points(data["series"], size - len(encode(data)))
        return data

    def _command(self) -> str | None:
        if self._plan.specification is None:
            return None
        trace = STANDARD_INPUT if self._trace.name == trace_name(STANDARD_INPUT) else self._trace.name
        words = ["mltlkit", "explain", self._plan.program.origin, trace, *self._options]
        words += ["--finish"] * self._settings.finish + self._settings.reading.flags()
        return printable(shlex.join(words))

    def _formula(self, id: int) -> Formula | None:
        specification = self._plan.specification
        return specification.requirements[id].formula if specification else None

    def _numbers(self) -> Oracle:
        """A new one each time, as it keeps every column that it works out. No tolerance enters arithmetic."""
        return Oracle(self._table, float_epsilon=0)

    def _item(self, finding: Finding) -> dict[str, Any]:
        formula, tally = self._formula(finding.item.id), finding.tally
        plots = Plots(formula if self._table.rows else None, self._numbers()).by_key
        # A step of a contract may be known to be valid before it is known to be inactive or verified.
        decided = min(self._result.tallies[id].reported for id in finding.item.ids)
        return {
            "name": printable(finding.item.name),
            "argument": printable(shlex.join(["-r", finding.item.name])),
            "description": printable(finding.item.description),
            "decided": decided,
            "status": check.status(tally).lower(),
            "counts": [tally.true, tally.false, tally.undecided],
            "intervals": tally.interval_count,
            "contract": finding.contract,
            "warnings": [concern.text for concern in finding_concerns(finding)],
            "text": node_text(formula, 400) if formula else "",
            "plots": [self._plot(key, plot) for key, plot in islice(plots.items(), _FIRST_PLOTS)],
            "unplotted": max(0, len(plots) - _FIRST_PLOTS),
            "violations": [],
            "verified": [],
            "explanations": {},
        }

    def _plot(self, key: str, plot: Plot) -> tuple[int, dict[str, float]]:
        """The index of its series, which requirements share, and its thresholds."""
        if key not in self._plotted:
            self._plotted[key] = len(self._series), plot.node
            self._series.append(self._new_series(plot.node))
        index, _ = self._plotted[key]
        origin = int(self._series[index]["origin"] or 0)
        return index, {caption: exact(level, origin) for caption, level in plot.thresholds.items()}

    def _new_series(self, node: Formula) -> dict[str, Any]:
        members = self._members.get(node.signal, ())
        name = node.signal or node.name or node_text(node)
        # As text, since JavaScript would round the number.
        origin = str(origin_of(self._numbers().column(node)) or "") if node.type.dtype == "int64" else ""
        return {"name": name, "type": node.type.value, "members": members, "origin": origin, "points": None}

    @cached_property
    def _members(self) -> dict[str, tuple[tuple[str, int], ...]]:
        return {signal.name: signal.members for signal in self._plan.program.signals}

    def _add_violations(self, items: list[dict[str, Any]], size: int) -> None:
        pairs = sorted(zip(self._result.findings, items, strict=True), key=lambda pair: pair[1]["intervals"])
        violated = len(self._result.violated)
        timelines = Budget(0.4 * size, violated + sum(each.is_contract for each in self._plan.items))
        outlines = Budget(0.25 * size, violated)
        for finding, item in pairs:
            id = finding.item.id
            if finding.contract:
                verified = steps_with(self._verdicts(id + 1)[0], True)
                item["verified"] = timelines.fit(partial(marks, verified), len(verified.firsts))
            if finding.tally.false:
                violated_on = violated_steps(*self._verdicts(id))
                item["violations"] = timelines.fit(partial(marks, violated_on), item["intervals"])
                item["explanations"] = outlines.spend(self._explain(finding.item, item, outlines.share))

    def _explain(self, checked: Item, item: dict[str, Any], size: int) -> dict[int, Any]:
        specification = self._plan.specification
        if specification is None:
            return {}
        formula = specification.requirements[checked.id].formula
        starts = np.cumsum(item["violations"][::3])
        plots = Plots(formula, self._numbers())
        finish = self._settings.finish
        found = explanations(specification, formula, plots.keys, self._table, starts, finish, size)
        cited = (key for explanation in found.values() for key in explanation.causes)
        keys = list(dict.fromkeys([*islice(plots.by_key, _FIRST_PLOTS), *cited]))[:_MOST_PLOTS]
        item["plots"] = [self._plot(key, plots.by_key[key]) for key in keys]
        item["unplotted"] = len(plots.by_key) - len(keys)
        series = {key: self._plotted[key][0] for key in keys}
        for step, (_, causes) in found.items():
            for key, index in series.items():
                self._explained.setdefault(index, []).append(causes[key][0] if key in causes else step)
        return {
            step: {"lines": lines, "causes": [(series[key], causes[key]) for key in causes if key in series]}
            for step, (lines, causes) in found.items()
        }

    def _verdicts(self, id: int) -> tuple[Runs, Tail]:
        specification = self._plan.specification
        if specification is None:
            return self._all_runs[id]
        # One at a time, as the runs of a thousand noisy requirements would fill the memory.
        alone = replace(specification, requirements=(Requirement(0, specification.requirements[id].formula),))
        return self._runs(Program(build_bytecode(alone, ON_THE_HOST)))[0]

    @cached_property
    def _all_runs(self) -> list[tuple[Runs, Tail]]:
        return self._runs(self._plan.program)

    def _runs(self, program: Program) -> list[tuple[Runs, Tail]]:
        outcome = run_runs(program, self._table, finish=self._settings.finish, tails=True)
        return list(zip(outcome.verdicts, outcome.tails, strict=True))

    def _times(self, items: list[dict[str, Any]], size: int) -> dict[int, str]:
        """At first violations, at the steps that explanations name, and at the axis's round steps."""

        def round_steps(most: int) -> range:
            return range(0, self._result.steps, 10 ** (len(str(10 * self._result.steps // most)) - 1))

        earliest = [item["violations"][0] for item in items if item["violations"]]
        explained = []
        for item in items:
            firsts, spans = accumulate(item["violations"][::3]), item["violations"][1::3]
            for first, span in zip(firsts, spans, strict=True):
                if explanation := item["explanations"].get(first):
                    explained.append([first, first + span, *_named_steps(explanation)])
        cells = self._trace.times_at([*earliest, *chain(*explained), *round_steps(_MOST_TIMES)])

        def chosen(most: int) -> dict[int, str]:
            steps = [*earliest, *chain(*explained[:most]), *round_steps(most)]
            return {step: time_text(cells[step]) for step in steps if step in cells}

        return Budget(size, 1).fit(chosen, _MOST_TIMES)

    def _add_points(self, series: list[dict[str, Any]], size: int) -> None:
        budget = Budget(size, len(series))
        # Booleans and ints tend to change less often than floats.
        for index, node in sorted(self._plotted.values(), key=lambda entry: entry[1].type.is_float):
            focus = self._explained.get(index, [])
            make = partial(points, self._numbers().column(node), self._table.ends, focus)
            series[index]["points"] = budget.fit(make, _MOST_POINTS)


def _named_steps(explanation: dict[str, Any]) -> Iterator[int]:
    for line in explanation["lines"]:
        yield from line.ends
    for _, cited in explanation["causes"]:
        yield cited[0]
        yield sum(cited[::3]) + cited[-2]
