"""Where tests find the project, outside data and optional tools."""

import os
import shutil
import subprocess
import sysconfig
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
SCRIPTS = Path(sysconfig.get_path("scripts"))


def outside(relative):
    """A path in the outside data folder, which is not part of the project; skips the test without it."""
    path = Path(os.environ.get("MLTLKIT_SHARED", ROOT.parent / "shared")) / relative
    if not path.exists():
        pytest.skip(f"outside data {relative} is absent; MLTLKIT_SHARED names its folder")
    return path


def r2u2_checkout():
    """An R2U2 4.2 checkout whose C monitor is built; skips the test without one."""
    if "R2U2_CHECKOUT" not in os.environ:
        pytest.skip("R2U2_CHECKOUT does not name a built R2U2 4.2 checkout")
    return Path(os.environ["R2U2_CHECKOUT"])


def tool(name):
    """A program on PATH. Without it the test skips, except in CI, which installs them all."""
    path = shutil.which(name)
    if path is None:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"{name} is not installed")
    return path


def run(command, *arguments, **keywords):
    """Runs one of the installed commands and captures its text."""
    keywords = {"capture_output": True, "text": True, "timeout": 300, **keywords}
    return subprocess.run([SCRIPTS / command, *map(str, arguments)], **keywords)
