"""R2U2's Rust program, `r2u2_cli`, which is both a monitor and a front to R2U2's compiler."""

import json
import os
import subprocess
from pathlib import Path

from mltlkit.common.errors import Error
from mltlkit.compiler.options import OWN_FORMAT
from mltlkit.harness.targets.faults import Fault, Kind
from mltlkit.harness.targets.processes import find_program, run_program
from mltlkit.harness.targets.tools import Compiler, Job

_OVERFLOW = b"Overflow occurred!!!!"
# Suites for R2U2's C tools leave `booleanizer` out where it is not needed; having one does no harm.
_COMPILE_FLAGS = {
    "booleanizer": [],
    "extops": [],
    "no-aux": ["--disable-aux"],
    "no-cse": ["--disable-cse"],
    "no-rewrite": ["--disable-rewrite"],
}


def names_rust_program(path: str) -> bool:
    return Path(path).stem == "r2u2_cli" or path.endswith(".toml")


def rust_program(path: str, option: str) -> str:
    """`path` is the program, or the manifest to build it from."""
    if not path.endswith(".toml"):
        return find_program(path, option)
    if not os.path.isfile(path):
        raise Error(f"{option} {path}: no such file")
    manifest = Path(path).absolute()
    command = ["cargo", "build", "--release", "--message-format=json-render-diagnostics", "--manifest-path"]
    try:
        # The monitor's sizes are in .cargo/config.toml, which cargo looks for from its working folder.
        build = subprocess.run([*command, manifest], stdout=subprocess.PIPE, check=True, cwd=manifest.parent)
    except FileNotFoundError:
        raise Error(f"{option} {path}: building it takes cargo, which is not on PATH") from None
    except subprocess.CalledProcessError:
        raise Error(f"{option} {path}: cargo could not build it") from None
    messages = [json.loads(line) for line in build.stdout.splitlines() if line.startswith(b"{")]
    programs: list[str] = [message["executable"] for message in messages if message.get("executable")]
    if len(programs) != 1:
        raise Error(f"{option} {path}: it builds {len(programs)} programs; name r2u2_cli itself")
    return programs[0]


def refuse_overflow(log: Path) -> None:
    with log.open("rb") as lines:
        if any(line.startswith(_OVERFLOW) for line in lines):
            raise Fault(
                Kind.CRASH,
                "R2U2's Rust monitor reported an overflow in place of a row's verdicts: its ints saturate"
                " instead of wrapping, and a division by zero counts as an overflow",
            )


class RustCompiler(Compiler):
    ours = False

    def __init__(self, path: str) -> None:
        self._path = path

    def prepare(self) -> None:
        self._program = rust_program(self._path, "--c2po")

    def compile(self, job: Job) -> None:
        flags = []
        for flag in job.settings._replace(format=OWN_FORMAT).compiler_flags():
            if flag.removeprefix("--") not in _COMPILE_FLAGS:
                raise Fault(Kind.UNSUPPORTED, f"r2u2_cli compile has no {flag}")
            flags += _COMPILE_FLAGS[flag.removeprefix("--")]
        columns = job.settings.map or job.trace
        if columns is None:
            raise Fault(Kind.UNSUPPORTED, "r2u2_cli compile needs a trace or a map")
        # It takes the folder, and names the file spec.bin, as the job does.
        paths = [path.absolute() for path in (job.bytecode.parent, job.spec, columns)]
        run_program(
            "compiler", [self._program, "compile", *flags, "--output", *paths], job.listing, job.timeout
        )
