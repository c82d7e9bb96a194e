"""The files that --junit and --html name. A report never destroys other data, and never outlives its run."""

import os
import re
from collections.abc import Iterable, Mapping
from contextlib import suppress
from typing import NamedTuple

import click

from mltlkit.common.files import PathLike, same_file, write_file

_BYTES_THAT_TELL_THE_KIND = 1024


class ReportKind(NamedTuple):
    name: str
    beginning: re.Pattern[bytes]


JUNIT = ReportKind("a JUnit report", re.compile(rb"(<\?xml[^>]*>)?\s*<testsuites?[\s>/]"))
PAGE = ReportKind(
    "a page that mltlkit wrote",
    re.compile(rb'<!DOCTYPE html>.*(<title>|name="generator" content=")mltlkit', re.DOTALL),
)


class ReportFile:
    def __init__(self, path: str, kind: ReportKind) -> None:
        self.path = path
        self.kind = kind
        self._mode: int | None = None

    def holds_other_data(self) -> bool:
        # A device or pipe, such as /dev/stdout, holds nothing to lose.
        if not os.path.isfile(self.path):
            return False
        with open(self.path, "rb") as file:
            beginning = file.read(_BYTES_THAT_TELL_THE_KIND)
        return bool(beginning) and not self.kind.beginning.match(beginning)

    def remove_stale(self) -> None:
        """Done before the work starts, since a run that is killed gets no chance afterwards."""
        if os.path.isfile(self.path) and os.path.getsize(self.path) and not self.holds_other_data():
            self._mode = os.stat(self.path).st_mode & 0o777
            os.remove(os.path.realpath(self.path))

    def write(self, text: str) -> None:
        write_file(self.path, text)
        if self._mode is not None:
            os.chmod(self.path, self._mode)


class ReportPath(click.ParamType):  # type: ignore[type-arg]  # older clicks take no type arguments
    """The type of an option that names a report."""

    name = "file"

    def __init__(self, kind: ReportKind) -> None:
        self._kind = kind

    def convert(self, value: str, param: click.Parameter | None, ctx: click.Context | None) -> ReportFile:
        if os.path.isdir(value):
            self.fail(f"{value} is a folder.", param, ctx)
        return ReportFile(value, self._kind)


def prepare_reports(reports: Mapping[str, ReportFile | None], inputs: Iterable[PathLike | None] = ()) -> None:
    """Removes what an earlier run left under these options, and refuses a file that is anything else."""
    given = {option: report for option, report in reports.items() if report}
    taken: list[PathLike] = list(filter(None, inputs))
    for report in given.values():
        if not any(same_file(report.path, path) for path in taken):
            report.remove_stale()
    for option, report in given.items():
        if any(same_file(report.path, path) for path in taken):
            raise click.UsageError(f"{option} would overwrite {report.path}, which this command also uses")
        if report.holds_other_data():
            raise click.UsageError(
                f"{option} would overwrite {report.path}, which is not {report.kind.name}. "
                f"Is the report's name missing after {option}?"
            )
        taken.append(report.path)


def remove_stale_reports(ctx: click.Context, args: list[str]) -> None:
    """For a command line that click refused, so that the command itself never runs."""
    ctx.ignore_unknown_options = ctx.resilient_parsing = True
    values, _, _ = ctx.command.make_parser(ctx).parse_args(args)
    for parameter in ctx.command.params:
        path = values.get(parameter.name or "")
        if isinstance(parameter.type, ReportPath) and isinstance(path, str) and os.path.isfile(path):
            with suppress(OSError):  # the refusal is what the user needs to see
                parameter.type.convert(path, parameter, ctx).remove_stale()
