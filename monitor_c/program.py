"""Bytecode that the C loader has accepted."""

from functools import cached_property
from typing import Any

from mltlkit.common.errors import BytecodeError, CompileError
from mltlkit.common.formula import Binding, Signal
from mltlkit.common.operators import Type
from mltlkit.monitor_c._native import ffi, lib

C_TYPES = {kind: kind.number for kind in Type}
_TYPES = {number: kind for kind, number in C_TYPES.items()}


def c_text(pointer: Any) -> str:
    text: str = ffi.string(pointer).decode(errors="replace")
    return text


def is_bytecode(content: bytes) -> bool:
    """Whether this is meant as our format, damaged or not."""
    return bool(lib.mltl_check(content, len(content), 1, ffi.new("size_t *")) != lib.MLTL_UNKNOWN_FORMAT)


class Program:
    """Immutable, so threads may share one. `origin` names the bytecode in messages.

    `refusal` is the message for whoever needs fixed memory, if the bytecode has a wait with no bound.
    """

    def __init__(self, bytecode: bytes, origin: str = "bytecode", refusal: str = "") -> None:
        self.bytecode = bytes(bytecode)
        self.origin = origin
        self.refusal = refusal
        self.code = ffi.from_buffer("uint8_t[]", self.bytecode)
        self.arena_bytes()

    def __reduce__(self) -> tuple[type["Program"], tuple[bytes, str, str]]:
        return Program, (self.bytecode, self.origin, self.refusal)

    def require_fixed_memory(self) -> None:
        if self.refusal:
            raise CompileError(self.refusal)

    def check(self, status: int) -> None:
        """Raises unless the core answered MLTL_OK."""
        if status != lib.MLTL_OK:
            raise BytecodeError(f"{self.origin}: error: {c_text(lib.mltl_status_text(status))}")

    def arena_bytes(self, block_rows: int = 1) -> int:
        size = ffi.new("size_t *")
        self.check(lib.mltl_check(self.code, len(self.bytecode), block_rows, size))
        return int(size[0])

    @cached_property
    def labels(self) -> tuple[str, ...]:
        """Of the requirements, by id."""
        ids = range(lib.mltl_requirement_count(self.code))
        return tuple(c_text(lib.mltl_requirement_at(self.code, id).label) for id in ids)

    @cached_property
    def contracts(self) -> dict[int, str]:
        """Each contract's name, by the id that is false where the contract is broken."""
        stored = (lib.mltl_requirement_at(self.code, id) for id in range(len(self.labels)))
        return {id: c_text(entry.contract) for id, entry in enumerate(stored) if entry.role == lib.MLTL_VALID}

    @cached_property
    def signals(self) -> tuple[Signal, ...]:
        """The inputs that the formulas use, by their index in the bytecode."""
        return tuple(map(self._signal, range(lib.mltl_signal_count(self.code))))

    @property
    def takes_spans(self) -> bool:
        """Whether a row may cover several steps, which a moving window rules out."""
        return bool(lib.mltl_takes_spans(self.code))

    @property
    def period_ns(self) -> int | None:
        """The time between steps in nanoseconds, if the specification states it."""
        return int(lib.mltl_period_ns(self.code)) or None

    def _signal(self, index: int) -> Signal:
        stored = lib.mltl_signal_at(self.code, index)
        members = [lib.mltl_member_at(self.code, stored.first_member + n) for n in range(stored.member_count)]
        name, header = c_text(stored.name), c_text(stored.header)
        kind, bits = _TYPES[stored.type], ffi.new("uint64_t *")
        has_initial = lib.mltl_initial_value(self.code, index, bits)
        age_of = lib.mltl_age_of(self.code, index)
        return Signal(
            name,
            kind,
            tuple((c_text(member.name), member.value) for member in members),
            Binding(stored.binding),
            None if stored.column == lib.MLTL_NO_COLUMN else stored.column,
            None if header == name else header,
            initial=kind.unpack(bits[0].to_bytes(8, "little")[: kind.size]) if has_initial else None,
            age_of=None if age_of == lib.MLTL_NO_SIGNAL else self._signal(age_of),
        )
