"""What rewriting and sharing save over a folder of specifications: `python -m benchmarks.rewrites FOLDER`."""

import re
from pathlib import Path

import click

from mltlkit.cli.shared import define_command
from mltlkit.common.errors import Error
from mltlkit.common.spec_options import SpecOptions
from mltlkit.common.specification import Specification
from mltlkit.compiler.backends.bytecode.arena import arena_bytes
from mltlkit.compiler.frontend.reader import LANGUAGES, read_specification
from mltlkit.compiler.options import Options
from mltlkit.compiler.pipeline import build_image

SETTINGS = {
    "neither": Options(rewrite=False, cse=False),
    "sharing only": Options(rewrite=False),
    "rewriting only": Options(cse=False),
    "both": Options(),
}


def read(path: Path) -> Specification:
    mission = re.search(r"\.M(\d+)\.", path.name)
    return read_specification(path, SpecOptions(mission_time=int(mission[1]) if mission else None))


def size(specification: Specification, options: Options) -> tuple[int, int]:
    image = build_image(specification, options)
    return arena_bytes(image), len(image.instructions) + len(image.streams)


@define_command("rewrites", "python -m benchmarks.rewrites specs/")
@click.argument("folder", type=click.Path(exists=True, file_okay=False, path_type=Path))
def command(folder: Path) -> None:
    """Print the total arena and instruction count of every spec under FOLDER, with each pass on and off.

    A name such as plan.M2700.c2po gives the mission time.
    """
    specifications = [read(path) for path in sorted(folder.rglob("*")) if path.suffix[1:] in LANGUAGES]
    if not specifications:
        raise Error(f"{folder}: there is no .c2po or .mltl file here")
    sizes = {name: [size(each, options) for each in specifications] for name, options in SETTINGS.items()}
    totals = {name: [sum(column) for column in zip(*rows, strict=True)] for name, rows in sizes.items()}
    click.echo(f"| passes, over {len(specifications)} files | arena bytes | instructions |\n|---|---|---|")
    for name, total in totals.items():
        cells = (
            f"{now:,} ({now / base - 1:+.1%})" for now, base in zip(total, totals["neither"], strict=True)
        )
        click.echo(f"| {name} | {' | '.join(cells)} |")
    ratios = [
        after[0] / before[0] for before, after in zip(sizes["sharing only"], sizes["both"], strict=True)
    ]
    smaller, larger = sum(ratio < 1 for ratio in ratios), sum(ratio > 1 for ratio in ratios)
    click.echo(
        f"\nBeside sharing, rewriting shrinks {smaller} arenas, by up to {1 - min(ratios):.0%}, "
        f"and grows {larger}."
    )


if __name__ == "__main__":
    command()
