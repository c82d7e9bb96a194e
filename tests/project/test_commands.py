"""What every command has in common, and `mltlkit init`."""

import re
import subprocess

import pytest

from mltlkit.cli.main import SUBCOMMANDS
from mltlkit.common.version import VERSION
from support.places import run

COMMANDS = ["mltlkit", "c2po", "r2u2", "r2u2test", "hyper_test", *(f"mltlkit {name}" for name in SUBCOMMANDS)]


@pytest.mark.parametrize("command", COMMANDS)
def test_help_has_an_example_and_there_is_a_version(command):
    assert re.search(r"Example:\n +\S", run(*command.split(), "--help").stdout)
    assert run(*command.split(), "--version").stdout == f"mltlkit {VERSION}\n"


def test_init_writes_a_project_that_works_and_never_overwrites(tmp_path):
    project = tmp_path / "my pump"
    assert run("mltlkit", "init", project).returncode == 0
    assert run("mltlkit", "check", "mltl/pump.c2po", "trace/pump.csv", cwd=project).returncode == 0
    assert "1 of 1 passed" in run("r2u2test", "all", cwd=project).stdout

    (project / "mltl/pump.c2po").unlink()
    again = run("mltlkit", "init", project)
    assert (again.returncode, "the file exists" in again.stderr) == (2, True)
    assert not (project / "mltl/pump.c2po").exists()


def test_help_on_a_full_disk_is_an_error():
    with open("/dev/full", "w") as full:
        result = run("mltlkit", "--help", capture_output=False, stdout=full, stderr=subprocess.PIPE)
    assert (result.returncode, result.stderr) == (2, "mltlkit: No space left on device\n")


def test_a_console_that_lacks_a_character_gets_an_escape(tmp_path):
    (tmp_path / "a.c2po").write_text("INPUT x: int; FTSPEC x ≥ 1;", encoding="utf-8")
    (tmp_path / "a.csv").write_text("x\n0\n")
    result = run("mltlkit", "explain", "a.c2po", "a.csv", cwd=tmp_path, env={"PYTHONIOENCODING": "latin-1"})
    assert "x \\u2265 1" in result.stdout
