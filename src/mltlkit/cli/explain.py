"""`mltlkit explain`: why a requirement has its verdict at a step."""

import click

from mltlkit.api.loading import compile_program, is_source
from mltlkit.cli.shared import (
    EXIT_FINDING,
    define_command,
    finish_option,
    reading_options,
    spec_options,
    tell_warnings,
)
from mltlkit.common.errors import Error
from mltlkit.common.spec_options import SpecOptions
from mltlkit.readers.source import ReadOptions


@define_command(
    "explain",
    "mltlkit explain spec.c2po flight.csv",
    "mltlkit explain spec.c2po flight.csv --requirement ceiling --step 62",
    "mltlkit explain spec.c2po flight.ulg --at 12.5s",
)
@click.argument("spec")
@click.argument("trace")
@click.option("-r", "--requirement", "label", metavar="LABEL", help="The requirement, by label or id.")
@click.option("--step", type=click.IntRange(min=0), metavar="N", help="The step, counted from 0.")
@click.option(
    "--at", "time", metavar="TIME", help="The first step at or after a time, such as 12.5s or 10:14:03."
)
@finish_option
@reading_options
@spec_options
def command(
    spec: str,
    trace: str,
    label: str | None,
    step: int | None,
    time: str | None,
    finish: bool,
    reading: ReadOptions,
    options: SpecOptions,
) -> None:
    """Show why a requirement is true, false or undecided at a step.

    Explains the first violation, unless told otherwise. TRACE is whatever `check` takes.
    Exits with 1 if the step that it explains is a violation.
    """
    from mltlkit.analysis.explain.question import earliest_question, find_requirement, question_at
    from mltlkit.analysis.explain.tree import Explainer
    from mltlkit.analysis.solving.naming import obligations
    from mltlkit.common.formula import walk
    from mltlkit.compiler.frontend.reader import read_specification
    from mltlkit.monitor_c.tallies import run_tallies
    from mltlkit.readers.opening import open_source, trace_name
    from mltlkit.report.concerns import nan_warning
    from mltlkit.report.explain import explanation_text
    from mltlkit.report.wording import counted

    if step is not None and time is not None:
        raise click.UsageError("give --step or --at, not both")
    if not is_source(spec):
        raise Error(f"{spec}: error: explain needs the specification's text, a .c2po or .mltl file")
    specification = read_specification(spec, options)
    judged = obligations(specification)
    candidates = judged if label is None else [find_requirement(specification, label, spec)]
    program = compile_program(specification, spec)
    # It stays open until the command ends, as the times of the steps are asked for last.
    source = click.get_current_context().with_resource(open_source(trace, specification, reading))
    table = source.table()
    tell_warnings(source.warnings)
    if not table.rows:
        raise Error(f"{trace_name(trace)}: error: the trace has no rows, so there is nothing to explain")
    if time is not None:
        try:
            step = source.step_at(time)
        except ValueError as error:
            raise Error(f"{trace_name(trace)}: error: the time {time!r} {error}") from None
    if step is not None and step >= table.steps:
        raise Error(f"{trace_name(trace)}: error: there is no step {step}; the last is {table.steps - 1}")
    outcome = run_tallies(program, table, finish=finish, name=trace_name(trace), tails=True, nans=True)
    tell_warnings([outcome.warning])
    if step is None:
        question = earliest_question(candidates, outcome)
    else:
        question = question_at(program, candidates, table, step, finish)
    if question is None:
        # An explanation shows a NaN that it rests on; a bare "holds" would hide it.
        read = {node.signal for node in walk(each.formula for each in candidates)}
        tell_warnings(nan_warning(trace_name(trace), each) for each in outcome.nans if each.signal in read)
        subject = "Every requirement" if label is None else label
        click.echo(f"{subject} holds on the trace's {counted(table.steps, 'step')}. --step N shows why.")
        return
    requirement, step = question
    claim = Explainer(
        specification, requirement.formula, table, [step], finish=finish, certain=requirement in judged
    ).explain(step)
    click.echo(explanation_text(specification, requirement, claim, source.times_at))
    if claim.fact.value is False and requirement in judged:
        click.get_current_context().exit(EXIT_FINDING)
