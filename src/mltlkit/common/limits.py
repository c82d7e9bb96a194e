"""The sizes past which input is refused. docs/limits.md lists them with the C layer's own."""

MAX_FILE_BYTES = 64 << 20
MAX_BOUND = 2**32 - 1
MAX_NESTING = 1_000
MAX_NODES = 200_000
MAX_COUNTED_ELEMENTS = 65_535
MAX_ARENA_BYTES = 1 << 30
