"""What the comments of generated code quote of a spec, and which requirement each node stands under."""

import re

from mltlkit.common.source import Span
from mltlkit.compiler.graph.nodes import Graph


def code_of(span: Span, most: int) -> str:
    """On one line, and so without its comments, each of which would seem to take in all that follows.

    Text beyond the first `most` characters is marked as left out.
    """
    text = span.source.text[span.start : min(span.end, span.start + most)]
    code = re.sub(r'("[^"\n]*")|--.*', lambda match: match[1] or "", text)
    return " ".join(code.split()) + " ..." * (span.end - span.start > most)


def first_readers(graph: Graph) -> list[int | None]:
    """The first requirement that reads each node, or None: a division may stay only to be reported."""
    nobody = len(graph.roots)
    owners = [nobody] * len(graph.nodes)
    for number, root in reversed(list(enumerate(graph.roots))):
        owners[root.node] = number
    for index in reversed(range(len(graph.nodes))):
        for operand in graph.nodes[index].operands:
            owners[operand.node] = min(owners[operand.node], owners[index])
    return [None if owner == nobody else owner for owner in owners]
