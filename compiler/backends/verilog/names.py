"""Decides every Verilog name and comment that is made from a user's text."""

import re
import textwrap
from collections import Counter
from collections.abc import Sequence

_COMMENT_WIDTH = 100


def port_names(signals: Sequence[str]) -> dict[str, str]:
    """`in_x` for x, and `in_x_2` for x[2]. The prefix keeps them apart from keywords and our own names.

    A plain input keeps its name, so beside `x_2` it is x[2] that gets another: `in_x_2_2`.
    """
    ports = {signal: f"in_{signal}" for signal in signals if re.fullmatch(r"\w+", signal, re.ASCII)}
    used = set(ports.values())
    repeats: Counter[str] = Counter()
    for signal in signals:
        name = base = "_".join(["in", *re.findall(r"\w+", signal, re.ASCII)])
        while signal not in ports:
            if name not in used:
                ports[signal] = name
                used.add(name)
            repeats[base] += 1
            name = f"{base}_{repeats[base] + 1}"
    return {signal: ports[signal] for signal in signals}


def one_line(text: str) -> str:
    """For the end of a comment that starts with words of our own."""
    return " ".join("".join(character if character.isprintable() else " " for character in text).split())


def quoted(text: str) -> list[str]:
    """As comment lines. Tools obey a comment that starts with a word such as `synthesis`, hence the bar."""
    return [f"// | {line}" for line in textwrap.wrap(one_line(text), _COMMENT_WIDTH, break_on_hyphens=False)]
