"""Boolean z3 terms as straight-line programs of numpy operations on packed bits."""

from collections.abc import Callable, Sequence
from functools import reduce

import numpy as np
import z3
from numpy.typing import NDArray

from mltlkit.harness.semantics.bits import Term

Plane = NDArray[np.uint64]

_TRUE = 1  # its slot
_GATES = {z3.Z3_OP_AND: np.bitwise_and, z3.Z3_OP_OR: np.bitwise_or}


class Circuit:
    """Evaluates `outputs`, which are and, or and not over the variables `inputs`, on many values at once."""

    def __init__(self, inputs: Sequence[Term], outputs: Sequence[Term]) -> None:
        leaves = [z3.BoolVal(False), z3.BoolVal(True), *inputs]
        self._first_gate = len(leaves)
        self._gates: list[tuple[Callable[[Plane, Plane], Plane], int, int]] = []
        slots = {leaf.ast.value: slot for slot, leaf in enumerate(leaves)}
        # Through the C API: wrapping each node in a Python object would take longer than the traces do.
        context = z3.main_ctx().ref()
        pending: list[tuple[Term, list[Term] | None]] = [(output.ast, None) for output in outputs]
        while pending:
            term, children = pending.pop()
            if term.value in slots:
                continue
            if children is None:
                count = z3.Z3_get_app_num_args(context, term)
                children = [z3.Z3_get_app_arg(context, term, index) for index in range(count)]
                pending += [(term, children), *((child, None) for child in children)]
            else:
                kind = z3.Z3_get_decl_kind(context, z3.Z3_get_app_decl(context, term))
                slots[term.value] = self._connect(kind, [slots[child.value] for child in children])
        self._outputs = [slots[output.ast.value] for output in outputs]

    def __call__(self, inputs: Sequence[Plane]) -> list[Plane]:
        nothing = np.zeros(len(inputs[0]), np.uint64)
        slots = [nothing, ~nothing, *inputs]
        for gate, left, right in self._gates:
            slots.append(gate(slots[left], slots[right]))
        return [slots[slot] for slot in self._outputs]

    def _connect(self, kind: int, operands: Sequence[int]) -> int:
        def add(gate: Callable[[Plane, Plane], Plane], left: int, right: int) -> int:
            self._gates.append((gate, left, right))
            return self._first_gate + len(self._gates) - 1

        if kind == z3.Z3_OP_NOT:
            return add(np.bitwise_xor, operands[0], _TRUE)
        return reduce(lambda left, right: add(_GATES[kind], left, right), operands)
