"""Other systems and processors than the one that runs the tests."""

import os
import re
import subprocess
import sys

import pytest

from support.places import ROOT, run, tool

C_FOLDER = ROOT / "monitor_c"
LONGER = int(os.environ.get("MLTLKIT_TEST_EFFORT", "1")) > 1
SYSTEM_HEADERS = (
    "assert errno float inttypes intrin io limits math stdarg stdbool stddef stdint stdio stdlib string"
)

# What Python's manual marks as available on Unix only, of the kinds that a program like this might reach for.
AS_ON_WINDOWS = """
import os, signal, sys
for name in "fork killpg setsid getpgid readv pread pwrite sched_getaffinity wait4 mkfifo O_NONBLOCK".split():
    delattr(os, name)
for name in "SIGPIPE SIGHUP SIGKILL SIGALRM SIGPROF SIGXFSZ alarm setitimer pthread_sigmask".split():
    delattr(signal, name)
sys.modules.update(dict.fromkeys(["fcntl", "resource", "termios"]))
"""


def build(compiler, folder, flags):
    command = [
        tool("make"),
        "-s",
        "-C",
        C_FOLDER,
        f"BUILD={folder}",
        f"CC={tool(compiler)}",
        f"CFLAGS={flags}",
    ]
    subprocess.run(command, check=True)


def test_everyday_commands_make_no_call_that_windows_lacks(tmp_path):
    (tmp_path / "sitecustomize.py").write_text(AS_ON_WINDOWS)
    environment = os.environ | {"PYTHONPATH": str(tmp_path)}
    done = subprocess.run(
        [sys.executable, ROOT / ".ci/everyday_use.py"], env=environment, capture_output=True, text=True
    )
    assert done.stdout == "every command works\n", done.stderr


def test_the_standalone_monitor_builds_for_windows(tmp_path):
    build("x86_64-w64-mingw32-gcc", tmp_path, "-O0")
    assert (tmp_path / "r2u2.exe").read_bytes().startswith(b"MZ")


def test_msvc_is_shown_nothing_of_gcc(tmp_path):
    """No MSVC runs here, so this looks at what its preprocessor would leave, with empty system headers."""
    sources = [path for path in C_FOLDER.glob("[ch]o*/**/*.c") if path.name != "main.c"]
    for name in SYSTEM_HEADERS.split():
        (tmp_path / f"{name}.h").touch()
    flags = ["--target=x86_64-pc-windows-msvc", "-E", "-nostdinc", "-U__SIZEOF_INT128__", "-U__SSE2__"]
    folders = [f"-I{folder}" for folder in (tmp_path, C_FOLDER / "include", C_FOLDER / "host")]
    text = subprocess.check_output([tool("clang"), *flags, *folders, *sources], text=True)
    assert "mltl_reader_new" in text
    assert re.findall(r"(?:__attribute__|__builtin_|__int128|__extension__|\bssize_t).*", text) == []


def test_x87_arithmetic_is_refused_unless_accepted():
    command = [tool("clang"), "--target=i386-none-elf", "-march=i686", "-ffreestanding", "-fsyntax-only"]
    command += [f"-I{C_FOLDER}/include", C_FOLDER / "core/signals.c"]
    refused = subprocess.run(command, capture_output=True, text=True)
    assert (refused.returncode, "x87 arithmetic can change a verdict" in refused.stderr) == (1, True)
    subprocess.run([*command, "-DMLTL_ALLOW_X87"], check=True)
    subprocess.run([*command, "-msse2", "-mfpmath=sse"], check=True)


@pytest.mark.parametrize("compiler", ["gcc", "clang"])
@pytest.mark.parametrize("flag", ["-ffast-math", "-Ofast", "-ffinite-math-only"])
def test_fast_maths_is_refused_with_a_remedy_that_works(compiler, flag):
    command = [tool(compiler), flag, "-fsyntax-only", f"-I{C_FOLDER}/include", C_FOLDER / "core/signals.c"]
    refused = subprocess.run(command, capture_output=True, text=True)
    assert (refused.returncode, "add -fno-fast-math" in refused.stderr) == (1, True)
    subprocess.run([*command, "-fno-fast-math"], check=True)


def emulates_sine(compiler, emulator, folder):
    """qemu 7.2 stops at an instruction in 32-bit PowerPC glibc that the real processors accept."""
    program = "#include <math.h>\nint main(int count, char **words) { return sin(count / 3.0) > 1; }"
    command = [tool(compiler), "-static", "-xc", "-", "-lm", "-o", folder / "sine"]
    subprocess.run(command, input=program, text=True, check=True)
    return subprocess.run([emulator, "sine"], cwd=folder, capture_output=True).returncode == 0


@pytest.mark.parametrize("processor", ["powerpc", "powerpc64", "aarch64", "sparc64"])
def test_the_standalone_monitor_passes_the_suites_on(processor, tmp_path):
    if processor != "powerpc" and not LONGER:
        pytest.skip("runs with MLTLKIT_TEST_EFFORT above 1; PowerPC, which is big-endian, stands in for it")
    compiler, emulator = f"{processor}-linux-gnu-gcc", tool(f"qemu-{processor.replace('powerpc', 'ppc')}")
    build(compiler, tmp_path, "-static -O3" if LONGER else "-static -O0")
    monitor = tmp_path / "emulated"
    monitor.write_text(f'#!/bin/sh\nexec {emulator} "${{0%/*}}/r2u2" "$@"\n')
    monitor.chmod(0o755)
    suites = ["all"] if LONGER else ["cav", "regression"]
    done = run("r2u2test", "--root", ROOT, "--r2u2", monitor, *suites, cwd=tmp_path)
    if processor == "powerpc" and not emulates_sine(compiler, emulator, tmp_path):
        failures = re.findall(r"^FAIL (\S+): (.*)", done.stdout, re.MULTILINE)
        assert failures == [("cav/transcendental", "crash: the monitor was killed by SIGILL (status 132)")]
    else:
        assert done.returncode == 0, done.stdout
