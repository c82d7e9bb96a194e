"""Future formulas over booleans in memory, beside the kernels that SABRe generates.

Two races: on packed bits, and on bool arrays, where numpy packs and unpacks for SABRe.
"""

from collections.abc import Iterator
from pathlib import Path
from statistics import geometric_mean
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

import mltlkit
from benchmarks.measuring import ROOT, Figure, best_times, call
from benchmarks.rivals import Rival, as_bytes, build_driver, race
from benchmarks.workloads import MIXED_ROWS, flipping_columns
from mltlkit.common.printer import formula_text
from mltlkit.compiler.frontend.reader import read_specification

UNCOMPARED_STEPS = 2048  # at the end, where SABRe waits for whole words


class Work(NamedTuple):
    name: str
    formulas: list[str]  # in the syntax of .mltl files
    columns: dict[str, NDArray[np.bool_]]


def workloads(data: Path) -> Iterator[Work]:
    random = np.random.default_rng(3)
    columns = {f"a{number}": random.random(MIXED_ROWS) < 1 / 3 for number in range(5)}
    lines = (data / "workloads/patterns.mltl").read_text().splitlines()
    for number, formula in enumerate((line for line in lines if not line.startswith("#")), 1):
        yield Work(f"pattern {number}", [formula], columns)
    requirements = read_specification(data / "workloads/mixed.c2po").requirements
    texts = (formula_text(requirement.formula) for requirement in requirements[: len(requirements) // 2])
    formulas = [text.replace("&&", "&").replace("||", "|") for text in texts]
    yield Work("the future half of mixed", formulas, flipping_columns(MIXED_ROWS))


def _seconds_a_row(
    work: Work, ours: Path, sabre: Path | None, folder: Path
) -> dict[str, tuple[float, float]]:
    """Ours and SABRe's, for each race."""
    text = "\n".join(work.formulas)
    spec = mltlkit.compile(text, language="mltl")
    rivals = {"ours": Rival(ours, spec.bytecode)} | ({"SABRe": Rival(sabre, text.encode())} if sabre else {})
    expected = as_bytes(spec.run(work.columns).values())[:-UNCOMPARED_STEPS]
    packed = race(rivals, as_bytes(work.columns.values()), expected, folder)

    def pack_and_unpack() -> list[NDArray[np.uint8]]:
        words = [np.packbits(work.columns[name]) for name in spec.signals]
        return [np.unpackbits(words[0]) for _ in work.formulas]

    arrays = best_times(
        {"ours": call(lambda: list(spec.run(work.columns).values())), "numpy": call(pack_and_unpack)}
    )
    kernel = packed.get("SABRe", 0.0)
    return {
        "packed bits": (packed["ours"], kernel),
        "spec.run on bool arrays": (arrays["ours"] / MIXED_ROWS, kernel + arrays["numpy"] / MIXED_ROWS),
    }


def figures(data: Path, folder: Path, sabre: Path | None) -> Iterator[Figure]:
    """`folder` holds the objects of the standalone build."""
    objects = [path for path in folder.glob("build/**/*.o") if path.name != "main.o"]
    headers = [f"-I{ROOT}/monitor_c/{name}" for name in ("include", "host")]
    ours = build_driver("packed_bits.c", [*headers, *objects], folder / "packed_bits")
    ratios: dict[str, list[float]] = {}
    for work in workloads(data):
        for way, (seconds, theirs) in _seconds_a_row(work, ours, sabre, folder).items():
            if not sabre:
                yield Figure(f"{way}, {work.name}", seconds * 1e12, "ps a row")
                continue
            ratios.setdefault(way, []).append(theirs / seconds)
            detail = f"ns a row: {seconds * 1e9:.3f} against SABRe's {theirs * 1e9:.3f}"
            yield Figure(f"{way}, {work.name}", theirs / seconds, "times", detail, charted=False)
    for way, values in ratios.items():
        detail = f"geometric mean of {len(values)}, from {min(values):.2f} to {max(values):.2f}"
        yield Figure(f"{way}, beside SABRe", geometric_mean(values), "times", detail)
