"""The templates, styles and scripts that pages are made of."""

from importlib.resources import files


def asset(name: str) -> str:
    return (files("mltlkit.report") / "assets" / name).read_text(encoding="utf-8")
