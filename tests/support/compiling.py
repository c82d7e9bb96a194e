"""Short ways from spec text to each of the compiler's forms."""

from mltlkit.common.source import Source
from mltlkit.common.spec_options import SpecOptions
from mltlkit.compiler.frontend.reader import parse_specification
from mltlkit.compiler.options import Options
from mltlkit.compiler.pipeline import build_bytecode, build_image


def specification(*formulas, inputs="p, q, r: bool; n, m: int; x, y: float;", **keywords):
    text = f"INPUT {inputs} FTSPEC " + " ".join(f"{formula};" for formula in formulas)
    return parse_specification(Source("test.c2po", text), options=SpecOptions(**keywords))


def image(*formulas, **options):
    return build_image(specification(*formulas), Options(**options))


def bytecode(*formulas, **keywords):
    return build_bytecode(specification(*formulas, **keywords))
