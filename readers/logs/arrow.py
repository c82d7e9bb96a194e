"""Parquet and Arrow files, through pyarrow. Only the columns that are asked for are read.

A struct's member is the column `pose.x`, and a list's element is `q[0]`.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import lru_cache
from typing import Any

import pyarrow as pa
from pyarrow import compute, ipc, parquet

from mltlkit.common.errors import TraceError
from mltlkit.readers.arrays import Columns

_MOST_ELEMENTS = 1024  # of a list
_EXAMPLE_ROWS = 1000  # the longest list in these says how many elements a column of lists has

_Path = tuple[str | int, ...]


@contextmanager
def _reporting(name: str, title: str) -> Iterator[None]:
    try:
        yield
    except (pa.ArrowException, OSError, ValueError) as error:
        raise TraceError(f"{name}: error: this {title} file is damaged or cut off: {error}") from None


def parquet_columns(path: str, name: str) -> Columns:
    @_reporting(name, "Parquet")
    def read(column: str) -> Any:
        with parquet.ParquetFile(path) as file:
            return file.read([column]).column(column)

    with _reporting(name, "Parquet"), parquet.ParquetFile(path) as file:
        lists = [field.name for field in file.schema_arrow if _has_list(field.type)]
        first = next(file.iter_batches(_EXAMPLE_ROWS, columns=lists), None) if lists else None
        return _flattened(file.schema_arrow, first, read, file.metadata.num_rows)


def arrow_columns(path: str, name: str) -> Columns:
    """The file format, which Feather is too, or the stream format."""

    def batches(included: list[int]) -> Iterator[Any]:
        options = ipc.IpcReadOptions(included_fields=included)
        with pa.OSFile(path) as file:
            is_stream = file.read(6) != b"ARROW1"
            file.seek(0)
            if is_stream:
                yield from ipc.open_stream(file, options=options)
            else:
                reader = ipc.open_file(file, options=options)
                yield from map(reader.get_batch, range(reader.num_record_batches))

    @_reporting(name, "Arrow")
    def read(column: str) -> Any:
        at = schema.names.index(column)
        return pa.chunked_array([batch.column(0) for batch in batches([at])])

    with _reporting(name, "Arrow"):
        first = next((batch for batch in batches([]) if batch.num_rows), None)
        if first is None:
            raise TraceError(f"{name}: error: this Arrow file has no rows")
        schema = first.schema
        return _flattened(schema, first, read, sum(batch.num_rows for batch in batches([0])))


def _is_list(kind: Any) -> bool:
    return bool(pa.types.is_list(kind) or pa.types.is_large_list(kind) or pa.types.is_fixed_size_list(kind))


def _has_list(kind: Any) -> bool:
    return _is_list(kind) or (pa.types.is_struct(kind) and any(_has_list(member.type) for member in kind))


def _leaves(name: str, path: _Path, examples: Any) -> Iterator[tuple[str, _Path]]:
    if pa.types.is_struct(examples.type):
        for at, member in enumerate(examples.type):
            inner = compute.struct_field(examples, [at])
            yield from _leaves(f"{name}.{member.name}", (*path, member.name), inner)
    elif _is_list(examples.type):
        longest = compute.max(compute.list_value_length(examples)).as_py() or 1
        inner = compute.list_flatten(examples)
        for index in range(min(getattr(examples.type, "list_size", longest), _MOST_ELEMENTS)):
            yield from _leaves(f"{name}[{index}]", (*path, index), inner)
    else:
        yield name, path


def _flattened(schema: Any, first: Any, read: Callable[[str], Any], rows: int) -> Columns:
    leaves: list[tuple[str, _Path]] = []
    for field in schema:
        if first is not None and _has_list(field.type):
            examples = first.column(first.schema.names.index(field.name))[:_EXAMPLE_ROWS]
        else:
            examples = pa.nulls(0, field.type)
        leaves += _leaves(field.name, (field.name,), examples)
    whole = lru_cache(maxsize=1)(read)  # the elements of one list are asked for in a row

    def at(position: int) -> Any:
        top, *steps = leaves[position][1]
        column = whole(top)
        for step in steps:
            if isinstance(step, str):
                column = compute.struct_field(column, step)
            else:  # a list that is too short gives a missing value
                column = compute.list_element(compute.list_slice(column, step, step + 1, 1, True), 0)
        if pa.types.is_dictionary(column.type):
            return column.cast(column.type.value_type)
        # Through text, since pyarrow's own conversion does not always give the nearest double.
        return column.cast(pa.string()).cast(pa.float64()) if pa.types.is_decimal(column.type) else column

    return Columns([name for name, _ in leaves], at, rows, is_file=True)
