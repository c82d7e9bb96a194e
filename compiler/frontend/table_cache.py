"""Keeps Lark's parser tables between runs. Building them takes longer than most compiles."""

import os
import sys
import zlib
from collections.abc import Callable
from contextlib import suppress

import lark

from mltlkit.common.version import VERSION

_CHECKSUM_BYTES = 4


def cached_parser(language: str, grammar: str, build: Callable[[str | bool], lark.Lark]) -> lark.Lark:
    """`build` takes the value of Lark's `cache` option.

    Lark trusts any file that unpickles, so one flipped bit could change the language for good. A checksum
    therefore follows the pickles, where Lark does not read, and a file that fails it is built again.
    """
    folder = _private_folder()
    if folder is None:
        return build(False)
    origin = zlib.crc32(f"{grammar}{lark.__version__}{sys.version_info[:2]}".encode())
    path = os.path.join(folder, f"{language}-{VERSION}-{origin:08x}.lark")
    if _is_intact(path):
        return build(path)
    draft = f"{path}.{os.urandom(8).hex()}.part"
    try:
        parser = build(draft)
        with suppress(OSError):
            with open(draft, "r+b") as file:
                file.write(_checksum(file.read()))
            os.replace(draft, path)
    finally:
        with suppress(OSError):
            os.remove(draft)
    return parser


def _checksum(tables: bytes) -> bytes:
    return zlib.crc32(tables).to_bytes(_CHECKSUM_BYTES, "little")


def _is_intact(path: str) -> bool:
    try:
        with open(path, "rb") as file:
            content = file.read()
    except OSError:
        return False
    tables = content[:-_CHECKSUM_BYTES]
    return bool(tables) and _checksum(tables) == content[-_CHECKSUM_BYTES:]


def _private_folder() -> str | None:
    """The tables are a pickle, so they must be in a folder that nobody else can write to.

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
