"""How lint and gen speak of a specification's parts."""

from textwrap import shorten

from mltlkit.common.formula import Formula
from mltlkit.common.printer import formula_text
from mltlkit.common.specification import Requirement, Role, Specification

_MAX_TEXT = 120


def obligations(specification: Specification) -> list[Requirement]:
    """The requirements for which false is a violation: of a contract's three ids, only the second."""
    return [each for each in specification.requirements if each.role in (Role.PLAIN, Role.VALID)]


def title_of(requirement: Requirement) -> str:
    return requirement.name or requirement.label


def text_of(formula: Formula) -> str:
    return formula.name or shorten(formula_text(formula), _MAX_TEXT, placeholder=" ...")
