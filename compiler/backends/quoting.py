"""A spec's text as the comments of generated code quote it."""

import re

from mltlkit.common.source import Span


def code_of(span: Span, most: int) -> str:
    """On one line, and so without its comments, each of which would seem to take in all that follows.

    Text beyond the first `most` characters is marked as left out.
    """
    text = span.source.text[span.start : min(span.end, span.start + most)]
    code = re.sub(r'("[^"\n]*")|--.*', lambda match: match[1] or "", text)
    return " ".join(code.split()) + " ..." * (span.end - span.start > most)
