"""The third stage of a step: C for the nodes that wait for later rows, and for the queues that they read."""

from collections.abc import Sequence

from mltlkit.common.limits import UNBOUNDED
from mltlkit.compiler.backends.static_c.past import row_value
from mltlkit.compiler.backends.static_c.plan import Plan, Reader, Stage
from mltlkit.compiler.backends.static_c.text import Lines, block, comment, formula_of, function, indented
from mltlkit.compiler.graph.kinds import Kind
from mltlkit.compiler.graph.nodes import Ref


class Streams:
    """`ids` has the enumerator of each requirement."""

    def __init__(self, plan: Plan, prefix: str, ids: Sequence[str]) -> None:
        self._plan = plan
        self._monitor = f"{prefix}_monitor *monitor"
        self._ids = ids

    def functions(self, index: int) -> Lines:
        """Whatever this node needs outside `publish`, each followed by an empty line."""
        plan, name = self._plan, self._plan.names[index]
        lines: Lines = []
        if index in plan.readers:
            queue = f"&monitor->{name}_queue"
            if plan.rings[index]:
                read = f"mltl_read({queue}, monitor->{name}_ring, {plan.rings[index]}U, position)"
            else:
                read = f"mltl_read_newest({queue}, position)"
            parameters = [f"const {self._monitor}", "mltl_count position"]
            lines += [*function(f"static inline mltl_run read_{name}", parameters, [f"return {read};"]), ""]
        if plan.stages[index] is Stage.LATE:
            lines += comment(f"{name} is {formula_of(plan, index)}")
            parameters = [self._monitor, "mltl_sweep *sweep"]
            lines += [*function(f"static inline void advance_{name}", parameters, self._advance(index)), ""]
        return lines

    def take_row(self, index: int) -> Lines:
        """What a row brings to a node that is not late itself."""
        plan, node = self._plan, self._plan.nodes[index]
        if plan.stages[index] is Stage.FIRST_WAIT:
            p, q = ["true", *(row_value(plan, ref) for ref in node.operands)][-2:]
            run = f"mltl_until_row(sweep, {self._end(index)}, {node.lower}, {node.upper}, {p}, {q})"
            return [
                *comment(f"{plan.names[index]} is {formula_of(plan, index)}"),
                *self._emit_once(index, run),
            ]
        if index in plan.readers and not plan.stages[index].waits:
            return [self._append(index, f"mltl_run_of({row_value(plan, Ref(index))}, (mltl_run)steps)")]
        return []

    def cut_off(self, index: int) -> Lines:
        """At the end of the trace, a future operator's open steps have found no witness."""
        return self._emit_once(index, f"-mltl_open(sweep, {self._end(index)})")

    def _emit_once(self, index: int, run: str) -> Lines:
        """A node that decides one run a row always has room: its readers have caught up since the last."""
        name = self._plan.names[index]
        return [f"const mltl_run {name} = {run};", *block(f"if ({name} != 0)", self._emit(index, name))]

    def _emit(self, index: int, run: str) -> Lines:
        lines = [self._append(index, run)]
        for number, negated in self._plan.reports.get(index, []):
            value = f"{run} {'<' if negated else '>'} 0"
            lines.append(f"mltl_report(sweep, (uint32_t){self._ids[number]}, {self._end(index)}, {value});")
        return lines

    def _append(self, index: int, run: str) -> str:
        plan, name = self._plan, self._plan.names[index]
        if index not in plan.readers:
            return f"{self._end(index)} += (mltl_count)mltl_length({run});"
        if plan.rings[index]:
            return f"mltl_append(&monitor->{name}_queue, monitor->{name}_ring, {plan.rings[index]}U, {run});"
        return f"mltl_replace_newest(&monitor->{name}_queue, {run});"

    def _end(self, index: int) -> str:
        return f"monitor->{self._plan.names[index]}{'_queue.end' if index in self._plan.readers else '_end'}"

    def _cursor(self, reader: Reader) -> str:
        """How far a reader has come in one of its operands."""
        node, name = self._plan.nodes[reader.node], self._plan.names[reader.node]
        letter = "q" if reader.operand == len(node.operands) - 1 else "p"
        if node.kind.looks_ahead:
            return f"monitor->{name}_{letter}_at"
        return f"monitor->{name}_history.{letter}_at" if node.kind.looks_back else self._end(reader.node)

    def _needs(self, reader: Reader) -> list[str]:
        """The places from which a reader may still read an operand."""
        node = self._plan.nodes[reader.node]
        # A past operator's cursor passes the last step of the window before the verdict for it is out.
        window_end = f"{self._end(reader.node)}{f' - {node.lower}U' * bool(node.lower)}"
        return [self._cursor(reader), *[window_end] * node.kind.looks_back]

    def _read(self, ref: Ref, position: str) -> str:
        return f"{'-' * ref.negated}read_{self._plan.names[ref.node]}(monitor, {position})"

    def _advance(self, index: int) -> Lines:
        plan, node = self._plan, self._plan.nodes[index]
        body = [f"const mltl_count end = {self._end(index)};", *self._decide(index)]
        lines = ["mltl_run run;"]
        if index in plan.readers:
            first, *others = dict.fromkeys(
                place for each in plan.readers[index] for place in self._needs(each)
            )
            lines.append(f"{'' if others else 'const '}mltl_count needed = {first};")
            lines += [f"needed = mltl_earlier(needed, {other});" for other in others]
            queue = f"&monitor->{plan.names[index]}_queue"
            body.append(f"run = mltl_if_room(sweep, {queue}, {plan.rings[index]}U, needed, run);")
        body += block("if (run != 0)", self._emit(index, "run"))
        # A window must go round once more, to move its cursors past what it has decided.
        windowed = node.kind.looks_ahead or node.kind.looks_back
        again = "run != 0" if windowed else f"(run != 0) && ({self._end(index)} != mltl_now(sweep))"
        return [*lines, *block("do", body, f" while ({again});")]

    def _decide(self, index: int) -> Lines:
        """Sets `run` to what is decided from `end` on."""
        node = self._plan.nodes[index]
        runs = [self._read(ref, "end") for ref in node.operands]
        match node.kind:
            case Kind.STREAM_AND:
                return [f"run = mltl_least({', '.join(runs)});"]
            case Kind.STREAM_XOR:
                return [f"run = mltl_differ({', '.join(runs)});"]
            case Kind.COUNT:
                return [
                    "mltl_tally tally = {mltl_open(sweep, end), 0U, 0U};",
                    *(f"mltl_tally_add(&tally, {run});" for run in runs),
                    f"run = mltl_tally_run(&tally, {node.lower}U, {node.upper}U);",
                ]
            case Kind.FINALLY | Kind.UNTIL:
                return self._look_ahead(index)
            case Kind.ONCE | Kind.SINCE:
                return self._look_back(index)
            case _:
                raise NotImplementedError(f"the static back end has no late form of {node.kind.name}")

    def _look_ahead(self, index: int) -> Lines:
        node = self._plan.nodes[index]
        lines = [f"const mltl_count start = end{f' + {node.lower}U' * bool(node.lower)};"]
        arguments = ["start", str(node.upper - node.lower)]
        for number, (letter, ref) in enumerate(zip("pq"[-len(node.operands) :], node.operands, strict=True)):
            cursor = self._cursor(Reader(index, number))
            lines += [f"mltl_run {letter};", f"{cursor} = mltl_later({cursor}, start);"]
            passed = "-q" if letter == "q" else "p"
            read = [f"{letter} = {self._read(ref, cursor)};"]
            lines += block("do", read, f" while (mltl_pass_true(&{cursor}, {passed}));")
            arguments += [cursor, letter]
        lines.append(f"run = mltl_{node.kind.word}({', '.join(arguments)});")
        return [*lines, f"run = mltl_or_cut_off(sweep, end, {arguments[-2]}, run);"]

    def _look_back(self, index: int) -> Lines:
        node, history = self._plan.nodes[index], f"&monitor->{self._plan.names[index]}_history"
        lines = [f"const mltl_count step = end{f' - {node.lower}U' * bool(node.lower)};"]
        for number, (letter, ref) in enumerate(zip("pq"[-len(node.operands) :], node.operands, strict=True)):
            run = self._read(ref, self._cursor(Reader(index, number)))
            lines += block(f"while (mltl_history_take_{letter}({history}, step + 1U, {run}))", [])
        width = "MLTL_FAR" if node.upper == UNBOUNDED else f"{node.upper - node.lower}U"
        p, q = ["(mltl_run)MLTL_FAR", *(self._read(ref, "step") for ref in node.operands)][-2:]
        lines.append(f"run = mltl_since({history}, step + 1U, {width}, {p}, {q});")
        if node.lower:
            early = [f"run = mltl_early_run(end, {node.lower}U);"]
            test = f"if (mltl_is_early(sweep, end, {node.lower}U))"
            lines = [*block(test, early, " else {"), *indented(lines), "}"]
        return [*lines, "run = mltl_up_to_now(sweep, end, run);"]
