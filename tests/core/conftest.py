"""The core alone, with its assertions on, under AddressSanitizer and UBSan, with each word size."""

import subprocess

import pytest

from support.driver import Driver
from support.places import ROOT, tool


@pytest.fixture(scope="session", params=[64, 32], ids=["64-bit", "32-bit"])
def driver(request, tmp_path_factory):
    program = tmp_path_factory.mktemp("driver") / "driver"
    flags = "-std=c99 -O1 -g -Wall -Wextra -Werror -fsanitize=address,undefined -fno-sanitize-recover=all"
    maths = (
        "-ffp-contract=off -DMLTL_WITH_SQRT -DMLTL_WITH_POW -DMLTL_WITH_FMOD -DMLTL_WITH_TRIG -DMLTL_WITH_EXP"
    )
    sources = [ROOT / "tests/core/driver.c", *ROOT.glob("monitor_c/core/*.c")]
    sources += [*ROOT.glob("monitor_c/host/vector/*.c"), ROOT / "monitor_c/host/queue.c"]
    options = [
        *flags.split(),
        *maths.split(),
        "-DMLTL_ASSERTIONS",
        f"-DMLTL_WORD_BITS={request.param}",
        f"-DMLTL_COMPARE_BITS={int(request.param == 32)}",  # as on a processor without doubles
        f"-I{ROOT}/monitor_c/include",
        f"-I{ROOT}/monitor_c/host",
    ]
    subprocess.run([tool("cc"), *options, *sources, "-lm", "-o", program], check=True)
    with subprocess.Popen([program], stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as process:
        yield Driver(process)
    assert process.returncode == 0
