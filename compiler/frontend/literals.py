"""Reads numbers where they are written: literals, interval bounds, indices and sizes."""

import math

from mltlkit.common.formula import Formula, constant
from mltlkit.common.limits import MAX_BOUND
from mltlkit.compiler.frontend import syntax
from mltlkit.compiler.frontend.diagnostics import Diagnostics
from mltlkit.compiler.frontend.values import Literal


class Numbers:
    def __init__(self, diagnostics: Diagnostics, mission_time: int | None) -> None:
        self.report = diagnostics.report
        self.mission_time = mission_time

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

    def natural(self, node: syntax.Expression, rule: str) -> int | None:
        """A plain integer literal; `rule` is the message if it is anything else."""
        if not isinstance(node, syntax.Integer):
            self.report(node.span, rule)
            return None
        literal = self.integer(node)
        return None if literal is None else literal.number

    def interval(self, node: syntax.Interval) -> tuple[int, int] | None:
        lower = 0 if node.lower is None else self._bound(node.lower)
        upper = self._bound(node.upper)
        if lower is None or upper is None:
            return None
        if lower > upper:
            self.report(node.span, f"this interval is reversed: its lower bound {lower} is above {upper}")
            return None
        return lower, upper

    def _bound(self, node: syntax.Expression) -> int | None:
        if isinstance(node, syntax.Builtin) and node.span.text == "M":
            if self.mission_time is None:
                self.report(
                    node.span, "M has no value: give the mission time with --mission-time", "mission time"
                )
            return self.mission_time
        bound = self.natural(node, "a bound is M, or an integer literal that is not negative")
        if bound is not None and bound > MAX_BOUND:
            self.report(node.span, f"this bound is past the limit of {MAX_BOUND:,}")
            return None
        return bound
