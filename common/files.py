"""Reading users' files, and replacing files whole or not at all."""

import os
from collections.abc import Iterator, Mapping

from mltlkit.common.errors import Error
from mltlkit.common.limits import MAX_FILE_BYTES
from mltlkit.common.source import Source

PathLike = str | os.PathLike[str]
Content = bytes | str | os.PathLike[str]  # a path object stands for a copy of that file


def read_bytes(path: PathLike, limit: int = MAX_FILE_BYTES) -> bytes:
    try:
        with open(path, "rb") as file:
            content = file.read(limit + 1)
    except OSError as error:
        raise Error(f"{path}: {error.strerror}") from None
    except ValueError:
        raise Error(f"{os.fspath(path)!r}: error: a file's name cannot hold a NUL character") from None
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


def write_file(path: PathLike, content: Content) -> None:
    write_files({os.fspath(path): content})


def write_files(contents: Mapping[str, Content], *, replace: bool = True) -> None:
    """Replaces no file until all are written, so a full disk leaves the old ones as they were.

    Without `replace`, a file that exists is an error, and none of the others is left behind.
    """
    drafts: dict[str, str] = {}
    unfinished: list[str] = []
    try:
        for path, content in contents.items():
            # A device or pipe, such as /dev/null, must be written to rather than replaced.
            if replace and (os.path.isfile(path) or not os.path.exists(path)):
                drafts[path] = f"{os.path.realpath(path)}.{os.getpid()}.part"
            with open(drafts.get(path, path), "wb" if replace else "xb") as file:
                if path in drafts or not replace:
                    unfinished.append(file.name)
                if os.path.isfile(path):
                    os.chmod(file.name, os.stat(path).st_mode & 0o777)
                file.writelines(_pieces(content))
        for path, draft in drafts.items():
            os.replace(draft, os.path.realpath(path))
        unfinished.clear()
    except BrokenPipeError:
        raise
    except FileExistsError:
        raise Error(f"{path}: the file exists, so nothing was written; choose another folder") from None
    except OSError as error:
        raise Error(f"{path}: cannot write: {error.strerror}") from None
    finally:
        for name in filter(os.path.exists, unfinished):
            os.remove(name)


def _pieces(content: Content) -> Iterator[bytes]:
    if isinstance(content, str | bytes):
        yield content.encode() if isinstance(content, str) else content
        return
    try:
        with open(content, "rb") as original:
            yield from iter(lambda: original.read(1 << 20), b"")
    except OSError as error:
        raise Error(f"{content}: {error.strerror}") from None


def write_tree(folder: PathLike, contents: Mapping[str, Content], *, replace: bool = True) -> None:
    """`write_files` for paths relative to a folder, which is made if need be."""
    placed = {os.path.join(folder, name): content for name, content in contents.items()}
    for path in placed:
        try:
            os.makedirs(os.path.dirname(path) or os.curdir, exist_ok=True)
        except OSError as error:
            raise Error(f"{error.filename}: cannot make the folder: {error.strerror}") from None
    write_files(placed, replace=replace)


def same_file(one: PathLike, other: PathLike) -> bool:
    """Either may not exist yet."""
    if os.path.exists(one) and os.path.exists(other):
        return os.path.samefile(one, other)
    return os.path.realpath(one) == os.path.realpath(other)
