"""From R2U2's `spec.bin` to a specification. Importing this module loads next to nothing."""

from typing import TYPE_CHECKING

from mltlkit.common.errors import BytecodeError

if TYPE_CHECKING:
    from mltlkit.common.specification import Specification


def is_r2u2_binary(data: bytes) -> bool:
    """Whether R2U2's compiler, of any version, wrote this. It may still be damaged."""
    return data.startswith(b"C2PO Version ", 1)


def decode_specification(data: bytes, origin: str) -> "Specification":
    """The requirements that the instructions stand for, without the faults of R2U2's monitor."""
    from mltlkit.compiler.backends.r2u2.lift_streams import lift
    from mltlkit.compiler.backends.r2u2.packing import unpack

    try:
        if not is_r2u2_binary(data):
            raise BytecodeError("this is not an R2U2 binary")
        return lift(unpack(data))
    except BytecodeError as error:
        raise BytecodeError(f"{origin}: {error}") from None
