"""`mltlkit hyper`, also installed as `hyper_test`."""

import json
import math
import os
import re
import signal
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from mltlkit.cli.shared import EXIT_FINDING, define_command
from mltlkit.cli.tools import tool_options
from mltlkit.common.errors import Error
from mltlkit.harness.targets.choice import ToolChoice
from mltlkit.report.wording import counted

if TYPE_CHECKING:
    from mltlkit.harness.hyper.runner import Runner


def _read_shard(ctx: click.Context, parameter: click.Parameter, text: str) -> tuple[int, int]:
    match = re.fullmatch(r"(\d{1,9})/(\d{1,9})", text.strip())
    if not match or not 1 <= int(match[1]) <= int(match[2]):
        raise click.BadParameter(f"{text!r} is not I/N with I from 1 to N, such as 1/4")
    return int(match[1]), int(match[2])


@define_command(
    "hyper",
    "mltlkit hyper",
    "mltlkit hyper --depth 2 --max-bound 1 --steps 6 --checkpoint depth2.json",
    "mltlkit hyper --formula 'G[0,2] (p -> q S[0,1] p)'",
    "mltlkit hyper --lead-in 61 --steps 6",
    "mltlkit hyper --random --seed 7",
)
@click.option("--depth", type=click.IntRange(0, 20), metavar="N", help="Most nested operators.  [default: 1]")
@click.option("--atoms", type=click.IntRange(1, 24), metavar="N", help="Boolean inputs.  [default: 2]")
@click.option(
    "--max-bound",
    type=click.IntRange(0, 64),
    metavar="N",
    help="Largest bound of an interval.  [default: 3; 2 with outside tools]",
)
@click.option(
    "--steps",
    type=click.IntRange(min=1),
    metavar="N",
    help="Rows of every trace.  [default for 2 atoms: 8; 5 for a compiled monitor; 3 with outside tools]",
)
@click.option(
    "--lead-in",
    type=click.IntRange(0, 1024),
    metavar="N",
    help="Seeded rows that come before every trace's --steps.  [default: 0]",
)
@click.option("--ops", metavar="LIST", help="Only these operators, such as '!,&&,G,U'.  [default: all]")
@click.option("--formula", metavar="TEXT", help="Check the variations of this formula instead of a depth.")
@click.option("--random", is_flag=True, help="Search deep formulas, arithmetic and long traces at random.")
@click.option(
    "--examples",
    type=click.IntRange(1, 10**15),
    metavar="N",
    help="Size of the random search; implies --random.  [default: 2000; 100 with other tools]",
)
@click.option(
    "--seed",
    type=int,
    default=0,
    show_default=True,
    metavar="N",
    help="Of the random search and the lead-in.",
)
@tool_options
@click.option("--jobs", "-j", type=click.IntRange(1, 1024), metavar="N", help="[default: one for each core]")
@click.option("--scheduler", metavar="ADDRESS", help="Run on the Dask cluster with this scheduler.")
@click.option("--shard", default="1/1", callback=_read_shard, metavar="I/N", help="Run part I of N, from 1.")
@click.option(
    "--time-budget",
    type=click.FloatRange(min=0, min_open=True),
    metavar="SECONDS",
    help="Start no more work after this long.",
)
@click.option(
    "--max-failures",
    type=click.IntRange(min=1),
    default=20,
    show_default=True,
    metavar="N",
    help="Start no more work after this many.",
)
@click.option(
    "--checkpoint",
    type=click.Path(dir_okay=False, path_type=Path),
    metavar="FILE",
    help="Record progress here, and resume from it if it exists.",
)
@click.option(
    "--resultsdir",
    type=click.Path(file_okay=False, path_type=Path),
    default="results",
    show_default=True,
    metavar="DIR",
    help="Counterexamples go to DIR/hyper.",
)
@click.option("--json", "as_json", is_flag=True, help="Print the summary as JSON.")
def command(
    tools: ToolChoice,
    random: bool,
    examples: int | None,
    seed: int,
    jobs: int | None,
    scheduler: str | None,
    shard: tuple[int, int],
    time_budget: float | None,
    max_failures: int,
    checkpoint: Path | None,
    resultsdir: Path,
    as_json: bool,
    **space: Any,
) -> None:
    """Check a compiler and monitor against the z3 semantics.

    With no options: every formula of one operator on every trace, then a short random search.
    """
    from tqdm import tqdm

    from mltlkit.common.cluster import cluster_pool
    from mltlkit.harness.hyper.plan import SpaceOptions, make_plan
    from mltlkit.harness.hyper.pools import local_pool
    from mltlkit.harness.hyper.progress import Progress
    from mltlkit.harness.hyper.runner import Runner

    if scheduler is not None and jobs is not None:
        raise click.UsageError("--jobs is for this machine; with --scheduler, the cluster's threads count")
    plan = make_plan(tools, SpaceOptions(**space), random=random, examples=examples, seed=seed, shard=shard)
    root = resultsdir / "hyper"
    runner = Runner(plan, root, checkpoint)
    before = runner.totals
    if before.inherited:
        click.echo(
            f"{checkpoint}: warning: {before.inherited:,} of {plan.task_count:,} tasks were checked by "
            "another build of mltlkit; name a new file to check them with this one",
            err=True,
        )

    def show(totals: Progress) -> None:
        rate = (totals.cases - before.cases) / (totals.seconds - before.seconds)
        bar.set_postfix_str(f"{rate:,.0f} cases/s, {totals.failures} failed", refresh=False)
        bar.update(totals.finished_tasks - bar.n)

    signal.signal(signal.SIGTERM, signal.default_int_handler)
    pool = local_pool(jobs or os.cpu_count() or 1) if scheduler is None else cluster_pool(scheduler)
    with pool as workers:
        bar = tqdm(
            total=plan.task_count,
            initial=before.finished_tasks,
            disable=None,
            leave=False,
            bar_format="{l_bar}{bar}| {elapsed}, {remaining} left{postfix}",
        )
        try:
            runner.run(
                workers,
                max_failures=max_failures,
                time_budget=time_budget or math.inf,
                on_counterexample=lambda found: bar.write(
                    found.describe(root, plan.tools), sys.stderr if as_json else sys.stdout
                ),
                on_progress=show,
            )
        finally:
            bar.close()
            click.echo(_json_summary(runner) if as_json else _summary(runner, root))
    if runner.totals.failures:
        sys.exit(EXIT_FINDING)
    if not runner.totals.cases:
        raise Error("the run checked no case, so it shows nothing")


def _json_summary(runner: "Runner") -> str:
    totals = runner.totals
    counts = {name: getattr(totals, name) for name in ("formulas", "cases", "failures")}
    if runner.plan.tools.skip_unsupported:
        counts["skipped"] = totals.skipped
    return json.dumps({**counts, "seconds": round(totals.seconds, 3), "complete": runner.complete})


def _summary(runner: "Runner", root: Path) -> str:
    totals, plan = runner.totals, runner.plan
    shard = "shard {}/{} ".format(*plan.shard) if plan.shard[1] > 1 else ""
    cut_short = f"CUT SHORT after {totals.finished_tasks:,} of {counted(plan.task_count, 'task')}"
    text = (
        f"{shard}{'complete' if runner.complete else cut_short}: {counted(totals.formulas, 'formula')}, "
        f"{counted(totals.cases, 'case')}, {totals.failures:,} failed, in {totals.seconds:.1f} s"
    )
    if totals.skipped:
        reason = "left out for mixing past and future" if plan.foreign else "skipped as unsupported"
        text += f"\n{reason}: {counted(totals.skipped, 'formula')}"
    return f"{text}\ncounterexamples are in {root}" if totals.failures else text
