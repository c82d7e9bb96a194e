"""A folder of time-stamped tables, as one flight. A field is `file_stem.heading`."""

import os
import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

from mltlkit.common.errors import TraceError
from mltlkit.common.formula import Signal
from mltlkit.common.suggestions import suggestion
from mltlkit.readers.timing.log import Log, Samples, field_name

_TABLE = re.compile(r"([^.].*?)\.(?:csv|tsv|parquet|arrows?|feather)(?:\.gz)?", re.IGNORECASE)


def tables_in(folder: str) -> dict[str, list[str]]:
    """The names of the files that have each stem."""
    files = defaultdict(list)
    for name in sorted(os.listdir(folder)):
        if match := _TABLE.fullmatch(name):
            files[match[1]].append(name)
    return files


class Folder(Log):
    """`open_table` takes a path, and a name for its series."""

    def __init__(self, path: str, name: str, open_table: Callable[[str, str], Log]) -> None:
        super().__init__(name)
        self._path, self._open_table = path, open_table
        self._files = tables_in(path)
        self._first: Log | None = None

    def read(self, signals: Sequence[Signal]) -> list[Samples]:
        by_stem = defaultdict(list)
        for signal in signals:
            stem = self._stem_of(field_name(signal))
            by_stem[stem].append(replace(signal, header=field_name(signal)[len(stem) + 1 :]))
        found: dict[str, Samples] = {}
        for stem, own in by_stem.items():
            table = self._table(stem)
            columns = table.read(own)
            found |= {signal.name: samples for signal, samples in zip(own, columns, strict=True)}
            self._note(table, has_rows=len(columns[0].series.times) > 0)
        return [found[signal.name] for signal in signals]

    def survey(self) -> Iterator[tuple[str, Samples]]:
        """A table that cannot be read, such as a list of parameters with no times, does not hide the rest."""
        refusals = []
        for stem in self._files:
            try:
                table = self._table(stem)
                fields = [(f"{stem}.{heading}", samples) for heading, samples in table.survey()]
                self._note(table, has_rows=bool(fields))
            except TraceError as error:
                refusals.append(error)
                self.warn(f"left out the table {stem!r}: {str(error).replace(' error:', '', 1)}")
            else:
                yield from fields
        if len(refusals) == len(self._files):
            raise refusals[0]

    def _stem_of(self, name: str) -> str:
        stems = [stem for stem in self._files if name.startswith(f"{stem}.")]
        if not stems:
            advice = suggestion(name.partition(".")[0], self._files) or "; `mltlkit signals` lists them"
            raise self.error(f"no table here has {name!r}: a field is file_stem.heading{advice}")
        return max(stems, key=len)

    def _table(self, stem: str) -> Log:
        name, *others = self._files[stem]
        if others:
            raise self.error(f"both {name} and {others[0]} have the stem {stem!r}; keep one")
        return self._open_table(os.path.join(self._path, name), stem)

    def _note(self, table: Log, has_rows: bool) -> None:
        self.has_times = table.has_times
        self.warnings += [warning for warning in table.warnings if warning not in self.warnings]
        if has_rows:
            self._first = self._first or table
            if table.form is not self._first.form:
                raise table.error(f"its times are not written as those of {self._first.name} are")
            self.form = table.form
