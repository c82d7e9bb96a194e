"""`mltlkit check`: which requirements a trace violates, and when."""

import os
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager

import click

from mltlkit.analysis.check.many import Afterwards, check_traces
from mltlkit.analysis.check.plan import Plan, plan_program, plan_specification
from mltlkit.analysis.check.results import Refusal, Result, Settings
from mltlkit.api.loading import is_source, load_program
from mltlkit.cli.report_files import JUNIT, PAGE, ReportFile, ReportPath, prepare_reports
from mltlkit.cli.shared import (
    EXIT_BAD_INPUT,
    EXIT_FINDING,
    define_command,
    finish_option,
    missing_option,
    spec_options,
)
from mltlkit.common.spec_options import SpecOptions
from mltlkit.monitor_c.reader import STANDARD_INPUT, Progress
from mltlkit.readers.source import ReadOptions
from mltlkit.report.check import result_json, result_text, totals_text, warnings

DEFAULT_INTERVALS = 5
MAX_INTERVALS = 1_000_000
# Less than this is read before a bar could show, so it is not worth loading one.
_BYTES_WORTH_A_BAR = 32 << 20


@define_command(
    "check",
    "mltlkit check spec.c2po flight.csv",
    "mltlkit check spec.c2po flight.csv --time-column time --html report.html",
    "mltlkit check spec.c2po flights/*.csv --finish --junit results.xml",
)
@click.argument("spec")
@click.argument("traces", metavar="TRACE...", nargs=-1, required=True)
@finish_option
@missing_option
@click.option("--time-column", metavar="NAME", help="Show this column's text beside each step.")
@click.option(
    "--intervals",
    type=click.IntRange(0, MAX_INTERVALS),
    metavar="N",
    help=f"List each requirement's first N violation intervals.  [default: {DEFAULT_INTERVALS}]",
)
@click.option("--json", "as_json", is_flag=True, help="Print one line of JSON for each trace.")
@click.option("--junit", type=ReportPath(JUNIT), metavar="FILE", help="Also write JUnit XML.")
@click.option(
    "--html",
    type=ReportPath(PAGE),
    metavar="FILE",
    help="Also write a page of timelines, plots and explanations.",
)
@click.option(
    "-j",
    "--jobs",
    type=click.IntRange(min=1),
    default=os.cpu_count() or 1,
    metavar="N",
    help="Traces to check at once.  [default: one for each CPU]",
)
@spec_options
def command(
    spec: str,
    traces: Sequence[str],
    finish: bool,
    missing: str,
    time_column: str | None,
    intervals: int | None,
    as_json: bool,
    junit: ReportFile | None,
    html: ReportFile | None,
    jobs: int,
    options: SpecOptions,
) -> None:
    """Check traces against a specification.

    SPEC is a .c2po, .mltl or bytecode file. Each TRACE is a CSV file, or - for standard input.
    Exits with 1 if a requirement is violated, and with 2 if an input cannot be read.
    """
    prepare_reports({"--junit": junit, "--html": html}, [spec, *traces, options.map])
    _refuse_conflicts(traces, html)
    plan = _plan(spec, options)
    settings = Settings(
        finish, ReadOptions(missing, time_column), DEFAULT_INTERVALS if intervals is None else intervals
    )
    many = len(traces) > 1
    results = []
    write_page = None if html is None else _page_writer(plan, settings, html, options)
    with _progress_bar(traces) as (progress, clear):
        for result in check_traces(plan, traces, settings, jobs, progress, write_page):
            clear()
            results.append(result)
            if as_json and (many or isinstance(result, Result)):
                click.echo(result_json(result, named=many, intervals=intervals is not None))
            elif isinstance(result, Result):
                click.echo(result_text(result) + "\n" * many)
            for message in warnings(result) if isinstance(result, Result) else [result.message]:
                click.echo(message, err=True)
    if many and not as_json:
        click.echo(totals_text(results))
    if junit is not None:
        from mltlkit.report.check_junit import results_junit

        junit.write(results_junit(spec, results))
    click.get_current_context().exit(max(map(_exit_status, results)))


def _exit_status(result: Result | Refusal) -> int:
    return EXIT_BAD_INPUT if isinstance(result, Refusal) else EXIT_FINDING if result.violated else 0


def _refuse_conflicts(traces: Sequence[str], html: ReportFile | None) -> None:
    if traces.count(STANDARD_INPUT) > 1:
        raise click.UsageError("standard input can be read only once")
    if html is not None and len(traces) > 1:
        raise click.UsageError("--html shows one trace; run check once for each")


def _plan(spec: str, options: SpecOptions) -> Plan:
    if not is_source(spec):
        program = load_program(spec, options)
        return plan_program(program)
    from mltlkit.compiler.frontend.reader import read_specification

    specification = read_specification(spec, options)
    return plan_specification(specification, spec)


def _page_writer(plan: Plan, settings: Settings, page: ReportFile, options: SpecOptions) -> Afterwards:
    from mltlkit.report.html.page import page_html

    return lambda trace, result: page.write(page_html(plan, trace, settings, result, options.flags()))


@contextmanager
def _progress_bar(traces: Sequence[str]) -> Iterator[tuple[Progress | None, Callable[[], None]]]:
    """What to tell of bytes read, and what to call before printing."""
    total = sum(map(os.path.getsize, traces)) if all(map(os.path.isfile, traces)) else None
    if not sys.stderr.isatty() or (total is not None and total < _BYTES_WORTH_A_BAR):
        yield None, lambda: None
        return
    from tqdm import tqdm

    with tqdm(total=total, unit="B", unit_scale=True, leave=False, delay=0.5) as bar:
        yield bar.update, bar.clear
