"""A batch of Hypothesis examples. Runs inside a worker."""

import contextlib
from tempfile import TemporaryDirectory
from typing import NamedTuple

from hypothesis import HealthCheck, Phase, Verbosity, given, seed, settings
from hypothesis.configuration import set_hypothesis_home_dir
from hypothesis.errors import Flaky

from mltlkit.harness.hyper.case_strategies import examples
from mltlkit.harness.hyper.cases import Case, Suspect
from mltlkit.harness.hyper.plan import Batch
from mltlkit.harness.hyper.subjects import subject_for
from mltlkit.harness.targets.choice import ToolChoice
from mltlkit.harness.targets.faults import Kind
from mltlkit.harness.targets.workers import Note


class Tried(NamedTuple):
    """Counts up to the first failure; shrinking adds nothing to them."""

    formulas: int = 0
    cases: int = 0
    suspect: Suspect | None = None
    skipped: int = 0  # formulas that the target refused by name


class _Failed(Exception):
    pass


class _ShrunkEnough(BaseException):
    """Gets past Hypothesis, which would go on for minutes where the minimiser needs seconds."""


def search_randomly(note: Note, tools: ToolChoice, foreign: bool, batch: Batch) -> Tried:
    """Each note is the counts so far, and the case that comes next."""
    subject = subject_for(tools)
    tried, shrinks_left = Tried(), batch.examples // 2

    @seed(batch.seed)
    @settings(
        settings.get_profile("default"),  # under CI, Hypothesis would otherwise pick other defaults
        max_examples=batch.examples,
        database=None,
        deadline=None,
        phases=(Phase.generate, Phase.shrink),
        report_multiple_bugs=False,
        suppress_health_check=list(HealthCheck),
        verbosity=Verbosity.quiet,
    )
    @given(examples(foreign))
    def check(cases: list[Case]) -> None:
        nonlocal tried, shrinks_left
        formulas, before = len(cases[0].formulas), tried
        if tried.suspect is None:
            tried = tried._replace(formulas=tried.formulas + formulas)
        elif (shrinks_left := shrinks_left - 1) < 0:
            raise _ShrunkEnough
        for case in map(subject.suited, cases):
            if tried.suspect is None:
                tried = tried._replace(cases=tried.cases + formulas)
            note((tried, case))
            fault = subject.judge(case)
            if fault and fault.kind is Kind.UNSUPPORTED and tools.skip_unsupported:
                if tried.suspect is None:
                    tried = before._replace(skipped=before.skipped + formulas)
                return
            if fault:
                tried = tried._replace(suspect=Suspect(str(fault), (case,)))
                raise _Failed

    # Hypothesis keeps caches, which do not belong in the user's folder.
    with TemporaryDirectory(prefix="mltlkit-hyper-") as home, contextlib.suppress(_Failed, _ShrunkEnough):
        set_hypothesis_home_dir(home)
        try:
            check()
        except Flaky:
            # A failure that comes and goes is a failure.
            if tried.suspect is None:
                raise
    return tried
