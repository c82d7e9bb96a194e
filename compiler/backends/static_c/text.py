"""The layout of generated C: comments, blocks and functions."""

import re
from collections.abc import Iterable, Sequence
from textwrap import wrap

from mltlkit.common.limits import UNBOUNDED
from mltlkit.common.specification import Requirement, Role
from mltlkit.compiler.backends.quoting import code_of
from mltlkit.compiler.backends.static_c.plan import Plan
from mltlkit.compiler.graph.kinds import Kind

Lines = list[str]

_WIDTH = 100
_CODE_WIDTH = 116
_MOST_QUOTED = 2_000
_SYMBOLS = {Kind.FINALLY: "F", Kind.UNTIL: "U", Kind.ONCE: "O", Kind.SINCE: "S"}


def comment(*paragraphs: str) -> Lines:
    """Safe for a user's text: nothing in it can end the comment, start another or form a trigraph."""
    lines = []
    for paragraph in paragraphs:
        printable = "".join(each if each.isprintable() and each != "\\" else " " for each in paragraph)
        apart = re.sub(r"(?<=\*)(?=/)|(?<=/)(?=[*/])|(?<=\?)(?=\?)", " ", " ".join(printable.split()))
        lines += wrap(apart, _WIDTH, break_on_hyphens=False)
    lines = [f"{' *' if number else '/*'} {line}" for number, line in enumerate(lines)]
    return [*lines[:-1], f"{lines[-1]} */"]


def indented(lines: Iterable[str]) -> Lines:
    return [f"    {line}" if line else "" for line in lines]


def block(head: str, body: Iterable[str], tail: str = "") -> Lines:
    return [f"{head} {{", *indented(body), f"}}{tail}"]


def function(head: str, parameters: Sequence[str], body: Lines) -> Lines:
    """Parameters that the body does not use are marked so."""
    words = set(re.findall(r"(?<![>.\w])\w+", re.sub(r"/\*.*?\*/", "", "\n".join(body), flags=re.DOTALL)))
    names = [re.split(r"[ *]", parameter)[-1] for parameter in parameters]
    unused = [f"(void){name};" for name in names if name not in words]
    return block(f"{head}({', '.join(parameters)})", [*unused, *body])


def with_short_lines(code: str) -> str:
    """Breaks each long line of code after a comma or an `=`."""
    lines = []
    for line in code.splitlines():
        indent = " " * (len(line) - len(line.lstrip()) + 4)
        is_code = not line.lstrip().startswith(("/*", "* "))
        while is_code and len(line) > _CODE_WIDTH:
            cut = max(line.rfind(mark, len(indent), _CODE_WIDTH) + len(mark) for mark in (", ", "= "))
            if cut <= len(indent):
                break
            lines.append(line[:cut].rstrip())
            line = indent + line[cut:]
        lines.append(line)
    return "\n".join(lines)


def formula_of(plan: Plan, index: int) -> str:
    """A stream, in the names of its operands."""
    node = plan.nodes[index]
    operands = [f"{'!' * ref.negated}{plan.names[ref.node]}" for ref in node.operands]
    if node.kind in _SYMBOLS:
        upper = "inf" if node.upper == UNBOUNDED else node.upper
        return " ".join([*operands[:-1], f"{_SYMBOLS[node.kind]}[{node.lower},{upper}]", operands[-1]])
    if node.kind is Kind.COUNT:
        return f"from {node.lower} to {node.upper} of {', '.join(operands)}"
    return {Kind.STREAM_AND: " && ", Kind.STREAM_XOR: " xor "}[node.kind].join(operands)


def under_requirements(
    requirements: Sequence[Requirement], parts: Iterable[tuple[int | None, Lines]]
) -> Lines:
    """Puts the text of each requirement above the code that it owns.

    A node's owner is never later than its reader's, so the order by owner still has operands first.
    """
    lines: Lines = []
    previous: int | None = -1
    for owner, code in sorted(parts, key=lambda part: len(requirements) if part[0] is None else part[0]):
        if code and owner != previous:
            lines += [""] * (bool(lines) and lines[-1] != "")
            lines += _heading(None if owner is None else requirements[owner])
            previous = owner
        lines += code
    return lines


def _heading(requirement: Requirement | None) -> Lines:
    if requirement is None:
        return comment("No verdict depends on this, but a division by zero is reported all the same.")
    text = code_of(requirement.span, _MOST_QUOTED) if requirement.span else requirement.label
    role = "" if requirement.role is Role.PLAIN else f" ({requirement.role.name.lower()})"
    description = requirement.description and f"-- {requirement.description[:_MOST_QUOTED]}"
    return comment(f"id {requirement.id}{role}: {text}", description)
