"""Compiling snippets, and reading what comes of them."""

import re

import pytest

import mltlkit
from mltlkit.common.source import Source
from mltlkit.common.spec_options import SpecOptions
from mltlkit.compiler.frontend.reader import parse_specification

HEAD = "INPUT p, q, r: bool; n, m: int; x, y: float; v, w: int[2];\n"


def parse(text, language="c2po", **keywords):
    return parse_specification(Source("spec", text), language, SpecOptions(**keywords))


def formula(text, **keywords):
    return parse(f"{HEAD}FTSPEC {text};", **keywords).requirements[0].formula


def errors(text, language="c2po", **keywords):
    """Each error as `line:column: message`."""
    with pytest.raises(mltlkit.Error) as caught:
        parse(text, language, **keywords)
    return [
        f"{place}: {message}"
        for place, message in re.findall(r"spec:(\d+:\d+): error: (.*)", str(caught.value))
    ]


def verdicts(spec, **columns):
    """The decided steps of each requirement, as in `TF FF`. A bool column may be a string of digits."""
    trace = {
        name: [int(bit) for bit in cells] if isinstance(cells, str) else cells
        for name, cells in columns.items()
    }
    result = (mltlkit.compile(spec) if isinstance(spec, str) else spec).run(trace)
    return " ".join("".join("FT"[int(value)] for value in result[id]) for id in range(len(result)))
