"""The harness judges the static back end. With more effort it takes every suite, on every machine."""

import json
import os

import pytest

from mltlkit.harness.targets.boards import BOARDS
from support.places import ROOT, SCRIPTS, outside, run, tool
from support.random_specs import EFFORT

WHOLE = EFFORT > 1
SLICES = {
    "c": ["long_trace"],
    "cortex-m4": ["cav", "-k", "float*comparisons"],
    "rv32": ["cav", "-k", "int64"],
}


@pytest.fixture(params=["c", *BOARDS])
def monitor(request):
    for name in (
        (BOARDS[request.param].compiler, BOARDS[request.param].emulator) if request.param != "c" else ()
    ):
        tool(name.split()[0])
    return request.param


def suites(folder, *arguments, root=ROOT, status=0, **keywords):
    options = ("--backend", "static", "--root", root, "--resultsdir", folder, "--timeout", 300)
    result = run("r2u2test", *options, *arguments, timeout=3000, **keywords)
    assert result.returncode == status, result.stdout + result.stderr
    return result


def hyper(folder, *arguments, **keywords):
    result = run(
        "mltlkit", "hyper", "--backend=static", "--json", *arguments, cwd=folder, timeout=3000, **keywords
    )
    assert result.returncode == 0, result.stdout + result.stderr
    return json.loads(result.stdout)


def test_our_suites_pass(monitor, tmp_path):
    suites(tmp_path, "--monitor", monitor, *(["all"] if WHOLE else SLICES[monitor]))


def test_the_conformance_cases_pass(monitor, tmp_path):
    chosen = () if WHOLE else ("-k", "*/*10*")
    suites(tmp_path, "--monitor", monitor, *chosen, "all", root=outside("conformance/r2u2"))


def test_all_of_depth_one(monitor, tmp_path):
    small = monitor != "c" and not WHOLE
    summary = hyper(tmp_path, "--monitor", monitor, "--depth=1", *["--max-bound=1", "--steps=4"] * small)
    assert summary["complete"]
    assert summary["cases"] == summary["formulas"] * 4 ** (4 if small else 5) > 0


def test_a_random_search_with_sanitizers_and_comparisons_on_bit_patterns(tmp_path):
    flags = "-O0 -fsanitize=address,undefined -fno-sanitize-recover=all -DMLTL_COMPARE_BITS=1"
    summary = hyper(tmp_path, f"--examples={20 * EFFORT}", "--seed=1", env=os.environ | {"CFLAGS": flags})
    assert summary["formulas"] >= 20


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--monitor", "rust"], "--backend static runs on --monitor c|cortex-m4|rv32, and not on rust"),
        (["--r2u2", "r2u2"], "takes no --c2po or --r2u2"),
        ([], "needs a C compiler, and cc is not on PATH"),
        (["--monitor", "rv32"], f"sudo apt-get install {BOARDS['rv32'].packages}"),
    ],
)
def test_a_choice_that_cannot_run_says_why(tmp_path, arguments, message):
    assert message in suites(tmp_path, *arguments, "regression", status=2, env={"PATH": str(SCRIPTS)}).stderr


def test_code_that_does_not_build_is_no_refusal(tmp_path):
    """Or a test that expects an error could pass on the C compiler's."""
    flags = {"CFLAGS": "-Drow_values=1"}
    result = suites(tmp_path, "regression", "-k", "and_before_or", status=1, env=os.environ | flags)
    assert "crash: the C compiler exited with status 1" in result.stdout
