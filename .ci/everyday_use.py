"""Runs what must work on every platform, from an installed mltlkit, in a folder of its own.

The wheels are tested with this. It starts each command as `python -c`, so it needs no shell.
"""

import json
import os
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import mltlkit

SPEC = "INPUT level: float; pump: bool;\r\nFTSPEC drains: level ≥ 2.0 → F[0,1] pump;\r\n"
# Ctrl-Z ends a file that Windows reads as text.
TRACE = "time,level,pump,note\r\n0.0,2.5,0,\x1a\r\n0.1,2.5,0,é\r\n0.2,3.0,1,\r\n0.3,1.0,0,\r\n"


def run(line: str, status: int = 0, piped: str = "") -> str:
    program, *arguments = line.split()
    module = "main" if program == "mltlkit" else program
    script = f"from mltlkit.cli.{module} import command; command(prog_name={program!r})"
    done = subprocess.run(
        [sys.executable, "-c", script, *arguments], input=piped.encode(), capture_output=True
    )
    output = (done.stdout + done.stderr).decode(errors="replace").replace("\r\n", "\n")
    assert done.returncode == status and "Traceback" not in output, f"{line}: {done.returncode}\n{output}"
    return output


def try_commands() -> None:
    run("c2po --spec tank.c2po --output tank.bin")
    assert run("r2u2 tank.bin flüg.csv") == run("mltlkit oracle tank.c2po flüg.csv") == "0:0,F\n0:3,T\n"
    assert run("r2u2 tank.bin", piped=TRACE) == "0:0,F\n0:3,T\n"
    (entry,) = json.loads(run("mltlkit check tank.c2po flüg.csv --json", 1))["requirements"]
    assert (entry["true"], entry["false"]) == (3, 1)
    for _ in range(2):
        run("mltlkit check tank.c2po - --time-column time --html page.html --junit junit.xml", 1, TRACE)
    run("mltlkit check tank.c2po flüg.csv flüg.csv --jobs 2", 1)
    assert "level = 2.5" in run("mltlkit explain tank.c2po flüg.csv", 1)
    run("mltlkit lint tank.c2po")
    run("mltlkit info tank.c2po")
    run("mltlkit export tank.c2po --out firmware")
    assert Path("firmware/tank_monitor.h").exists()
    run("mltlkit init starter")
    run("mltlkit gen tank.c2po --out generated --strategy basic")
    if hasattr(os, "fork"):
        run("r2u2test --root generated all")
    else:
        for line in "r2u2test --root generated all", "mltlkit hyper":
            (message,) = run(line, 2).splitlines()
            assert "fork" in message


def try_the_api() -> None:
    spec = mltlkit.load("tank.c2po")
    assert spec.run("flüg.csv")["drains"].tolist() == [False, True, True, True]
    assert spec.run({"level": [2.5, 2.5], "pump": [0, 0]})["drains"].tolist() == [False]
    assert spec.monitor().step({"level": 1.0, "pump": False}) == [mltlkit.Run(0, 0, True)]


if __name__ == "__main__":
    start = os.getcwd()
    with TemporaryDirectory() as folder:
        os.chdir(folder)
        try:
            Path("tank.c2po").write_bytes(SPEC.encode())
            Path("flüg.csv").write_bytes(TRACE.encode())
            try_commands()
            try_the_api()
        finally:
            os.chdir(start)  # Windows cannot remove the current folder
    print("every command works")
