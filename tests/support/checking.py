"""Running `mltlkit` in this process, on files written in the current folder."""

from pathlib import Path

from click.testing import CliRunner

from mltlkit.cli.main import command


def mltlkit(*arguments):
    return CliRunner().invoke(command, list(map(str, arguments)), catch_exceptions=False)


def write_trace(name, **columns):
    """A column is a list of cells, or a string with one character for each."""
    rows = (",".join(map(str, cells)) for cells in zip(*columns.values(), strict=True))
    Path(name).write_text("\n".join([",".join(columns), *rows]) + "\n")
    return name


def write_spec(requirements, head="INPUT p, q, r: bool; n: int; x: float;"):
    Path("spec.c2po").write_text(f"{head}\nFTSPEC\n{requirements}\n")
    return "spec.c2po"
