"""A bag's messages in the order of the file.

rosbags sorts them by time, which would weave two runs of a simulation together, with no sign, where its
clock restarts. It also passes over an MCAP chunk that has no index, although indexes are optional.
"""

from collections.abc import Collection, Iterator, Sequence
from functools import partial
from operator import attrgetter
from typing import Any

from rosbags.interfaces import Connection
from rosbags.rosbag2.storage_mcap import McapReader

Message = tuple[Connection, int, bytes]  # with its time of recording


def messages_in_file_order(bag: Any, connections: Sequence[Connection]) -> Iterator[Message]:
    for reader in bag.readers:
        owner = reader.storage if bag.is2 else reader
        if not (own := [connection for connection in connections if connection.owner is owner]):
            continue
        if bag.is2:
            # A folder's reader is kept, since it matches up its files' connections and unpacks messages.
            for file in getattr(owner, "storages", [owner]):
                vars(file)["messages"] = partial(_mcap if isinstance(file, McapReader) else _database, file)
            yield from reader.messages(own)
        else:
            yield from _ros1(reader, own)


def _ros1(reader: Any, connections: Sequence[Connection]) -> Iterator[Message]:
    """rosbags merges the connections' indexes by time, but takes a single one as it is."""
    indexes = reader.indexes
    entries = [entry for connection in connections for entry in indexes[connection.id]]
    entries.sort(key=attrgetter("chunk_pos", "offset"))
    reader.indexes = {connection.id: [] for connection in connections} | {connections[0].id: entries}
    try:
        yield from reader.messages(connections)
    finally:
        reader.indexes = indexes


def _mcap(file: Any, connections: Collection[Connection], *_: object) -> Iterator[Message]:
    whole = file.data_start, file.data_end
    stretches = [
        (chunk.chunk_start_offset, chunk.chunk_start_offset + chunk.chunk_length)
        for chunk in file.chunks
        if not chunk.message_index_offsets or any(chunk.channel_count.get(each.id) for each in connections)
    ]
    try:
        for stretch in sorted(stretches) if file.chunks else [whole]:
            file.data_start, file.data_end = stretch
            yield from file.messages_scan(connections)
    finally:
        file.data_start, file.data_end = whole


def _database(file: Any, connections: Collection[Connection], *_: object) -> Iterator[Message]:
    by_id = {connection.id: connection for connection in connections}
    topics = ",".join("?" * len(by_id))
    query = f"SELECT topic_id, timestamp, data FROM messages WHERE topic_id IN ({topics}) ORDER BY id"
    return ((by_id[topic], time, data) for topic, time, data in file.dbconn.execute(query, list(by_id)))
