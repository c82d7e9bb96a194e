"""Reading users' files, and replacing files whole or not at all."""

import os

from mltlkit.common.errors import Error
from mltlkit.common.limits import MAX_FILE_BYTES
from mltlkit.common.source import Source

PathLike = str | os.PathLike[str]


def read_bytes(path: PathLike, limit: int = MAX_FILE_BYTES) -> bytes:
    try:
        with open(path, "rb") as file:
            content = file.read(limit + 1)
    except OSError as error:
        raise Error(f"{path}: {error.strerror}") from None
    if len(content) > limit:
        raise Error(f"{path}: the file is larger than the limit of {limit >> 20} MiB")
    return content


def as_source(name: str, text: str) -> Source:
    """Drops a byte-order mark and makes every line end a line feed."""
    return Source(name, text.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n"))


def decode_source(name: str, content: bytes) -> Source:
    # Only comments may hold bytes that are not UTF-8; anywhere else U+FFFD is reported as a stray character.
    return as_source(name, content.decode("utf-8", errors="replace"))


def read_source(path: PathLike, limit: int = MAX_FILE_BYTES) -> Source:
    return decode_source(os.fspath(path), read_bytes(path, limit))


def write_file(path: PathLike, content: bytes | str) -> None:
    """Leaves the old file as it was if anything fails."""
    data = content.encode() if isinstance(content, str) else content
    # A device or pipe, such as /dev/null, must be written to rather than replaced.
    in_place = os.path.exists(path) and not os.path.isfile(path)
    target = os.path.realpath(path)
    draft = os.fspath(path) if in_place else f"{target}.{os.getpid()}.part"
    try:
        with open(draft, "wb") as file:
            file.write(data)
        if not in_place:
            os.replace(draft, target)
    except OSError as error:
        raise Error(f"{path}: cannot write: {error.strerror}") from None
    finally:
        if not in_place and os.path.exists(draft):
            os.remove(draft)
