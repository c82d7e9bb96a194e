"""Past formulas to and from the syntax that reelay, LoomRV and Timescales share.

Its `since` is MTL's, which asks for p on every step after the witness. Ours asks only up to the window's end.
"""

from collections.abc import Mapping

from lark import Lark, Token, Transformer, v_args

from mltlkit.common.formula import Formula, walk
from mltlkit.common.operators import Op

_SHAPES = {
    Op.NOT: "not({0})",
    Op.AND: "({0}) and ({1})",
    Op.OR: "({0}) or ({1})",
    Op.IMPLIES: "({0}) -> ({1})",
    Op.ONCE: "once[{lower}:{upper}]({0})",
    Op.HISTORICALLY: "historically[{lower}:{upper}]({0})",
    Op.SINCE: "({0}) since[0:{width}] ({1})",
}

_GRAMMAR = r"""
?implies: any ("->" any)?
?any: all (("or" | "||") all)*
?all: since (("and" | "&&") since)*
?since: unary | unary "since" bounds unary
?unary: "{" /\w+/ "}" -> atom
    | "(" implies ")"
    | ("not" | "!") unary -> negation
    | "once" bounds unary -> once
    | "historically" bounds unary -> historically
bounds: ["[" [INT] ":" [INT] "]"]
%import common.INT
%ignore " "
"""


def to_reelay(formula: Formula, names: Mapping[str, str]) -> str:
    """Of a formula with bounded windows. `names` renames its inputs."""
    texts: dict[Formula, str] = {}
    for node in walk([formula]):
        if node.op is Op.SIGNAL:
            texts[node] = f"{{{names[node.signal]}}}"
            continue
        operands = (texts[operand] for operand in node.operands)
        text = _SHAPES[node.op].format(
            *operands, lower=node.lower, upper=node.upper, width=node.upper - node.lower
        )
        texts[node] = (
            f"once[{node.lower}:{node.lower}]({text})" if node.op is Op.SINCE and node.lower else text
        )
    return texts[formula]


@v_args(inline=True)
class _ToOurs(Transformer[Token, str]):
    def atom(self, name: str) -> str:
        return name

    def bounds(self, lower: str | None, upper: str | None) -> tuple[int, str]:
        return int(lower or 0), upper or "inf"

    def negation(self, operand: str) -> str:
        return f"(!{operand})"

    def implies(self, left: str, right: str) -> str:
        return f"({left} -> {right})"

    def any(self, *operands: str) -> str:
        return f"({' || '.join(operands)})"

    def all(self, *operands: str) -> str:
        return f"({' && '.join(operands)})"

    def once(self, bounds: tuple[int, str], operand: str) -> str:
        return f"(O[{bounds[0]},{bounds[1]}] {operand})"

    def historically(self, bounds: tuple[int, str], operand: str) -> str:
        return f"(H[{bounds[0]},{bounds[1]}] {operand})"

    def since(self, left: str, bounds: tuple[int, str], right: str) -> str:
        lower, upper = bounds
        text = f"({left} S[{lower},{upper}] {right})"
        return f"(H[0,{lower - 1}] {left} && {text})" if lower else text


def from_reelay(pattern: str) -> str:
    return _ToOurs().transform(Lark(_GRAMMAR, start="implies", parser="lalr").parse(pattern))
