"""Writing small binary logs: ULog and DataFlash by their documented layouts, and bags through rosbags."""

import json
import struct

import numpy as np

from mltlkit.common.source import Source
from mltlkit.compiler.frontend.reader import parse_specification
from mltlkit.readers.opening import open_source
from mltlkit.readers.source import ReadOptions
from support.checking import mltlkit

MS = 10**6


def specification(period, inputs, formulas=None):
    """By default every input is used."""
    if formulas is None:
        names = [
            each.name for each in parse_specification(Source("s", f"INPUT {inputs} FTSPEC true;")).signals
        ]
        formulas = " ".join(f"{name} == {name};" for name in names)
    return parse_specification(Source("spec.c2po", f"PERIOD {period}; INPUT {inputs} FTSPEC {formulas}"))


def sampled(trace, period, inputs, formulas=None, **options):
    """The time of step 0, each input's value at every step, and the warnings."""
    with open_source(trace, specification(period, inputs, formulas), ReadOptions(**options)) as source:
        columns = {name: column.tolist() for name, column in source.table().columns.items()}
        return source.clock.start, columns, [each.partition("warning: ")[2] for each in source.warnings]


def listed(*arguments):
    """What `mltlkit signals` says of each field."""
    done = mltlkit("signals", *arguments, "--json")
    assert done.exit_code == 0, done.output
    return {entry.pop("name"): entry for entry in json.loads(done.stdout)["signals"]}


def ulog_message(kind, body):
    return struct.pack("<Hc", len(body), kind.encode()) + body


def ulog_head(formats, subscriptions, appended_at=0):
    """`subscriptions` are topics with their instances, and get the ids 0, 1 and so on."""
    flags = bytes(8) + bytes([bool(appended_at)]) + bytes(7) + struct.pack("<3Q", appended_at, 0, 0)
    head = b"ULog\x01\x12\x35\x01" + bytes(8) + ulog_message("B", flags)
    head += b"".join(ulog_message("F", each.encode()) for each in formats)
    for id, (topic, instance) in enumerate(subscriptions):
        head += ulog_message("A", struct.pack("<BH", instance, id) + topic.encode())
    return head


def ulog_data(id, microseconds, layout, *values):
    return ulog_message("D", struct.pack(f"<HQ{layout}", id, microseconds, *values))


ULOG_SYNC = ulog_message("S", bytes.fromhex("2f731320250cbb12"))

_DATAFLASH_CODES = dict(
    zip("cCeELMnNZa", ["h", "H", "i", "I", "i", "B", "4s", "16s", "64s", "64s"], strict=True)
)


class DataFlash:
    def __init__(self):
        self.content, self._types = b"", {}
        self.define("FMT", "BBnNZ", "Type,Length,Name,Format,Columns")

    def define(self, name, letters, columns):
        layout = struct.Struct("<" + "".join(_DATAFLASH_CODES.get(letter, letter) for letter in letters))
        number = 0x80 + len(self._types)
        self._types[name] = number, layout
        self.add("FMT", number, layout.size + 3, name.encode(), letters.encode(), columns.encode())
        return number

    def add(self, name, *values):
        number, layout = self._types[name]
        self.content += bytes([0xA3, 0x95, number]) + layout.pack(*values)


STATE = "demo_msgs/msg/State"
_STATE_FIELDS = (
    "geometry_msgs/Vector3 velocity\nbool armed\nstring mode\nint32[] motors\nfloat32[2] pair\nuint64 flags"
)


def write_bag(path, kind, samples):
    """`kind` is ros1, sqlite3 or mcap. Each sample is a topic, a time and a number n that fills a State."""
    from rosbags import rosbag1, rosbag2
    from rosbags.typesys import Stores, get_types_from_msg, get_typestore

    types = get_typestore(Stores.EMPTY)
    types.register(get_types_from_msg("float64 x\nfloat64 y\nfloat64 z", "geometry_msgs/msg/Vector3"))
    types.register(get_types_from_msg(_STATE_FIELDS, STATE))
    if kind == "ros1":
        writer, serialize = rosbag1.Writer(path), types.serialize_ros1
        writer.chunk_threshold = 1000
    else:
        writer = rosbag2.Writer(path, version=9, storage_plugin=rosbag2.StoragePlugin[kind.upper()])
        serialize = types.serialize_cdr
    with writer:
        topics = dict.fromkeys(topic for topic, _, _ in samples)
        connections = {
            topic: writer.add_connection(topic, STATE, typestore=types) for topic in (*topics, "/idle")
        }
        for topic, time, n in samples:
            message = types.types[STATE](
                types.types["geometry_msgs/msg/Vector3"](n / 2, 0, 0),
                n % 2 == 1,
                "Climb" if n % 2 else "Idle",
                np.arange(n, n + (1 if n == 2 else 2), dtype=np.int32),
                np.array([0, n], np.float32),
                2**40 + n,
            )
            writer.write(connections[topic], time, serialize(message, STATE))
    return path
