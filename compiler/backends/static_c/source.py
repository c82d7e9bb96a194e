"""Puts the three stages together as the functions of a monitor's source file."""

import re
from collections.abc import Callable, Iterable, Sequence

from mltlkit.common.specification import Requirement
from mltlkit.compiler.backends.c_interface import Interface, render
from mltlkit.compiler.backends.static_c import past
from mltlkit.compiler.backends.static_c.plan import Plan, Stage
from mltlkit.compiler.backends.static_c.streams import Streams
from mltlkit.compiler.backends.static_c.text import (
    Lines,
    block,
    comment,
    function,
    indented,
    under_requirements,
    with_short_lines,
)
from mltlkit.compiler.backends.static_c.values import ASSETS, Values, uses_libm

_CALLBACK = ["mltl_verdict_fn report", "void *context"]
# The names that an input may have and a header may define. C libraries add much to the standard's math.h.
_OF_FLOAT_H = re.compile(r"(FLT|L?DBL|DEC)[0-9A-Z]*_\w+|CR_DECIMAL_DIG")
_OF_MATH_H = re.compile(r"(?!U?INT\d+_C$)[A-Z]\w+|math_errhandling|signgam")


class Source:
    def __init__(self, plan: Plan, interface: Interface, requirements: Sequence[Requirement]) -> None:
        self._plan = plan
        self._interface = interface
        self._requirements = requirements
        self._monitor = f"{interface.name}_monitor *monitor"
        self._values = Values(plan, interface.members)
        self._streams = Streams(plan, interface.name, interface.ids)
        self._late = plan.of_stage(Stage.LATE)
        self._waits = any(stage.waits for stage in plan.stages)
        self._takes_spans = not any(node.kind.moving for node in plan.nodes)

    def headers(self) -> list[str]:
        """The library's files that it needs."""
        nodes = self._plan.nodes
        types = {node.type for node in nodes if node.type.bits > 1}
        numbers = sorted(f"static_{'float' if kind.is_float else 'int'}{kind.bits}.h" for kind in types)
        looks_back = any(node.kind.looks_back for node in nodes) or not self._takes_spans
        return [
            "static_base.h",
            *numbers,
            *["static_past.h"] * looks_back,
            *["static_streams.h"] * self._waits,
        ]

    def text(self) -> str:
        plan, name = self._plan, self._interface.name
        fields = [plan.names[index] for index in sorted(self._values.handed_on)]
        fields += [field for index in plan.of_stage(Stage.PROMPT) for field in past.row_fields(plan, index)]
        aliases = [f"typedef {name}_{kind} mltl_{kind};\n" for kind in ("queue", "history")]
        functions = [
            *self._values.moving_functions(),
            *("\n".join(lines).rstrip() for lines in self._functions() if lines),
        ]
        values = self._interface.values | {
            "system_headers": "\n#include <math.h>\n" * any(map(uses_libm, plan.nodes)),
            "count_bits": plan.count_bits,
            "far_bit": plan.count_bits - 3,
            "stream_aliases": "".join(aliases) * self._waits,
            "includes": "\n".join(f'#include "mltl/{header}"' for header in self.headers()),
            "undefined": self._undefined(),
            "row_fields": "\n".join(f"    bool {field};" for field in fields or ["unused"]),
            "functions": with_short_lines("\n\n".join(functions)),
            "initial_values": "".join(f"    {line}\n" for line in self._values.initial_values()),
            "span_body": self._span_body(),
            "faults_body": "\n".join(indented(self._faults_body())),
        }
        return render(ASSETS, "monitor.c", values)

    def _undefined(self) -> str:
        """Renaming these inputs instead would set the header apart from the bytecode export's."""
        nodes = self._plan.nodes
        patterns = [_OF_FLOAT_H] * any(node.type.is_float for node in nodes)
        patterns += [_OF_MATH_H] * any(map(uses_libm, nodes))
        fields = {self._interface.members[node.signal].partition("[")[0] for node in nodes if node.signal}
        lines = [f"#undef {name}\n" for name in sorted(fields) if any(it.fullmatch(name) for it in patterns)]
        reason = "\n/* These are inputs, whatever the C library means by them. */\n"
        return "".join([reason, *lines]) if lines else ""

    def _by_requirement(self, code_of: Callable[[int], Lines], nodes: Iterable[int]) -> Lines:
        parts = [(self._plan.owners[index], code_of(index)) for index in nodes]
        return under_requirements(self._requirements, parts)

    def _functions(self) -> Iterable[Lines]:
        plan, monitor = self._plan, self._monitor
        if self._values.counts_faults():
            yield function(
                "static void count_fault",
                [monitor],
                [
                    *block("if (monitor->faults == 0U)", ["monitor->first_fault = monitor->steps;"]),
                    *block("if (monitor->faults < UINT32_MAX)", ["monitor->faults++;"]),
                ],
            )
        yield function(
            "MLTL_ALWAYS_INLINE void evaluate",
            [
                monitor,
                f"const {self._interface.name}_inputs *inputs",
                "uint64_t last_step",
                "row_values *row",
            ],
            self._by_requirement(self._values.statements, plan.of_stage(Stage.ROW)),
        )
        prompt = plan.of_stage(Stage.PROMPT)
        body = self._by_requirement(lambda index: past.step(plan, index), prompt)
        yield function("MLTL_ALWAYS_INLINE void look_back", [monitor, "row_values *row"], body)
        if self._takes_spans:
            yield self._repeat_while_calm(prompt)
        yield self._by_requirement(self._streams.functions, plan.live)
        yield self._advance_all()
        yield self._publish()
        yield self._close_windows()

    def _repeat_while_calm(self, prompt: list[int]) -> Lines:
        body = [
            "mltl_count repeats = most;",
            *(line for index in prompt for line in past.calm(self._plan, index)),
            *(line for index in prompt for line in past.repeat(self._plan, index)),
            "return repeats;",
        ]
        parameters = [self._monitor, "const row_values *row", "mltl_count most"]
        return [
            *comment(
                "Does the work of `look_back` for up to `most` repeats of a row, and says for how many."
            ),
            *function("MLTL_ALWAYS_INLINE mltl_count repeat_while_calm", parameters, body),
        ]

    def _advance_all(self) -> Lines:
        if not self._late:
            return []
        calls = [f"advance_{self._plan.names[index]}(monitor, sweep);" for index in self._late]
        if any(index in self._plan.readers for index in self._late):
            calls = [
                *block(
                    "do",
                    ["sweep->blocked = false;", "sweep->moved = false;", *calls],
                    " while (sweep->blocked && sweep->moved);",
                ),
                *comment("The rings are sized so that this cannot happen, short of damage to the memory."),
                *block("if (sweep->blocked)", ["monitor->phase = MLTL_PHASE_STALLED;"]),
                "return sweep->blocked ? MLTL_STALLED : MLTL_OK;",
            ]
        else:
            calls.append("return MLTL_OK;")
        return function("static mltl_status advance_all", [self._monitor, "mltl_sweep *sweep"], calls)

    def _sweep(self, *, finishing: bool) -> Lines:
        flag = "true" if finishing else "false"
        declared = [
            f"mltl_sweep pass = {{monitor->steps, report, context, {flag}, false, false}};",
            f"{'' if self._late else 'const '}mltl_sweep *const sweep = &pass;",
        ]
        return declared if self._waits else []

    def _ending(self) -> str:
        return f"return {'advance_all(monitor, sweep)' if self._late else 'MLTL_OK'};"

    def _publish(self) -> Lines:
        plan, ids = self._plan, self._interface.ids
        reports = [
            (number, [f"report(context, (uint32_t){ids[number]}, last_step, {past.row_value(plan, root)});"])
            for number, root in enumerate(plan.graph.roots)
            if not plan.stages[root.node].waits
        ]
        body = ["monitor->steps += steps;", *self._sweep(finishing=False)]
        if reports:
            known = under_requirements(self._requirements, reports)
            body += block("if (report != NULL)", ["const uint64_t last_step = monitor->steps - 1U;", *known])
        body += [*self._by_requirement(self._streams.take_row, plan.live), self._ending()]
        parameters = [self._monitor, "const row_values *row", "mltl_count steps", *_CALLBACK]
        return [
            *comment("Takes `row` as the values of the next `steps` steps."),
            *function("MLTL_ALWAYS_INLINE mltl_status publish", parameters, body),
        ]

    def _close_windows(self) -> Lines:
        cuts = [
            line for index in self._plan.of_stage(Stage.FIRST_WAIT) for line in self._streams.cut_off(index)
        ]
        body = [*self._sweep(finishing=True), *cuts, self._ending()]
        return [
            *comment("At the end of the trace, a window that is still open has found no witness."),
            *function("static mltl_status close_windows", [self._monitor, *_CALLBACK], body),
        ]

    def _span_body(self) -> str:
        if not self._takes_spans:
            step = f"{self._interface.name}_step(monitor, inputs, report, context)"
            return render(ASSETS, "no_span.c", {"step": step}).rstrip()
        leap = render(ASSETS, "leap.c", {}) if self._plan.count_bits == 32 else ""
        return render(ASSETS, "span.c", {"leap": leap}).rstrip()

    def _faults_body(self) -> Lines:
        if not any(node.may_fault for node in self._plan.nodes):
            return ["(void)monitor;", "(void)first_step;", "return 0U; /* the spec divides no integers */"]
        tell = block(
            "if ((monitor->faults != 0U) && (first_step != NULL))", ["*first_step = monitor->first_fault;"]
        )
        return [*tell, "return monitor->faults;"]
