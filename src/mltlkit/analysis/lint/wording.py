"""Findings that need no solver."""

from collections.abc import Hashable, Iterator

from mltlkit.analysis.lint.findings import Finding, Kind
from mltlkit.common.formula import Formula, walk
from mltlkit.common.formula_tools import interned
from mltlkit.common.operators import Op
from mltlkit.common.source import Span
from mltlkit.common.specification import Define, Role, Specification


def wording_findings(specification: Specification) -> Iterator[Finding]:
    yield from _unused_inputs(specification)
    for define in specification.defines:
        if not define.used:
            yield Finding(Kind.UNUSED_DEFINE, f"the define {define.name} is unused", define.span)
    yield from _duplicate_defines(specification.defines)
    yield from _chained_implications(specification)


def _unused_inputs(specification: Specification) -> Iterator[Finding]:
    """An array is in use if any of its elements is, and an input if its age is."""
    used = {(signal.age_of or signal).declared_name for signal in specification.used_signals()}
    for signal in specification.signals:
        if signal.declared_name not in used and signal.age_of is None:
            yield Finding(Kind.UNUSED_INPUT, f"the input {signal.declared_name} is unused", signal.span)


def _duplicate_defines(defines: tuple[Define, ...]) -> Iterator[Finding]:
    leaves = [leaf for define in defines for leaf in define.leaves]
    alike = dict(zip(leaves, interned(leaves), strict=True))
    first: dict[Hashable, Define] = {}
    for define in defines:
        # Named numbers often coincide, as the first members of two sets of codes do.
        if all(leaf.op is Op.CONSTANT for leaf in define.leaves):
            continue
        # `b := a` leads to the text of a's body, but it only gives that body a second name.
        renames = all(_is_written_earlier(leaf, define) for leaf in define.leaves)
        earlier = first.setdefault((renames, *map(alike.get, define.leaves)), define)
        if earlier is not define:
            pair = f"{define.name} and {earlier.name} ({earlier.span.line_seen_from(define.span)})"
            message = f"the defines {pair} have identical bodies"
            yield Finding(Kind.DUPLICATE_DEFINE, message, define.span)


def _is_written_earlier(leaf: Formula, define: Define) -> bool:
    if leaf.span is None:
        return False
    place = leaf.span.outermost
    return place.source is not define.span.source or place.start < define.span.start


def _chained_implications(specification: Specification) -> Iterator[Finding]:
    requirements = specification.requirements
    roots = [each.formula for each in requirements] + [
        leaf for define in specification.defines for leaf in define.leaves
    ]
    contracts = {each.formula for each in requirements if each.role is Role.VALID}
    chains = {}
    for node in walk(roots):
        if node.op is Op.IMPLIES and node not in contracts:
            left = node.operands[0]
            # A bracket would make the whole start before its left operand.
            if left.op is Op.IMPLIES and left.span and node.span and _start(left.span) == _start(node.span):
                chains[_start(node.span)] = node.span
    for span in chains.values():
        message = "a -> b -> c means (a -> b) -> c, not a -> (b -> c); add brackets"
        yield Finding(Kind.CHAINED_IMPLICATION, message, span)


def _start(span: Span) -> tuple[str, int]:
    return span.source.name, span.start
