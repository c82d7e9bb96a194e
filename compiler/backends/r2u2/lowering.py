"""Divides a specification's formulas between R2U2's two engines."""

from functools import partial, reduce

from mltlkit.common.errors import CompileError, Diagnostic
from mltlkit.common.formula import Formula, walk
from mltlkit.common.limits import MAX_NODES, UNBOUNDED
from mltlkit.common.operators import Family, Op, Type
from mltlkit.common.source import Span
from mltlkit.common.specification import Specification
from mltlkit.compiler.backends.r2u2.booleanizer import Booleanizer, has_literal_right
from mltlkit.compiler.backends.r2u2.network import Network
from mltlkit.compiler.backends.r2u2.rust_monitor import caveats

# A verdict is a 31-bit step under a truth bit, and all ones marks an empty queue.
LAST_STEP = 2**31 - 2
_TYPES = (Type.BOOL, Type.INT, Type.FLOAT)


class Lowering:
    def __init__(self, specification: Specification, booleanizer: bool) -> None:
        self.network = Network()
        self.booleanizer = Booleanizer(specification.float_epsilon)
        self.warnings: list[Diagnostic] = []
        self.origins: list[Span | None] = []  # of each stream
        self._columns = _columns(specification)
        self._caveats: set[str] = set()
        self._slots: dict[Formula, int] = {}
        self._streams: dict[Formula, int] = {}

        nodes = list(walk(requirement.formula for requirement in specification.requirements))
        streamed, computed = _divide(specification, nodes)
        # Firmware built without a booleanizer hands over atoms itself, so none is added without need.
        self._computes = booleanizer or bool(computed)
        for node in nodes:
            if node in computed:
                self._slots[node] = self._value(node)
            if node in streamed:
                self._streams[node] = self._stream(node)
                self._note_origin(node.span)
            self._check_size(node)
        for requirement in specification.requirements:
            self.network.report(requirement.id, self._streams[requirement.formula])
            self._note_origin(requirement.span)

    def _note_origin(self, span: Span | None) -> None:
        self.origins += [span] * (len(self.network.streams) - len(self.origins))

    def _value(self, node: Formula) -> int:
        if node.type not in _TYPES:
            raise CompileError.at(node.span, f"R2U2's monitor has no `{node.type.value}`")
        if node.op is Op.SIGNAL:
            return self.booleanizer.load(self._columns[node.signal], node.type)
        if node.op is Op.POW and node.type is Type.INT and not has_literal_right(node):
            self._warn(node, "R2U2's monitor gets this `pow` wrong once the result no longer fits an int")
        before = len(self.booleanizer)
        slot = self.booleanizer.compute(node, [self._slots[operand] for operand in _arguments(node)])
        for caveat in caveats(node, self.booleanizer.codes_from(before)):
            if caveat not in self._caveats:  # each is said once, where it first applies
                self._caveats.add(caveat)
                self._warn(node, caveat)
        return slot

    def _stream(self, node: Formula) -> int:
        op, network = node.op, self.network
        if op is Op.CONSTANT:
            return network.constant(bool(node.value))
        if op is Op.SIGNAL and not self._computes:
            return network.atom(self._columns[node.signal])
        if op is Op.SIGNAL:
            return network.atom(self.booleanizer.atom(self._value(node)))
        if not _is_streamed(node):
            return network.atom(self.booleanizer.atom(self._slots[node]))
        operands = [self._streams[operand] for operand in _bodies(node)]
        if op is Op.NOT:
            return network.negate(operands[0])
        if op.family is Family.LOGIC:
            return network.connect(op, *operands)
        if op.family is Family.FOLD:
            return reduce(partial(network.connect, Op.AND if op is Op.FOREACH else Op.OR), operands)
        if op.family is Family.COUNT:
            return self._count(node, operands)
        self._check_bound(node)
        return network.temporal(op, node.lower, node.upper, operands)

    def _count(self, node: Formula, bodies: list[int]) -> int:
        network, target = self.network, int(node.operands[0].value)
        least = 0 if node.op is Op.FORATMOST else max(target, 0)
        most = len(bodies) if node.op is Op.FORATLEAST else min(target, len(bodies))
        if least > most or (least, most) == (0, len(bodies)):
            return network.constant(least <= most)
        if len(bodies) > 2 and any(network.timings[body].lag > 0 for body in bodies):
            self._warn(node, f"R2U2's monitor may decide this `{node.op.symbol}` some rows late")
        tests = [self._at_least(node, least, bodies)] if least else []
        if most < len(bodies):
            tests.append(network.negate(self._at_least(node, most + 1, bodies)))
        return reduce(partial(network.connect, Op.AND), tests)

    def _at_least(self, node: Formula, target: int, bodies: list[int]) -> int:
        """`reached[k]` says that k bodies have held so far, for each k that can still reach the target."""
        self._check_size(node, coming=2 * target * (len(bodies) - target))
        reached: dict[int, int] = {}
        for seen, body in enumerate(bodies, 1):
            before, reached = reached, {}
            for k in range(max(target - len(bodies) + seen, 1), min(seen, target) + 1):
                with_body = self.network.connect(Op.AND, before[k - 1], body) if k > 1 else body
                reached[k] = self.network.connect(Op.OR, before[k], with_body) if k < seen else with_body
        return reached[target]

    def _check_bound(self, node: Formula) -> None:
        if node.upper == UNBOUNDED:
            message = f"R2U2's format has no `{node.op.symbol}` without an upper bound; give it one, or M"
            raise CompileError.at(node.span, message)
        if node.upper > LAST_STEP:
            raise CompileError.at(
                node.span, f"R2U2's monitor counts steps in 31 bits, so a bound cannot exceed {LAST_STEP}"
            )
        # A past operator adds its bound to the step. Below half the range, that takes 2^30 steps to matter.
        if node.op.family is Family.PAST and node.upper > LAST_STEP // 2:
            self._warn(
                node, f"R2U2's 31-bit steps make this operator wrong after step {LAST_STEP - node.upper}"
            )

    def _check_size(self, node: Formula, coming: int = 0) -> None:
        if len(self.network.streams) + len(self.booleanizer) + coming > MAX_NODES:
            raise CompileError.at(
                node.span, f"R2U2's monitor would need more than the limit of {MAX_NODES:,} instructions"
            )

    def _warn(self, node: Formula, message: str) -> None:
        self.warnings.append(Diagnostic(message, node.span))


def _columns(specification: Specification) -> dict[str, int]:
    signals = specification.used_signals()
    for signal in signals:
        if signal.column is None:
            raise CompileError.at(
                signal.span,
                f"R2U2's monitor reads signals by column, and `{signal.name}` has none: give --trace with a"
                " header that names it, or --map",
            )
    return {signal.name: signal.column for signal in signals if signal.column is not None}


def _is_streamed(node: Formula) -> bool:
    """Whether the temporal engine can compute it from its operands."""
    return node.temporal or node.op.family in (Family.LOGIC, Family.FOLD, Family.LEAF)


def _bodies(node: Formula) -> tuple[Formula, ...]:
    return node.operands[1:] if node.op.family is Family.COUNT else node.operands


def _arguments(node: Formula) -> tuple[Formula, ...]:
    """The booleanizer loads the start of a `prev` in a way of its own."""
    return node.operands[1:] if node.op is Op.PREV else node.operands


def _divide(specification: Specification, nodes: list[Formula]) -> tuple[set[Formula], set[Formula]]:
    """The nodes that are needed as streams, and those needed as values."""
    streamed = {requirement.formula for requirement in specification.requirements}
    computed: set[Formula] = set()
    for node in reversed(nodes):
        if node in streamed and _is_streamed(node):
            streamed.update(_bodies(node))
        elif node in streamed:
            computed.add(node)
        if node in computed:
            computed.update(_arguments(node))
    return streamed, computed
