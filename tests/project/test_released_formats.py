"""Files stored by earlier releases. Never regenerate them: add a folder for each new version."""

from pathlib import Path

import mltlkit
from mltlkit.common.bytecode import FORMAT_VERSION
from support.places import run

RELEASED = Path(__file__).parent / "released"


def test_bytecode_of_every_version_still_runs():
    for version in range(1, FORMAT_VERSION + 1):
        folder = RELEASED / f"bytecode-{version}"
        assert (folder / "spec.bin").read_bytes()[4] == version
        printed = run("r2u2", folder / "spec.bin", folder / "trace.csv").stdout.split()
        assert sorted(printed) == sorted((folder / "oracle.log").read_text().split())
        assert mltlkit.load(folder / "spec.bin").labels[-1] == "__deal_verified__"
