"""Reads numbers where they are written: literals, durations, indices and sizes."""

import math

from mltlkit.common.durations import nanoseconds_in
from mltlkit.common.formula import Formula, constant
from mltlkit.compiler.frontend import syntax
from mltlkit.compiler.frontend.diagnostics import Diagnostics
from mltlkit.compiler.frontend.timing import checked_duration
from mltlkit.compiler.frontend.values import Duration, Literal


class Numbers:
    def __init__(self, diagnostics: Diagnostics) -> None:
        self.diagnostics = diagnostics
        self.report = diagnostics.report

    def integer(self, node: syntax.Integer) -> Literal | None:
        text = node.span.text
        hexadecimal = text[:2] in ("0x", "0X")
        if text[0] == "0" and len(text) > 1 and not hexadecimal:
            self.report(node.span, "an integer has no leading zeros, which other languages read as octal")
            return None
        number = int(text, 0)
        if number.bit_length() > 1023:
            self.report(node.span, "this number is too large even for a float")
            return None
        return Literal(number, node.span, hexadecimal)

    def decimal(self, node: syntax.Decimal) -> Formula | None:
        number = float(node.span.text)
        if math.isinf(number):
            self.report(node.span, "this number is too large for a float")
            return None
        return constant(number, node.span)

    def duration(self, node: syntax.Duration) -> Duration | None:
        nanoseconds = nanoseconds_in(node.span.text)
        return checked_duration(nanoseconds, node.span, self.diagnostics)

    def natural(self, node: syntax.Expression, rule: str) -> int | None:
        """A plain integer literal; `rule` is the message if it is anything else."""
        if not isinstance(node, syntax.Integer):
            self.report(node.span, rule)
            return None
        literal = self.integer(node)
        return None if literal is None else literal.number
