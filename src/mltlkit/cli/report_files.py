"""The files that --junit and --html name. A report never destroys other data, and never outlives its run."""

import os
import re
from collections.abc import Iterable, Mapping
from contextlib import suppress
from typing import NamedTuple

import click

from mltlkit.common.errors import Error
from mltlkit.common.files import PathLike, same_file, write_file

_BYTES_THAT_TELL_THE_KIND = 1024
_RUN_PAGE_NAME = re.compile(r"\d+-[\w.-]*\.html")


class ReportKind(NamedTuple):
    name: str
    beginning: re.Pattern[bytes]
    has_runs: bool = False  # whether a folder of pages for single runs may stand beside it


JUNIT = ReportKind("a JUnit report", re.compile(rb"(<\?xml[^>]*>)?\s*<testsuites?[\s>/]"))
PAGE = ReportKind(
    "a page that mltlkit wrote",
    re.compile(rb'<!DOCTYPE html>.*(<title>|name="generator" content=")mltlkit', re.DOTALL),
    has_runs=True,
)
RUN_PAGE = PAGE._replace(has_runs=False)


class ReportFile:
    def __init__(self, path: str, kind: ReportKind) -> None:
        self.path = path
        self.kind = kind
        self.runs_folder = f"{os.path.splitext(path)[0]}_runs"
        self._mode: int | None = None
        self._is_cleared = False

    def holds_other_data(self) -> bool:
        # A device or pipe, such as /dev/stdout, holds nothing to lose.
        if not os.path.isfile(self.path):
            return False
        with open(self.path, "rb") as file:
            beginning = file.read(_BYTES_THAT_TELL_THE_KIND)
        return bool(beginning) and not self.kind.beginning.match(beginning)

    def remove_stale(self) -> None:
        """Done before the work starts, since a run that is killed gets no chance afterwards."""
        if self._is_cleared or self.holds_other_data():
            return
        self._is_cleared = True  # whatever is there from now on belongs to this run
        if os.path.isfile(self.path) and os.path.getsize(self.path):
            self._mode = os.stat(self.path).st_mode & 0o777
            os.remove(os.path.realpath(self.path))
        if self.kind.has_runs and os.path.isdir(self.runs_folder):
            self._remove_stale_runs()

    def _remove_stale_runs(self) -> None:
        """Whatever else the folder holds stays."""
        names = list(filter(_RUN_PAGE_NAME.fullmatch, os.listdir(self.runs_folder)))
        for name in names:
            ReportFile(os.path.join(self.runs_folder, name), RUN_PAGE).remove_stale()
        if names:
            with suppress(OSError):  # it is not empty
                os.rmdir(self.runs_folder)

    def require_folder(self) -> None:
        """So that a mistyped name is found before the work, and not after it."""
        if not os.path.isdir(folder := os.path.dirname(self.path) or os.curdir):
            raise Error(f"{self.path}: cannot write: there is no folder {folder}")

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
    if isinstance(group := ctx.command, click.Group):
        for at, word in enumerate(args):
            if subcommand := group.get_command(ctx, word):
                return remove_stale_reports(click.Context(subcommand), args[at + 1 :])
    ctx.ignore_unknown_options = ctx.resilient_parsing = True
    values, _, _ = ctx.command.make_parser(ctx).parse_args(args)
    for parameter in ctx.command.params:
        path = values.get(parameter.name or "")
        if isinstance(parameter.type, ReportPath) and isinstance(path, str) and not os.path.isdir(path):
            with suppress(OSError):  # the refusal is what the user needs to see
                parameter.type.convert(path, parameter, ctx).remove_stale()
    return None


def remove_unreached_reports(ctx: click.Context) -> None:
    """For a command that fails, perhaps before it comes to `prepare_reports`."""
    for value in ctx.params.values():
        if isinstance(value, ReportFile):
            with suppress(OSError):
                value.remove_stale()
