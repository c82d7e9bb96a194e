"""Where R2U2's Rust monitor would not give the verdicts that its C monitor gives on the same binary."""

from collections.abc import Iterable, Iterator

from mltlkit.common.formula import Formula
from mltlkit.common.operators import Family, Op
from mltlkit.compiler.backends.r2u2.instructions import ValueCode

_CAVEATS = {
    "on R2U2's Rust monitor, a float `<` or `>` is false between values within 0.00001 of each other, so this"
    " comparison can get another verdict there": (ValueCode.FLT, ValueCode.FGT),
    "on R2U2's Rust monitor, int arithmetic saturates instead of wrapping; if this overflows there, it prints"
    " `Overflow occurred!!!!` in place of that row's verdicts": (
        ValueCode.INEG,
        ValueCode.IABS,
        ValueCode.IADD,
        ValueCode.ISUB,
        ValueCode.IMUL,
        ValueCode.IPOW,
    ),
}


def caveats(node: Formula, codes: Iterable[ValueCode]) -> Iterator[str]:
    """For a node that was lowered to instructions with these codes."""
    # Adding truth values and shifting to the right use int arithmetic, but cannot overflow.
    if node.op.family is not Family.COUNT and node.op is not Op.SHR:
        used = set(codes)
        yield from (caveat for caveat, affected in _CAVEATS.items() if used.intersection(affected))
