"""ROS 1 and ROS 2 bags and MCAP files, through rosbags. A field is `/topic.member.member[2]`."""

import tempfile
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from rosbags.highlevel import AnyReader, AnyReaderError
from rosbags.typesys import Stores, get_typestore

from mltlkit.monitor_c.times import MAX_TIME
from mltlkit.readers.logs.ros_fields import Hop, getter, hops_of, scalar_paths, scalar_type
from mltlkit.readers.logs.ros_files import readable_files
from mltlkit.readers.logs.ros_order import messages_in_file_order
from mltlkit.readers.timing.log import BinaryLog, Samples, Series, Times

_DTYPES = {"byte": "i2", "octet": "u1", "char": "i2", "string": "O", "wstring": "O"}
_PIECE = 4096  # messages, whose values are Python objects until they are packed
_YEAR = 365 * 86_400 * 10**9


class _Field:
    def __init__(self, hops: Sequence[Hop], kind: str) -> None:
        self.get = getter(hops)
        self.dtype = np.dtype(_DTYPES.get(kind, kind))
        self.pending: list[Any] = []
        self.pieces = [np.empty(0, self.dtype)]
        self.absent: list[int] = []  # the messages whose array is too short to have it


class _Topic:
    def __init__(self) -> None:
        self.fields: dict[str, _Field] = {}
        self.pending: list[int] = []
        self.pieces = [np.empty(0, np.uint64)]
        self.count = 0

    def take(self, time: int, message: object) -> None:
        for field in self.fields.values():
            try:
                field.pending.append(field.get(message))
            except IndexError:
                field.absent.append(self.count)
        self.pending.append(time)
        self.count += 1
        if not self.count % _PIECE:
            self.pack()

    def pack(self) -> None:
        self.pieces.append(np.array(self.pending, np.uint64))
        self.pending.clear()
        for field in self.fields.values():
            field.pieces.append(np.array(field.pending, field.dtype))
            field.pending.clear()


class RosLog(BinaryLog):
    def __init__(self, path: str, name: str) -> None:
        super().__init__(name)
        self._path = Path(path)

    def fields(self, names: Collection[str] | None) -> dict[str, Samples]:
        with self._open() as bag:
            topics = self._choose(bag, list(self._all_names(bag)) if names is None else names)
            self._collect(bag, topics)
        found = {}
        for name, topic in topics.items():
            topic.pack()
            recorded = np.minimum(np.concatenate(topic.pieces), MAX_TIME).astype(np.int64)
            series = Series(name, recorded)
            for path, field in topic.fields.items():
                times = np.delete(recorded, field.absent) if field.absent else recorded
                found[path] = Samples(series, times, np.concatenate(field.pieces))
                if field.absent and names is not None:
                    self.warn(
                        f"{len(field.absent):,} of the {topic.count:,} messages of {name} are too short to "
                        f"have {path}, which keeps its last value there"
                    )
        return found

    def field_names(self) -> list[str]:
        with self._open() as bag:
            return list(self._all_names(bag))

    def is_unset(self, times: Times) -> NDArray[np.bool_]:
        # A simulation's clock does start at 0.
        unset: NDArray[np.bool_] = (times == 0) & (times.max(initial=0) > _YEAR)
        return unset

    @contextmanager
    def _open(self) -> Iterator[AnyReader]:
        with ExitStack() as stack:
            scratch = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="mltlkit-")))
            try:
                paths, is_cut = readable_files(self._path, scratch)
                try:
                    bag = stack.enter_context(AnyReader(paths))
                except AnyReaderError as error:
                    if "no type definitions" not in str(error):
                        raise
                    # Before Iron, ROS 2 did not store them. The standard types are slow to load.
                    bag = stack.enter_context(
                        AnyReader(paths, default_typestore=get_typestore(Stores.LATEST))
                    )
            except Exception as error:  # rosbags and the libraries under it raise many kinds
                raise self.error(f"this bag cannot be read: {str(error) or 'it is damaged'}") from None
            if is_cut:
                self.warn("the recording was cut off before it was closed; it is checked up to there")
            yield bag

    def _all_names(self, bag: AnyReader) -> Iterator[str]:
        for topic, connection in sorted({each.topic: each for each in bag.connections}.items()):
            try:
                _, _, content = next(messages_in_file_order(bag, [connection]))
                example = bag.deserialize(content, connection.msgtype)
            except Exception:  # it has no message, or none that can be read
                example = None
            yield from (
                f"{topic}.{path}"
                for path in scalar_paths(bag.typestore.fielddefs, connection.msgtype, example)
            )

    def _choose(self, bag: AnyReader, names: Collection[str]) -> dict[str, _Topic]:
        kinds = defaultdict(set)
        for connection in bag.connections:
            kinds[connection.topic].add(connection.msgtype)
        topics: dict[str, _Topic] = defaultdict(_Topic)
        for name in names:
            written, *members = name.split(".")
            spellings = written, f"/{written}", written.removeprefix("/")
            topic = next((each for each in spellings if each in kinds), None)
            if topic is None or (hops := hops_of(members)) is None:
                continue
            if unknown := kinds[topic] - set(bag.typestore.fielddefs):
                raise self.error(
                    f"the bag does not define {min(unknown)}, the type of {topic}; `ros2 bag convert`, where "
                    "that type is installed, writes one that does"
                )
            scalars = {scalar_type(bag.typestore.fielddefs, kind, hops) for kind in kinds[topic]}
            if len(scalars) == 1 and (scalar := scalars.pop()):
                topics[topic].fields[name] = _Field(hops, scalar)
        return topics

    def _collect(self, bag: AnyReader, topics: dict[str, _Topic]) -> None:
        connections = [connection for connection in bag.connections if connection.topic in topics]
        unreadable = 0
        try:
            for connection, time, content in messages_in_file_order(bag, connections):
                try:
                    message = bag.deserialize(content, connection.msgtype)
                except (AnyReaderError, ValueError):
                    unreadable += 1
                else:
                    topics[connection.topic].take(max(time, 0), message)
        except Exception as error:  # as above
            self.warn(f"the bag is damaged ({error}); it is checked up to there")
        if unreadable:
            self.warn(f"left out {unreadable:,} damaged messages")
