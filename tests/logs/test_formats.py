"""The binary logs: clocks, instances, scaling, and files that are appended to, cut off or damaged."""

import gzip
import random
import shutil
import sqlite3
import struct
import sys
from contextlib import closing, suppress
from pathlib import Path

import pytest
from pymavlink import DFReader

import mltlkit
from support import checking
from support.logs import (
    MS,
    ULOG_SYNC,
    DataFlash,
    listed,
    sampled,
    ulog_data,
    ulog_head,
    ulog_message,
    write_bag,
)


def save(content, name="log"):
    Path(name).write_bytes(content)
    return name


FORMATS = [
    "point:float x;uint8_t[4] _padding0;",
    "state:uint64_t timestamp;point[2] at;uint64_t flags;bool on;uint8_t[7] _padding0;",
    "power:uint64_t timestamp;float volts;",
    "abort:uint64_t timestamp;bool now;",
]
TOPICS = [("power", 0), ("power", 1), ("state", 0), ("abort", 0)]
VOLTS = 'v: float from "power.volts";'


def power(*samples, instance=0):
    return b"".join(ulog_data(instance, milliseconds * 1000, "f", volts) for milliseconds, volts in samples)


def ulog(*messages):
    return save(ulog_head(FORMATS, TOPICS) + b"".join(messages))


def test_ulog_fields():
    state = ulog_data(2, 10_000, "f4xf4xQ?", 1.5, 2.5, 2**40, True)
    log = ulog(power((10, 16)), power((10, 5), instance=1), state, power((25, 15)))
    inputs = (
        'a: float from "power.volts"; b: float32 from "power[1].volts"; c: int from "power[0].volts"; '
        'x: float from "state.at[1].x"; flags: int64 from "state.flags"; on: bool from "state.on";'
    )
    expected = {"a": [16, 16, 15], "b": [5] * 3, "c": [16, 16, 15], "x": [2.5] * 3, "flags": [2**40] * 3}
    assert sampled(log, "10ms", inputs) == (10 * MS, expected | {"on": [True] * 3}, [])
    fields = listed(log)
    assert fields["power.volts"] == {"type": "float", "samples": 2, "rate": 66.67, "min": 15, "max": 16}
    assert [fields[name]["type"] for name in ("state.flags", "state.on")] == ["int64", "bool"]
    assert "power[1].volts" in fields
    assert not [name for name in fields if "padding" in name or "abort" in name]
    assert sampled(save(gzip.compress(Path(log).read_bytes())), "10ms", VOLTS)[1] == {"v": [16, 16, 15]}


@pytest.mark.parametrize(
    ("inputs", "message"),
    [
        (
            'v: float from "power.volt";',
            "no field 'power.volt' for the input 'v'; did you mean 'power.volts'",
        ),
        ('v: float from "pwoer.volts" = 1.0;', "did you mean 'power.volts'"),
        ("zzz: float;", "no field 'zzz'; `mltlkit signals` lists"),
        ('v: bool from "abort.now";', "no sample of 'abort.now'"),
        ('v: float from "power[2].volts";', r"no sample of 'power\[2\].volts'"),
        ('v: int from "power.volts";', "power.volts at 0.02s: error: column 'v': .*15.5.* is not an int"),
    ],
)
def test_ulog_inputs_that_do_not_fit(inputs, message):
    with pytest.raises(mltlkit.TraceError, match=message):
        sampled(ulog(power((10, 16), (20, 15.5))), "10ms", inputs)


def test_a_topic_that_never_came_has_its_initial_value():
    _, columns, [warning] = sampled(ulog(power((10, 16))), "10ms", VOLTS + 'a: bool from "abort.now" = true;')
    assert (columns["a"], warning) == (
        [True],
        "the log has no sample of a, so every step has the initial value",
    )


def test_ulog_samples_with_bad_times_are_left_out():
    log = ulog(power((0, 1), (10, 2), (30, 3), (20, 4), (25, 5), (30, 6), (0, 7)))
    assert sampled(log, "10ms", VOLTS)[1:] == (
        {"v": [2, 2, 6]},
        [
            "left out 2 of the 7 samples of power, whose time was never set",
            "left out 2 of the 7 samples of power, whose time goes back: first from 0.03s to 0.02s",
        ],
    )
    with pytest.raises(mltlkit.TraceError, match="a stray time stamp in power"):
        sampled(ulog(power((10, 1), (20, 1)), ulog_data(0, 2**64 - 1, "f", 1), power((30, 1))), "10ms", VOLTS)


@pytest.mark.parametrize("sync", [b"", ULOG_SYNC])
def test_a_cut_off_ulog(sync):
    last = power((30, 3))
    for kept in range(1, len(last)):
        _, columns, warnings = sampled(ulog(power((10, 1)), sync, power((20, 2)), last[:kept]), "10ms", VOLTS)
        assert (columns["v"], warnings) == (
            [1, 2],
            ["the log is cut off inside a message; it is checked up to there"],
        )
    assert sampled(ulog(power((10, 1)), sync, last), "10ms", VOLTS)[2] == []


def test_data_appended_to_a_ulog():
    body = power((10, 1), (20, 2)) + power((25, 9))[:7]
    joint = len(ulog_head(FORMATS, TOPICS)) + len(body)
    log = save(ulog_head(FORMATS, TOPICS, joint) + body + power((30, 3)))
    assert sampled(log, "10ms", VOLTS)[1:] == ({"v": [1, 2, 3]}, [])


def test_dropouts_and_damage_in_a_ulog_leave_the_output_clean():
    dropout, unknown = ulog_message("O", struct.pack("<H", 250)), ulog_data(77, 1, "f", 0)
    log = ulog(power((10, 1)), dropout, unknown, power((20, 2)))
    done = checking.mltlkit("sample", checking.write_spec("v > 0;", f"PERIOD 10ms; INPUT {VOLTS}"), log)
    assert done.stdout == "power.volts\n1.0\n2.0\n"
    assert "the log is damaged" in done.stderr
    assert "the logger lost 250ms" in done.stderr


@pytest.mark.parametrize("kind", "DLOA")
def test_a_ulog_message_too_short_for_its_kind_does_not_end_the_log_in_silence(kind):
    rest = power((20, 2), (30, 3))
    assert sampled(ulog(power((10, 1)), ulog_message(kind, b"\0"), rest), "10ms", VOLTS)[2] == [
        f"the log is damaged, and its last {len(rest)} bytes cannot be read; it is checked up to there"
    ]


def test_a_ulog_topic_with_narrow_time_stamps_is_refused():
    head = ulog_head(["power:uint32_t timestamp;float volts;"], [("power", 0)])
    with pytest.raises(mltlkit.TraceError, match="the timestamp of power is a uint32_t"):
        sampled(save(head + ulog_message("D", struct.pack("<HIf", 0, 10_000, 1))), "10ms", VOLTS)


def test_a_second_subscription_follows_the_first():
    again = ulog_message("A", struct.pack("<BH", 0, len(TOPICS)) + b"power")
    log = ulog(power((10, 1), (20, 2)), again, power((0, 9), (30, 3), instance=len(TOPICS)))
    assert sampled(log, "10ms", VOLTS)[1] == {"v": [1, 2, 3]}


def test_a_time_column_is_not_ignored_in_silence():
    [warning] = sampled(ulog(power((10, 1))), "10ms", VOLTS, time_column="gps.time")[2]
    assert warning == "a PX4 ULog has its own clock, so the time column 'gps.time' is not used"


def copter():
    log = DataFlash()
    log.define("FMTU", "QBNN", "TimeUS,FmtType,UnitIds,MultIds")
    battery = log.define("BAT", "QBfC", "TimeUS,Inst,Volt,Curr")
    log.define("POS", "QLeMNa", "TimeUS,Lat,Alt,Mode,Name,Raw")
    log.define("STRT", "", "")
    log.add("STRT")
    log.add("FMTU", 1, battery, b"s#vA", b"F-00")
    for n in range(1, 6):
        log.add("BAT", n * 10_000, 0, 16 - n, 1230 + n)
        log.add("BAT", n * 10_000 + 1, 1, 5, 7)
        log.add(
            "POS", n * 10_000, -353632610 + n, 58407 + n, 3, b"Climb", struct.pack("<32h", *range(n, n + 32))
        )
    return log.content


def test_dataflash_has_pymavlinks_values():
    log = save(copter(), "log.bin")
    messages = list(iter(DFReader.DFReader_binary(log).recv_msg, None))
    positions = [each for each in messages if each.get_type() == "POS"]
    batteries = [each for each in messages if each.get_type() == "BAT" and each.Inst == 0]
    inputs = 'a: float from "BAT.Curr"; b: float from "POS.Lat";'
    inputs += 'c: float from "POS.Alt"; d: int from "POS.Raw[2]";'
    expected = {
        "a": [each.Curr for each in batteries],
        "b": [each.Lat for each in positions],
        "c": [each.Alt for each in positions],
        "d": [each.Raw[2] for each in positions],
    }
    assert sampled(log, "10ms", inputs) == (10 * MS, expected, [])
    assert (expected["a"][0], expected["b"][0]) == (12.31, -35.3632609)
    assert sampled(log, "10ms", 'v: float from "BAT[1].Volt";')[:2] == (20 * MS, {"v": [5] * 5})
    named = mltlkit.compile(
        'PERIOD 10ms; ENUM E: {Idle, Climb}; INPUT e: E from "POS.Name"; FTSPEC e == Climb;'
    )
    assert named.run(log)[0].tolist() == [True] * 5
    assert {"BAT.Volt", "BAT[1].Volt", "POS.Mode"} <= set(listed(log))


def test_the_clocks_of_an_old_dataflash_log():
    log = DataFlash()
    log.define("GPS", "BIHBI", "Status,TimeMS,Week,NSats,T")
    log.define("ATT", "Ic", "TimeMS,Roll")
    log.define("EV", "B", "Id")
    log.add("EV", 9)
    log.add("GPS", 3, 500_000_000, 1800, 6, 100)
    log.add("EV", 10)
    log.add("ATT", 120, 150)
    log.add("EV", 11)
    log.add("GPS", 3, 500_000_030, 1800, 7, 130)
    assert sampled(save(log.content), "10ms", 'n: int from "GPS.NSats"; e: int from "EV.Id";') == (
        100 * MS,
        {"n": [6, 6, 6, 7], "e": [10, 10, 11, 11]},
        ["left out 1 of the 3 samples of EV, whose time was never set"],
    )


def test_a_dataflash_log_that_is_padded_cut_off_or_damaged():
    whole, inputs = copter(), 'v: float from "BAT.Volt"; n: int from "POS.Raw[0]";'
    assert sampled(save(whole + b"\xff" * 200), "10ms", inputs)[2] == []
    _, columns, [warning] = sampled(save(whole[:-9]), "10ms", inputs)
    assert (columns["n"], warning[:18]) == ([1, 2, 3, 4, 4], "the log is cut off")
    third = whole.index(struct.pack("<QBf", 30_000, 0, 13))
    _, columns, [warning] = sampled(save(whole[: third + 10] + whole[third + 15 :]), "10ms", inputs)
    assert (columns["v"], warning[:28]) == ([15, 14, 14, 12, 11], "the log is damaged: 13 bytes")


EPOCH = 1_700_000_000 * 10**9
STATES = [("/state", EPOCH + n * 10 * MS, n) for n in range(4)]
X = 'x: float from "/state.velocity.x";'


def bag(kind, samples=STATES):
    return write_bag(Path("log.bag" if kind == "ros1" else "log"), kind, samples)


@pytest.mark.parametrize("kind", ["ros1", "sqlite3", "mcap"])
def test_bags(kind):
    path = bag(kind, [("/other", EPOCH, 9), *STATES])
    inputs = (
        f'{X} on: bool from "state.armed"; m: int[2] from "/state.motors"; p: float32 from "/state.pair[1]"; '
        'f: int64 from "/other.flags"; idle: bool from "/idle.armed" = false;'
    )
    start, columns, warnings = sampled(path, "10ms", inputs)
    assert (start, columns) == (
        EPOCH,
        {
            "x": [0, 0.5, 1, 1.5],
            "on": [False, True, False, True],
            "m[0]": [0, 1, 2, 3],
            "m[1]": [1, 2, 2, 4],
            "p": [0, 1, 2, 3],
            "f": [2**40 + 9] * 4,
            "idle": [False] * 4,
        },
    )
    assert warnings[0].startswith("1 of the 4 messages of /state are too short to have /state.motors[1]")
    fields = listed(path)
    assert fields["/state.velocity.x"] == {"type": "float", "samples": 4, "rate": 100, "min": 0, "max": 1.5}
    assert fields["/state.mode"]["type"] == "text"
    for field in ("/state.velocty.x", "/state.velocity", "/stat.velocity.x"):
        with pytest.raises(mltlkit.TraceError, match=r"did you mean .*'/state.velocity.x'"):
            sampled(path, "10ms", f'x: float from "{field}";')
    file = path if kind == "ros1" else next(path.glob("log*"))
    assert sampled(shutil.copy(file, "renamed"), "10ms", X)[1] == {"x": [0, 0.5, 1, 1.5]}


def test_a_simulations_clock_may_start_at_zero_but_the_calendar_does_not():
    assert sampled(bag("ros1", [("/state", 0, 1), ("/state", 10 * MS, 3)]), "10ms", X) == (
        0,
        {"x": [0.5, 1.5]},
        [],
    )
    start, _, [warning] = sampled(bag("mcap", [("/state", 0, 1), *STATES]), "10ms", X)
    assert (start, warning) == (EPOCH, "left out 1 of the 5 samples of /state, whose time was never set")


@pytest.mark.parametrize("kind", ["ros1", "mcap"])
def test_a_recording_that_was_never_closed(kind):
    count = 300 if kind == "ros1" else 30_000  # enough for several chunks
    path = bag(kind, [("/state", EPOCH + n * MS, n) for n in range(count)])
    file = path if kind == "ros1" else next(path.glob("*.mcap"))
    file.write_bytes(file.read_bytes()[: file.stat().st_size * 2 // 3])
    if kind == "mcap":
        (path / "metadata.yaml").unlink()
    _, columns, warnings = sampled(path, "1ms", X)
    assert count // 4 < len(columns["x"]) < count
    assert columns["x"] == [n / 2 for n in range(len(columns["x"]))]
    assert warnings == ["the recording was cut off before it was closed; it is checked up to there"]


def without_index(file, part):
    """Rewrites an MCAP file with no summary, or with chunk indexes that point to no message indexes."""
    whole = file.read_bytes()
    footer = len(whole) - 37
    [at] = struct.unpack_from("<Q", whole, footer + 9)
    kept, start = whole[:at], at if part == "messages" else 0
    while start and at < footer:
        kind, length = struct.unpack_from("<BQ", whole, at)
        body, at = whole[at + 9 : at + 9 + length], at + 9 + length
        if kind == 0x08:
            body = body[:32] + bytes(12) + body[44 + int.from_bytes(body[32:36], "little") :]
        if kind != 0x0E:
            kept += struct.pack("<BQ", kind, len(body)) + body
    file.write_bytes(kept + struct.pack("<BQQQI", 2, 20, start, 0, 0) + whole[-8:])


@pytest.mark.parametrize(
    ("kind", "part"), [("ros1", ""), ("sqlite3", ""), ("mcap", ""), ("mcap", "summary"), ("mcap", "messages")]
)
def test_a_restarted_clock_in_a_bag_is_left_out_with_a_warning_with_or_without_its_indexes(kind, part):
    second_run = [("/state", time + MS, 9) for _, time, _ in STATES[:2]]
    path = bag(kind, [*STATES, *second_run])
    if part:
        without_index(next(path.glob("*.mcap")), part)
    _, columns, [short, back] = sampled(path, "10ms", X + 'm: int from "/state.motors[1]";')
    assert columns == {"x": [0, 0.5, 1, 1.5], "m": [1, 2, 2, 4]}
    assert "too short" in short
    assert back.startswith("left out 2 of the 6 samples of /state, whose time goes back")


def test_messages_in_the_write_ahead_log_of_a_database_that_was_never_closed():
    path = bag("sqlite3")
    with closing(sqlite3.connect(next(path.glob("*.db3")))) as database:
        database.execute("PRAGMA journal_mode = WAL")
        with database:
            database.execute(
                "INSERT INTO messages (topic_id, timestamp, data) "
                "SELECT topic_id, ?, data FROM messages LIMIT 1",
                [EPOCH + 40 * MS],
            )
        shutil.copytree(path, "crashed")
    assert sampled("crashed", "10ms", X)[1:] == (
        {"x": [0, 0.5, 1, 1.5, 0]},
        ["the recording was cut off before it was closed; it is checked up to there"],
    )


def test_a_database_in_a_folder_whose_name_is_no_uri():
    folder = bag("sqlite3").rename("flight #3 at 50%25")
    for path in (folder, next(folder.glob("*.db3"))):
        assert sampled(path, "10ms", X)[1:] == ({"x": [0, 0.5, 1, 1.5]}, [])


def test_an_older_bag_has_only_the_standard_types():
    from rosbags.rosbag2 import Writer
    from rosbags.typesys import Stores, get_typestore

    types, kind = get_typestore(Stores.LATEST), "std_msgs/msg/Float64"
    with Writer(Path("old"), version=9) as writer:
        connection = writer.add_connection("/x", kind, typestore=types)
        writer.write(connection, EPOCH, types.serialize_cdr(types.types[kind](2.5), kind))
    for path in (Path("old"), bag("sqlite3")):
        with closing(sqlite3.connect(next(path.glob("*.db3")))) as database, database:
            database.execute("UPDATE schema SET schema_version = 3")
            database.execute("DROP TABLE message_definitions")
    assert sampled("old", "10ms", 'x: float from "/x.data";')[1] == {"x": [2.5]}
    with pytest.raises(mltlkit.TraceError, match="does not define demo_msgs/msg/State, the type of /state"):
        sampled("log", "10ms", X)


@pytest.mark.parametrize("kind", ["ulog", "dataflash", "ros1", "mcap"])
def test_any_damage_gives_steps_or_a_message(kind, capfd):
    if kind == "ulog":
        whole, inputs = Path(ulog(power(*((n, n) for n in range(1, 20))))).read_bytes(), VOLTS
    elif kind == "dataflash":
        whole, inputs = copter(), 'v: float from "BAT.Volt";'
    else:
        path = bag(kind)
        whole, inputs = (path if kind == "ros1" else next(path.glob("*.mcap"))).read_bytes(), X
    chance, read = random.Random(3), 0
    for _ in range(25):
        content = bytearray(whole[: chance.choice([len(whole), chance.randrange(16, len(whole))])])
        for _ in range(chance.choice([0, 1, 3])):
            content[chance.randrange(12, len(content))] = chance.choice([0, 255, chance.randrange(256)])
        with suppress(mltlkit.TraceError):
            read += bool(sampled(save(content, "damaged"), "1h", inputs)[1])
        assert checking.mltlkit("signals", "damaged").exit_code in (0, 2)
    assert read >= 3
    assert capfd.readouterr() == ("", "")


@pytest.mark.parametrize(
    ("start", "module", "library", "extra"),
    [
        (b"ULog\x01\x12\x35\x01", "ulog", "pyulog", "px4"),
        (b"\xa3\x95\x80", "dataflash", "pymavlink", "ardupilot"),
        (b"#ROSBAG V2.0\n", "ros", "rosbags.highlevel", "ros"),
        (b"PAR1\x15", "arrow", "pyarrow", "arrow"),
    ],
)
def test_a_missing_library_names_its_extra(start, module, library, extra, monkeypatch):
    for loaded in [name for name in sys.modules if name.startswith(f"mltlkit.readers.logs.{module}")]:
        monkeypatch.delitem(sys.modules, loaded)
    monkeypatch.setitem(sys.modules, library, None)
    with pytest.raises(mltlkit.TraceError, match=rf"pip install 'mltlkit\[{extra}\]'"):
        sampled(save(start), "1s", VOLTS)
