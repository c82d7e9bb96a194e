"""How much each node can decide on a single row.

Verdicts do not depend on it: only the sizes of rings and the bound on a step's work do.

A node hands its steps on in *pieces*, each of one value. A piece costs the same however long it is.
"""

from collections.abc import Sequence
from typing import NamedTuple

from mltlkit.compiler.graph.delays import Delay
from mltlkit.compiler.graph.kinds import Kind
from mltlkit.compiler.graph.nodes import Graph, Node, Ref

_WORD_STEPS = 32


class Burst(NamedTuple):
    """The most that one row brings."""

    true_steps: int = 1
    false_steps: int = 1
    pieces: int = 1
    period: int = 2  # the fewest steps of a true run and a false one together
    reads: int = 0  # pieces that the node takes from its operands

    @property
    def steps(self) -> int:
        return max(self.true_steps, self.false_steps)

    def __invert__(self) -> "Burst":
        return self._replace(true_steps=self.false_steps, false_steps=self.true_steps)

    def pieces_in(self, steps: int) -> int:
        """How many reads a stretch of its ring can take: one for each run, and one more where a word ends."""
        return min(steps, 2 * -(-(steps - 1) // self.period) + 1 + -(-steps // _WORD_STEPS))


def bursts(graph: Graph, delays: Sequence[Delay], waits: Sequence[bool]) -> list[Burst]:
    result: list[Burst] = []
    for index, node in enumerate(graph.nodes):
        operands = [~result[ref.node] if ref.negated else result[ref.node] for ref in node.operands]
        windowed = node.kind in (Kind.FINALLY, Kind.ONCE)
        period = max(operands[0].period, node.upper - node.lower + 2) if windowed else 2
        most = delays[index].burst + 1
        if not waits[index]:
            result.append(Burst(period=period))
        elif not any(waits[ref.node] for ref in node.operands):
            result.append(Burst(most, 1 if node.kind is Kind.FINALLY else most, 1, period))
        else:
            late = _late(graph, node, operands, [delays[ref.node] for ref in node.operands], waits, most)
            counts = late.true_steps, late.false_steps, late.pieces
            true_steps, false_steps, pieces = (max(1, min(count, most)) for count in counts)
            result.append(Burst(true_steps, false_steps, pieces, period, late.reads))
    return result


def _late(
    graph: Graph, node: Node, operands: list[Burst], delays: list[Delay], waits: Sequence[bool], most: int
) -> Burst:
    first = operands[0]
    if node.kind is Kind.FINALLY:
        # Its true runs are long, and so few. Between two of them, the false steps go as one piece.
        runs = 2 * ((first.true_steps + first.false_steps) // (node.upper - node.lower + 2)) + 1
        pieces = 1 if first.pieces == 1 else min(first.pieces, runs + first.pieces // 2 + 1)
        return Burst(most, first.false_steps, pieces, reads=first.pieces)
    if node.kind is Kind.ONCE:
        # It runs ahead of its operand by one piece, and a lower bound leaves a stretch of the ring to read.
        held = first.pieces_in(min(most, node.lower)) if node.lower else 0
        return Burst(most, most, first.pieces + held + 1, reads=first.pieces + held)
    if node.kind is Kind.STREAM_AND and waits[node.operands[0].node] != waits[node.operands[1].node]:
        late = int(waits[node.operands[1].node])
        refs = node.operands[1 - late], node.operands[late]
        return _prompt_and_late(graph, *refs, operands[1 - late], operands[late], most)
    if node.kind is Kind.STREAM_AND:
        return _both_late(graph, node, operands, delays, most)
    # Each operand brings its new pieces, and a sibling that catches up may release all of its backlog.
    worst = sorted([0, *(delay.worst for delay in delays)])
    lower = node.lower * node.kind.looks_back
    backlogs = [
        operand.pieces_in(
            max(max(worst[-2] if delay.worst == worst[-1] else worst[-1], lower) - delay.best, 0)
        )
        for operand, delay in zip(operands, delays, strict=True)
    ]
    # The operand that is furthest behind has none, unless a lower bound holds them all back.
    reads = sum(operand.pieces for operand in operands) + sum(backlogs) - (0 if lower else min(backlogs))
    pieces = reads + (node.kind.looks_back or node.kind.looks_ahead)
    if node.kind is Kind.UNTIL and first.pieces == 1 and not waits[node.operands[1].node]:
        pieces = min(pieces, _until_prompt_goal(node, first, operands[1], delays[0].worst + 1))
    return Burst(most, most, pieces, reads=reads)


def _until_prompt_goal(node: Node, p: Burst, q: Burst, held: int) -> int:
    """The pieces of `p U q`, where a row brings one piece of a late p, for which `held` steps of q wait.

    If that piece is true, each false run of q goes out with the true run after it. If it is false, the result
    follows q for as long as it lasts."""
    if_true = (q.pieces_in(held) + 1) // 2
    if_false = q.pieces_in(min(p.false_steps, held)) + 2
    word_ends = -(-held // _WORD_STEPS)
    expired_windows = held // (node.upper - node.lower + 2) + 1
    return max(if_true, if_false) + word_ends + expired_windows


def _both_late(graph: Graph, node: Node, operands: list[Burst], delays: list[Delay], most: int) -> Burst:
    """An "and" waits only where one side is true. The other side's true steps then let it read on, and after
    them it runs ahead for as long as the first is false."""
    released = []
    for held, waited in ((0, 1), (1, 0)):
        ref, source = node.operands[held], graph.nodes[node.operands[held].node]
        backlog = max(delays[waited].worst - delays[held].best, 0)
        # F is false only once its whole window is, so a backlog that starts with that is shorter.
        of_false = max(backlog - (source.upper - source.lower), 0) if source.kind is Kind.FINALLY else backlog
        from_true, from_false = (of_false, backlog) if ref.negated else (backlog, of_false)
        exposed = operands[held].pieces_in(min(from_true, operands[waited].true_steps))
        ahead = min(from_false, from_false // _WORD_STEPS + 2) if from_true else 0
        released.append(exposed + ahead)
    pieces = operands[0].pieces + operands[1].pieces + max(released)
    return Burst(most, most, pieces, reads=pieces)


def _prompt_and_late(graph: Graph, prompt: Ref, late: Ref, held: Burst, waited: Burst, most: int) -> Burst:
    """The form of every `p -> F q`. Only where the late side is true must the steps of the other be read."""
    source = graph.nodes[late.node]
    # While `p U q` waits, p has been true, and while `F q` waits, q has been false.
    constant = (
        source.kind.looks_ahead
        and source.lower == 0
        and prompt.node in (operand.node for operand in source.operands)
        and waited.pieces == 1
    )
    through_words = most // _WORD_STEPS + 2
    exposed = through_words if constant else held.pieces_in(waited.true_steps)
    # After that, it runs ahead of the late side for as long as the other is false.
    pieces = waited.pieces - 1 + exposed + (1 if constant or exposed > through_words else through_words)
    return Burst(waited.true_steps, most, pieces, reads=pieces)
