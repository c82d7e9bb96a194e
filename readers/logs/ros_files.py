"""Finding a recording's files, and mending copies of those that were never closed.

A recorder writes its index last, so a crash leaves none, and rosbags then reads nothing.
"""

import os
import shutil
import sqlite3
import struct
from collections.abc import Iterator
from contextlib import closing
from io import BytesIO
from pathlib import Path
from typing import BinaryIO

from rosbags import rosbag1
from rosbags.interfaces import Connection
from rosbags.rosbag1.reader import Header, RecordType, decompressors, read_bytes, read_uint32
from rosbags.typesys.msg import normalize_msgtype

from mltlkit.readers.formats import MCAP_MAGIC, ROS1_MAGIC, first_bytes

_MCAP_RECORD = struct.Struct("<BQ")  # its kind and length
_MCAP_FOOTER, _MCAP_DATA_END = 0x02, 0x0F
# The end of the data, with no checksum, and a footer that says that there is no summary.
_MCAP_ENDING = (
    _MCAP_RECORD.pack(_MCAP_DATA_END, 4) + bytes(4) + _MCAP_RECORD.pack(_MCAP_FOOTER, 20) + bytes(20)
)


def readable_files(path: Path, scratch: Path) -> tuple[list[Path], bool]:
    """What to give to rosbags, and whether any of it was cut off. Copies go into `scratch`."""
    if not path.is_dir():
        files = [path]
    else:
        files = [each for each in path.iterdir() if each.suffix in (".mcap", ".db3")]
        files.sort(key=lambda file: (len(file.name), file.name))  # run_9 before run_10
        if (path / "metadata.yaml").exists() and not any(
            _is_open_mcap(each) or _is_open_database(each) for each in files
        ):
            if any(map(_breaks_uri, files)):
                path = Path(shutil.copytree(path, scratch / "bag"))
            return [path], False
    found = [_readable_file(file, scratch / str(number)) for number, file in enumerate(files)]
    return [file for file, _ in found], any(is_cut for _, is_cut in found)


def _readable_file(path: Path, stem: Path) -> tuple[Path, bool]:
    start = first_bytes(str(path))
    is_ros1 = start.startswith(ROS1_MAGIC)
    copy = stem.with_suffix(".bag" if is_ros1 else ".mcap" if start.startswith(MCAP_MAGIC) else ".db3")
    if is_ros1 and _is_open_bag(path):
        _rewrite_bag(path, copy)
    elif _is_open_mcap(path):
        _close_mcap(path, copy)
    elif _is_open_database(path):
        _close_database(path, copy)
    else:
        # rosbags goes by the suffix alone.
        is_fit = path.suffix == copy.suffix and not _breaks_uri(path)
        return path if is_fit else Path(shutil.copyfile(path, copy)), False
    return copy, True


def _breaks_uri(path: Path) -> bool:
    """rosbags gives SQLite the path as a URI, with nothing escaped."""
    return path.suffix == ".db3" and any(mark in str(path) for mark in "#?%")


def _write_ahead_log(database: Path) -> Path:
    return database.with_name(f"{database.name}-wal")


def _is_open_database(path: Path) -> bool:
    """Until it is closed, SQLite may keep the latest messages in a second file, which rosbags ignores."""
    return bool(first_bytes(str(_write_ahead_log(path))))


def _close_database(path: Path, copy: Path) -> None:
    shutil.copyfile(path, copy)
    shutil.copyfile(_write_ahead_log(path), _write_ahead_log(copy))
    with closing(sqlite3.connect(copy)) as database:
        database.execute("PRAGMA wal_checkpoint(TRUNCATE)")


def _is_open_mcap(path: Path) -> bool:
    with path.open("rb") as file:
        start, size = file.read(len(MCAP_MAGIC)), file.seek(0, os.SEEK_END)
        file.seek(max(0, size - len(MCAP_MAGIC)))
        return start == MCAP_MAGIC and file.read() != MCAP_MAGIC


def _close_mcap(path: Path, copy: Path) -> None:
    shutil.copyfile(path, copy)
    with copy.open("r+b") as file:
        size, end = file.seek(0, os.SEEK_END), file.seek(len(MCAP_MAGIC))
        while len(head := file.read(_MCAP_RECORD.size)) == _MCAP_RECORD.size:
            kind, length = _MCAP_RECORD.unpack(head)
            if kind in (0, _MCAP_FOOTER, _MCAP_DATA_END) or file.tell() + length > size:
                break
            end = file.seek(length, os.SEEK_CUR)
        file.truncate(file.seek(end))
        file.write(_MCAP_ENDING + MCAP_MAGIC)


def _is_open_bag(path: Path) -> bool:
    """The first record says where the index is, and how many records it has."""
    with path.open("rb") as file:
        try:
            file.readline()
            header = Header.read(file, RecordType.BAGHEADER)
            if header.get("encryptor"):
                return False  # for rosbags to refuse by name
            if not file.seek(header.get_uint64("index_pos")):
                return True
            for _ in range(header.get_uint32("conn_count") + header.get_uint32("chunk_count")):
                Header.read(file)
                read_bytes(file, read_uint32(file))
        except (rosbag1.ReaderError, ValueError, OSError):
            return True
    return False


def _records(file: BinaryIO) -> Iterator[tuple[Header, bytes]]:
    """Those of a ROS 1 bag, with the records of each chunk in its place, up to the first that is cut off."""
    try:
        while True:
            header, size = Header.read(file), read_uint32(file)
            if header.get_uint8("op") != RecordType.CHUNK:
                yield header, read_bytes(file, size)
            elif (compression := header.get_string("compression")) != "none":
                yield from _records(BytesIO(decompressors[compression](read_bytes(file, size))))
            # The records of a plain chunk simply follow, even if its size was never filled in.
    except (rosbag1.ReaderError, KeyError, ValueError, OSError, RuntimeError):
        return


def _rewrite_bag(path: Path, copy: Path) -> None:
    connections: dict[int, Connection] = {}
    with path.open("rb") as file, rosbag1.Writer(copy) as writer:
        file.readline()
        for header, content in _records(file):
            kind = header.get_uint8("op")
            if kind == RecordType.CONNECTION and header.get_uint32("conn") not in connections:
                about = Header.read(BytesIO(struct.pack("<I", len(content)) + content))
                connections[header.get_uint32("conn")] = writer.add_connection(
                    header.get_string("topic"),
                    normalize_msgtype(about.get_string("type")),
                    msgdef=about.get_string("message_definition"),
                    md5sum=about.get_string("md5sum"),
                    callerid=str(len(connections)),  # two publishers of one topic must differ in something
                )
            elif kind == RecordType.MSGDATA and header.get_uint32("conn") in connections:
                writer.write(connections[header.get_uint32("conn")], header.get_time("time"), content)
