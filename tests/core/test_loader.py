"""Bytecode with a right checksum and a wrong content is refused, or runs inside its arena."""

import struct
import zlib

import pytest

from mltlkit.common.bytecode import encode
from support.compiling import bytecode, image
from support.driver import Refused

MALFORMED, TOO_LARGE, BAD_ARGUMENT, FINISHED, STALLED = 5, 9, 11, 12, 13


def test_every_field_set_to_awkward_values(driver):
    code = bytecode(
        "p S[1,3] (q U[0,2] !p)", "foratleast(b: {p, q}, 1)(F[0,2] b)", "prev(true, p) xor TAU < 2"
    )
    signal_tables_end = 64 + 2 * 32
    refusals = set()
    for offset in (*range(20, 64, 4), *range(signal_tables_end, len(code) - 40, 4)):
        (old,) = struct.unpack_from("<I", code, offset)
        for value in (old + 1, old + 2, 100, 2**31, 2**32 - 1):
            changed = bytearray(code)
            struct.pack_into("<I", changed, offset, value % 2**32)
            struct.pack_into("<I", changed, 12, zlib.crc32(changed[16:]))
            if value >= 2**31 and old in (2, 3) and offset >= signal_tables_end:
                continue  # may be a backlog, and a valid ring of 512 MiB is slow to poison
            try:
                driver.load(changed, 3)
                for _ in range(3):
                    driver.feed(3, [[1, 0, 1], [0, 0, 1]])
                driver.span(1000, [1, 0])
                driver.finish()
            except Refused as refusal:
                refusals.add(refusal.args[0])
    assert {MALFORMED, TOO_LARGE} <= refusals <= {MALFORMED, TOO_LARGE, STALLED}


def test_a_buffer_that_is_too_small_stops_the_monitor_rather_than_lie(driver):
    sound = image("p && F[0,300] q")
    driver.load(encode(sound._replace(streams=tuple(stream._replace(backlog=0) for stream in sound.streams))))
    with pytest.raises(Refused, match=str(STALLED)):
        for row in range(300):
            driver.feed(1, [[row != 200], [False]])
    assert driver.values(0) == []


def test_calls_out_of_turn_or_range(driver):
    driver.load(bytecode("F[0,2] p"))
    for steps in (0, 2**62 + 1):
        with pytest.raises(Refused, match=str(BAD_ARGUMENT)):
            driver.span(steps, [True])
    driver.finish()
    with pytest.raises(Refused, match=str(FINISHED)):
        driver.span(1, [True])
    driver.reset()
    driver.span(1, [True])
    assert driver.values(0) == [True]
