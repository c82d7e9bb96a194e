"""Values that move down a pipeline beside their row, a stage a clock, and the registers that line them up."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from mltlkit.common.formula import Value
from mltlkit.common.operators import Type
from mltlkit.compiler.backends.verilog.library import Unit
from mltlkit.compiler.backends.verilog.netlist import Netlist

_GATES_IN_A_STAGE = 3

Form = str | Callable[..., str]
"""Makes an expression out of those of its operands. As text, it has a {} for each."""


class Net(NamedTuple):
    """In stage 2, the net `lt_7` is called `s2_lt_7`. A constant has no stage, and its name is a literal."""

    name: str
    bits: int
    signed: bool
    stage: int | None = None
    node: int = 0  # in whose section it is declared
    gates: int = 0  # on the longest way here from a register
    negated: bool = False

    def __invert__(self) -> "Net":
        return self._replace(negated=not self.negated)

    def in_stage(self, stage: int) -> str:
        return f"s{stage}_{self.name}"

    @property
    def shape(self) -> str:
        """What its declaration has between `wire` and the name."""
        return "signed " * self.signed + f"[{self.bits - 1}:0] " * (self.bits > 1)


def constant(of_type: Type, value: Value) -> Net:
    pattern = int.from_bytes(of_type.pack(value), "little")
    if of_type.is_float:
        text = f"{of_type.bits}'h{pattern:0{of_type.bits // 4}x}/*{value!r}*/"
    elif not of_type.is_integer:
        text = f"1'b{pattern}"
    elif value == of_type.least:
        text = f"{of_type.bits}'sh{pattern:x}"
    else:
        text = f"{of_type.bits}'sd{value}" if value >= 0 else f"(-{of_type.bits}'sd{-value})"
    return Net(text, of_type.bits, of_type.is_integer)


def ready_stage(nets: Sequence[Net]) -> int:
    return max((net.stage or 0 for net in nets), default=0)


class Pipeline:
    """It never stalls, so only what remembers earlier rows needs to know which stages hold a row.

    A `result` gives the name, shape and node of a new net; its stage follows from the operands'.
    """

    def __init__(self, netlist: Netlist) -> None:
        self.netlist = netlist
        self.last_stage = 0
        self._carried_to: dict[str, int] = {}

    def valid(self, stage: int) -> str:
        self.last_stage = max(self.last_stage, stage)
        return f"row_in_stage[{stage}]"

    def at(self, net: Net, stage: int) -> str:
        """An expression for the net's value in its own stage or a later one."""
        if net.stage is None:
            return "!" * net.negated + net.name
        for earlier in range(self._carried_to.get(net.name, net.stage), stage):
            self._register(net._replace(stage=earlier + 1), self.netlist.read(net.in_stage(earlier)))
            self._carried_to[net.name] = earlier + 1
        return "!" * net.negated + self.netlist.read(net.in_stage(stage))

    def input(self, result: Net, port: str) -> Net:
        return self._register(result._replace(stage=0), self.netlist.read(port))

    def registered(self, result: Net, form: Form, *operands: Net) -> Net:
        stage = ready_stage(operands)
        expression = self._expression(form, operands, stage)
        return self._register(result._replace(stage=stage + 1), expression, commented=True)

    def gate(self, result: Net, form: Form, *operands: Net) -> Net:
        """Logic so shallow that several can share a stage."""
        stage = ready_stage(operands)
        gates = 1 + max(operand.gates if operand.stage == stage else 0 for operand in operands)
        if gates > _GATES_IN_A_STAGE:
            return self.registered(result, form, *operands)
        expression = self._expression(form, operands, stage)
        name = result.in_stage(stage)
        comment = self.netlist.source_comment(result.node)
        self.netlist.declare(result.node, name, f"wire {result.shape}{name} = {expression};{comment}")
        return result._replace(stage=stage, gates=gates)

    def remembered(self, result: Net, stage: int, first: Net, form: str, *operands: Net) -> Net:
        """The constant `first` on the first row, and then what `form` gave on the row before."""
        result = result._replace(stage=stage)
        name = result.in_stage(stage)
        following = form.format(*(self.at(operand, stage) for operand in operands), own=name)
        self.netlist.charge_pipeline(result.node, result.bits)
        comment = self.netlist.source_comment(result.node)
        self.netlist.declare(result.node, name, f"reg {result.shape}{name};{comment}")
        self.netlist.write(
            result.node,
            "always @(posedge clk)",
            f"    if (rst) {name} <= {self.at(first, stage)};",
            f"    else if ({self.valid(stage)}) {name} <= {following};",
        )
        return result

    def unit(self, result: Net, unit: Unit, operands: dict[str, Net], *, remembers: bool = False) -> Net:
        stage = ready_stage(list(operands.values()))
        ports = {"clk": "clk"} | ({"rst": "rst", "row_valid": self.valid(stage)} if remembers else {})
        ports |= {port: self.at(operand, stage) for port, operand in operands.items()}
        name = result.in_stage(stage + unit.lag)
        self.netlist.charge_pipeline(result.node, unit.lag * result.bits)
        comment = self.netlist.source_comment(result.node)
        self.netlist.declare(result.node, name, f"wire {result.shape}{name};{comment}")
        self.netlist.instance(result.node, unit, result.name, ports | {"out": name})
        return result._replace(stage=stage + unit.lag)

    def _expression(self, form: Form, operands: Sequence[Net], stage: int) -> str:
        texts = [self.at(operand, stage) for operand in operands]
        return form.format(*texts) if isinstance(form, str) else form(*texts)

    def _register(self, net: Net, expression: str, commented: bool = False) -> Net:
        assert net.stage is not None
        name = net.in_stage(net.stage)
        self.netlist.charge_pipeline(net.node, net.bits)
        comment = self.netlist.source_comment(net.node) if commented else ""
        self.netlist.declare(net.node, name, f"reg {net.shape}{name};{comment}")
        self.netlist.write(net.node, f"always @(posedge clk) {name} <= {expression};")
        return net
