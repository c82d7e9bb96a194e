"""Keeps the parser tables between runs. Building them takes longer than most compiles."""

import marshal
import os
import sys
import zlib
from collections.abc import Sequence
from contextlib import suppress

from mltlkit.common.errors import Error
from mltlkit.common.files import read_bytes, write_file
from mltlkit.common.version import VERSION
from mltlkit.compiler.frontend.tables import LAYOUT, Tables, build_tables

_CHECKSUM_BYTES = 4


def cached_tables(language: str, grammar: str, starts: Sequence[str]) -> Tables:
    """One flipped bit could change the language for good, so a file that fails its checksum is rebuilt."""
    folder = _private_folder()
    if folder is None:
        return build_tables(grammar, starts)
    origin = zlib.crc32(f"{LAYOUT}{grammar}{starts}{sys.version_info[:2]}".encode())
    path = os.path.join(folder, f"{language}-{VERSION}-{origin:08x}.tables")
    with suppress(Error):
        content = read_bytes(path)
        stored = content[:-_CHECKSUM_BYTES]
        if stored and _checksum(stored) == content[-_CHECKSUM_BYTES:]:
            return Tables(*marshal.loads(stored))
    tables = build_tables(grammar, starts)
    stored = marshal.dumps(tuple(tables))
    with suppress(Error, OSError):  # another thread may be writing the same file
        write_file(path, stored + _checksum(stored))
    return tables


def _checksum(tables: bytes) -> bytes:
    return zlib.crc32(tables).to_bytes(_CHECKSUM_BYTES, "little")


def _private_folder() -> str | None:
    """The tables decide how a spec is read, so they must be in a folder that nobody else can write to.

    It is not inside the package, because pip would leave it behind, and the leftover folder would hide a
    later editable install.
    """
    home = os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache")
    folder = os.path.join(home, "mltlkit")
    if not os.path.isabs(folder):
        return None
    try:
        os.makedirs(folder, mode=0o700, exist_ok=True)
        status = os.stat(folder)
    except OSError:
        return None
    # Windows has no owner or mode bits to ask; a user's profile is closed to others there.
    private = sys.platform == "win32" or (status.st_uid == os.geteuid() and not status.st_mode & 0o022)
    return folder if private and os.access(folder, os.W_OK) else None
