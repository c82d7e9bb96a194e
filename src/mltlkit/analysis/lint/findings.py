"""What lint reports."""

from enum import Enum
from typing import NamedTuple

from mltlkit.common.source import Span


class Kind(Enum):
    NEVER_HOLDS = "never-holds"
    NEVER_FAILS = "never-fails"
    DEAD_TRIGGER = "dead-trigger"
    CONTRADICTION = "contradiction"
    UNUSED_INPUT = "unused-input"
    UNUSED_DEFINE = "unused-define"
    DUPLICATE_DEFINE = "duplicate-define"
    CHAINED_IMPLICATION = "chained-implication"
    UNKNOWN = "unknown"


class Finding(NamedTuple):
    kind: Kind
    message: str
    span: Span | None
