"""A log as the steps that a monitor on board would take: at each, every input's latest sample."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from mltlkit.common.durations import MAX_NANOSECONDS, duration_text
from mltlkit.common.errors import TraceError
from mltlkit.common.formula import Signal
from mltlkit.common.limits import MAX_LOG_STEPS, MAX_SAMPLED_CELLS
from mltlkit.common.table import Table
from mltlkit.monitor_c.engine import Engine
from mltlkit.monitor_c.feeding import Arrays, Sink, feed_table
from mltlkit.monitor_c.reader import Progress
from mltlkit.readers.source import TraceSource
from mltlkit.readers.timing.clock import Clock, asked_time, time_text
from mltlkit.readers.timing.log import Log, Times, field_name
from mltlkit.readers.timing.losses import losses
from mltlkit.readers.timing.pace import suitable_period

_BLOCK_CELLS = 1 << 18  # of all the columns together, which then stay in the cache
_LEAST_BLOCK_STEPS = 1024
# A row that spans steps is worth its cost only if it stands for many.
_STEPS_WORTH_A_SPAN = 16
_STEPS_WORTH_SPANNING = 1 << 20


class _Cover(NamedTuple):
    """Which samples of a series stand at a block's steps."""

    lead: int  # steps before the series' first sample
    samples: slice
    counts: Times | None  # how many steps each of those stands at; None if that is 1 for all

    def spread(self, values: NDArray[Any], initial: Any) -> NDArray[Any]:
        held = values[self.samples] if self.counts is None else np.repeat(values[self.samples], self.counts)
        return np.concatenate([np.full(self.lead, initial, values.dtype), held]) if self.lead else held


def logged_inputs(signals: Sequence[Signal]) -> list[Signal]:
    """What has to be read for `signals`: x in place of `age(x)`."""
    return list({each.name: each for each in (signal.age_of or signal for signal in signals)}.values())


def missing_period(log: Log, signals: Sequence[Signal]) -> TraceError:
    try:
        found = log.read(logged_inputs(signals))
    except TraceError:  # which can wait until there is a period
        found = [samples for _, samples in log.survey()]
    period = duration_text(suitable_period({id(each.times): each.times for each in found}.values()))
    return log.error(
        f"this log has times, so the specification needs a period: add `PERIOD {period};` to it, or give "
        f"--period {period}, which suits this log"
    )


class SampledLog(TraceSource):
    """Holds the used samples, and makes the steps a block at a time.

    With `may_span`, `table` may give one row for many steps. That would change the meaning of `prev`, `TAU`,
    ages and moving windows.
    """

    timed = True
    clock: Clock
    steps: int

    def __init__(
        self, log: Log, signals: Sequence[Signal], period: int, unit: str | None, may_span: bool
    ) -> None:
        super().__init__(log.name, signals)
        self._unit, self._may_span = unit, may_span
        inputs = logged_inputs(signals)
        if not inputs:
            raise log.error("the requirements use no input, so no sample says where the steps begin and end")
        self._samples = {each.name: found for each, found in zip(inputs, log.read(inputs), strict=True)}
        sampled = [samples.times for samples in self._samples.values() if len(samples.times)]
        valueless = [signal for signal in inputs if signal.initial is None]
        for signal in valueless if sampled else inputs:
            if not len(self._samples[signal.name].times):
                advice = f"; give the input {signal.name!r} an initial value, or do without it"
                raise log.error(f"the log has no sample of {field_name(signal)!r}{advice * bool(sampled)}")
        firsts = [int(self._samples[signal.name].times[0]) for signal in valueless]
        first = max(firsts, default=min(int(times[0]) for times in sampled))
        self.clock = Clock(-(-first // period) * period, period, log.form)
        self.steps = self.clock.step_of(max(int(times[-1]) for times in sampled)) + 1
        if self.steps > MAX_LOG_STEPS:
            raise self._too_many_steps(first)
        if self.clock.time_of(self.steps) > MAX_NANOSECONDS // 2 + period or period > MAX_NANOSECONDS // 4:
            raise log.error(f"a period of {duration_text(period)} puts the steps past the range of times")
        for loss in losses(self._samples, [signal.name for signal in valueless], self.clock):
            log.warn(loss)
        self.warnings = log.warnings

    def blocks(self) -> Iterator[Table]:
        for first, count in self._stretches():
            yield Table(self._columns(first, count), np.arange(first, first + count))

    def feed(self, engine: Engine, sink: Sink[Any], progress: Progress | None) -> None:
        for first, count in self._stretches():
            feed_table(engine, Arrays(self._columns(first, count), count), sink)

    def table(self) -> Table:
        samples = sum({id(each.times): len(each.times) for each in self._samples.values()}.values())
        if self._may_span and self.steps > max(_STEPS_WORTH_SPANNING, _STEPS_WORTH_A_SPAN * samples):
            return self._spanned_table()
        if self.steps * len(self.signals) > MAX_SAMPLED_CELLS:
            raise TraceError(
                f"{self.name}: error: {self.steps:,} steps of {len(self.signals)} inputs are more than the "
                f"limit of {MAX_SAMPLED_CELLS:,} values held at once; give a longer --period, or use plain "
                "`mltlkit check`, which holds none"
            )
        return Table(self._columns(0, self.steps), np.arange(self.steps))

    def times_at(self, steps: Iterable[int]) -> dict[int, str]:
        return self.clock.texts(step for step in steps if 0 <= step < self.steps)

    def step_at(self, time: str) -> int:
        start, period, form = self.clock
        step = self.clock.step_of(asked_time(time, form, self._unit, start, lead=period - 1))
        if not 0 <= step < self.steps:
            first, last = self.clock.text(0), self.clock.text(self.steps - 1)
            raise ValueError(f"is outside the steps, which run from {first} to {last}")
        return step

    def _stretches(self) -> Iterator[tuple[int, int]]:
        size = max(_LEAST_BLOCK_STEPS, _BLOCK_CELLS // len(self.signals))
        return ((first, min(size, self.steps - first)) for first in range(0, self.steps, size))

    def _columns(self, first: int, count: int) -> dict[str, NDArray[Any]]:
        start, period = self.clock.time_of(first), self.clock.period
        covers: dict[int, _Cover] = {}
        columns = {}
        for signal in self.signals:
            _, times, values = self._samples[(signal.age_of or signal).name]
            if id(times) not in covers:
                covers[id(times)] = self._cover(times, start, count)
            cover = covers[id(times)]
            if signal.age_of:
                ages = (start + period * np.arange(count) - cover.spread(times, start)) / 1e9
                ages[: cover.lead] = np.inf
                columns[signal.name] = ages
            else:
                columns[signal.name] = cover.spread(values, signal.initial)
        return columns

    def _cover(self, times: Times, start: int, count: int) -> _Cover:
        """For the `count` steps from the time `start` on."""
        period = self.clock.period
        begun, ended = np.searchsorted(times, [start, start + (count - 1) * period], "right").tolist()
        samples = slice(max(begun - 1, 0), ended)
        if not ended:
            return _Cover(count, samples, None)
        # Each sample stands from the first step that sees it, until the first step that sees the next.
        seen_at = times[samples] + (period - 1 - start)
        seen_at //= period
        lead = seen_at[0] = max(int(seen_at[0]), 0)
        if len(seen_at) == count - lead and (seen_at[1:] != seen_at[:-1]).all():
            return _Cover(lead, samples, None)
        return _Cover(lead, samples, np.diff(seen_at, append=count))

    def _spanned_table(self) -> Table:
        start, period = self.clock.start, self.clock.period
        seen_at = (np.maximum(-((start - each.times) // period), 0) for each in self._samples.values())
        firsts = np.unique(np.concatenate([np.zeros(1, np.int64), *seen_at]))
        columns = {}
        for signal in self.signals:
            _, times, values = self._samples[signal.name]
            with_initial = np.insert(values, 0, 0 if signal.initial is None else signal.initial)
            columns[signal.name] = with_initial[np.searchsorted(times, start + firsts * period, "right")]
        return Table(columns, np.append(firsts[1:], self.steps) - 1)

    def _too_many_steps(self, first: int) -> TraceError:
        period, form = self.clock.period, self.clock.form
        excess = (
            f"{self.steps:,} steps of {duration_text(period)}, which is past the limit of {MAX_LOG_STEPS:,}"
        )
        in_use = [each for each in self._samples.values() if len(each.times)]
        marks = np.unique(np.concatenate([each.times[each.times >= first] for each in in_use]))
        jump = int(np.diff(marks).argmax())
        before, after = marks[jump : jump + 2].tolist()
        if 2 * (after - before) < self.steps * period:
            advice = "give a longer period" + ", or the right --time-unit" * (self._unit is not None)
            return TraceError(f"{self.name}: error: the log makes {excess}; {advice}")
        # The stray is on whichever side of the jump has fewer samples.
        stray = before if 2 * (jump + 1) < len(marks) else after
        series = next(each.series for each in in_use if stray in each.times)
        place = series.place(int(np.searchsorted(series.times, stray))) if series.place else self.name
        return TraceError(
            f"{place}: error: a stray time stamp in {series.name}, {time_text(stray, form)}, lies far from "
            f"its neighbour at {time_text(before + after - stray, form)} and makes {excess}"
        )
