"""The core on targets that no emulator here runs, and with a user's own assertion macro."""

import signal
import subprocess

import pytest

from support.compiling import bytecode
from support.places import ROOT, tool

CORE = sorted((ROOT / "monitor_c/core").glob("*.c"))
INCLUDE = f"-I{ROOT}/monitor_c/include"
STRICT = ["-std=c99", "-ffreestanding", "-pedantic", "-Wall", "-Wextra", "-Werror"]


@pytest.mark.parametrize("block_rows", [1, 1024])
def test_the_core_builds_for_a_16_bit_target(block_rows, tmp_path):
    flags = ["--target=msp430", "-c", f"-DMLTL_MAX_BLOCK_ROWS={block_rows}"]
    subprocess.run([tool("clang"), *STRICT, *flags, INCLUDE, *CORE], cwd=tmp_path, check=True)
    assert len(list(tmp_path.glob("*.o"))) == len(CORE)


def test_a_users_assertion_macro_sees_a_damaged_arena(tmp_path):
    (tmp_path / "main.c").write_text(
        f"""#include "{ROOT}/monitor_c/core/arena.h"
        static const uint8_t code[] = {{{", ".join(map(str, bytecode("p U[1,5] q")))}}};
        static uint64_t arena[200];
        int main(int arguments, char **values) {{
            mltl_monitor *monitor;
            if (mltl_load(&monitor, arena, sizeof arena, code, sizeof code, 1)) return 1;
            if (arguments > 1) mltl_streams(monitor)[2].decided = 1000;
            return mltl_step(monitor, NULL, values);
        }}"""
    )
    handler = "-DMLTL_ASSERT(condition)=((condition) ? (void)0 : __builtin_abort())"
    subprocess.run([tool("cc"), handler, INCLUDE, "main.c", *CORE], cwd=tmp_path, check=True)
    assert subprocess.run([tmp_path / "a.out"]).returncode == 0
    assert subprocess.run([tmp_path / "a.out", "damage"]).returncode == -signal.SIGABRT
