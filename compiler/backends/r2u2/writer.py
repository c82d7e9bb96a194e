"""From a specification to a `spec.bin` on which R2U2 4.2's unmodified monitor gives the right verdicts."""

from collections.abc import Iterator

from mltlkit.common.errors import CompileError, Diagnostic
from mltlkit.common.limits import MAX_ARENA_BYTES
from mltlkit.common.operators import Type
from mltlkit.common.specification import Role, Specification
from mltlkit.compiler.backends.r2u2.bounds import Bound, R2u2Binary, measure
from mltlkit.compiler.backends.r2u2.instructions import Assembly, Label, StreamCode
from mltlkit.compiler.backends.r2u2.listing import listing
from mltlkit.compiler.backends.r2u2.lowering import Lowering
from mltlkit.compiler.backends.r2u2.packing import pack
from mltlkit.compiler.backends.r2u2.timing import queue_lengths
from mltlkit.compiler.options import Options

_SLOT_BYTES = 4


def encode_specification(specification: Specification, options: Options, booleanizer: bool) -> R2u2Binary:
    """`booleanizer` asks for one even where every input is a plain truth value.

    The instructions follow the formulas as written, so `options.rewrite` and `options.cse` change nothing.
    """
    lowering = Lowering(specification, booleanizer)
    streams, timings = lowering.network.streams, lowering.network.timings
    lengths = [length + options.extra_steps for length in queue_lengths(streams, timings)]
    if sum(lengths) * _SLOT_BYTES > MAX_ARENA_BYTES:
        raise CompileError.at(
            lowering.origins[lengths.index(max(lengths))],
            f"R2U2's monitor would need more than the limit of {MAX_ARENA_BYTES >> 20} MiB for its queues;"
            f" the longest, of {max(lengths):,} slots, holds the verdicts of this formula",
        )
    labels = _labels(specification) if options.aux else []
    assembly = Assembly(lowering.booleanizer.instructions(), streams, lengths, labels)
    columns = max((it.column + 1 for it in specification.signals if it.column is not None), default=0)
    verdicts = [
        timing.spread for it, timing in zip(streams, timings, strict=True) if it.code is StreamCode.RETURN
    ]
    bounds = measure(assembly, columns, verdicts)
    warnings = [*lowering.warnings, *_trace_warnings(specification), *_capacity_warnings(bounds)]
    # A body is lowered once for each element of its set, but deserves one warning.
    texts = dict.fromkeys(warning.render("warning") for warning in warnings)
    return R2u2Binary(pack(assembly), listing(assembly), tuple(texts), bounds)


def _labels(specification: Specification) -> list[Label]:
    """In the order of their ids, since the monitor finds them by position."""
    requirements = specification.requirements
    contracts = [
        Label(it.name, (it.id, it.id + 1, it.id + 2)) for it in requirements if it.role is Role.ACTIVE
    ]
    return [Label(it.label, (it.id,)) for it in requirements] + contracts


def _trace_warnings(specification: Specification) -> Iterator[Diagnostic]:
    floats = [signal for signal in specification.used_signals() if signal.type is Type.FLOAT]
    if floats:
        yield Diagnostic(
            f"R2U2's CSV reader misreads a cell of a float such as `{floats[0].name}` unless it has a decimal"
            " point: write 5.0 and 1.0e-3, not 5 and 1e-3; it cannot read nan or inf"
        )


def _capacity_warnings(bounds: tuple[Bound, ...]) -> Iterator[Diagnostic]:
    for always_used, build in ((True, "default build"), (False, "build with labels")):
        exceeded = [
            f"R2U2_{bound.name} is {bound.default}, and {bound.needed} are needed"
            for bound in bounds
            if bound.needed > bound.default and bound.always_used is always_used and ".h" in bound.suffixes
        ]
        if exceeded:
            yield Diagnostic(
                f"this binary overruns the memory of R2U2's {build} ({'; '.join(exceeded)}):"
                " build its monitor with the file that --write-bounds writes"
            )
