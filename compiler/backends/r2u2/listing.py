"""An `Assembly` as text: s is a column, b a booleanizer slot, a an atom and n a stream."""

from mltlkit.compiler.backends.r2u2.instructions import (
    Assembly,
    Kind,
    Operand,
    StreamCode,
    StreamInstruction,
    ValueCode,
    ValueInstruction,
)


def listing(assembly: Assembly) -> str:
    lines = [f"BZ b{it.slot:<4} {it.code.name.lower():<8}{_value_operands(it)}" for it in assembly.values]
    for index, (it, length) in enumerate(zip(assembly.streams, assembly.queue_lengths, strict=True)):
        lines.append(f"TL n{index:<4} {it.code.name.lower():<8}{_stream_operands(it):<24} queue {length}")
    lines += map(str, assembly.labels)
    return "\n".join(line.rstrip() for line in lines) + "\n"


def _value_operands(instruction: ValueInstruction) -> str:
    code, _, first, second = instruction
    if code in (ValueCode.ILOAD, ValueCode.FLOAD):
        return f"s{first}"
    if code in (ValueCode.ICONST, ValueCode.FCONST):
        return repr(first)
    if code is ValueCode.STORE:
        return f"b{first} -> a{second}"
    return " ".join(f"b{slot}" for slot in instruction.inputs)


def _stream_operands(instruction: StreamInstruction) -> str:
    code, left, right, lower, upper = instruction
    if code is StreamCode.RETURN:
        return f"{_operand(left)} -> id {right.value}"
    operands = " ".join(_operand(operand) for operand in (left, right) if operand.kind is not Kind.ABSENT)
    return f"[{lower},{upper}] {operands}" if code.temporal else operands


def _operand(operand: Operand) -> str:
    if operand.kind is Kind.LITERAL:
        return "true" if operand.value else "false"
    return f"{'a' if operand.kind is Kind.ATOM else 'n'}{operand.value}"
