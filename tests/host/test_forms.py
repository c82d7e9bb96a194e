"""Each form of a trace gives the clean file's values and verdicts, and each fault its message."""

import os

import numpy as np
import pytest

import mltlkit
from mltlkit.monitor_c._native import lib
from support.traces import CLEAN, COLUMNS, FAULTS, FORMS, HEADER, SPEC, read, save


@pytest.fixture(scope="module")
def spec():
    return mltlkit.compile(SPEC)


@pytest.fixture(params=["whole", "byte by byte"])
def arrival(request, monkeypatch):
    """A pipe may cut the text anywhere."""
    if request.param != "whole":
        readv = os.readv
        monkeypatch.setattr(os, "readv", lambda file, spaces: readv(file, [memoryview(spaces[0])[:1]]))


@pytest.mark.parametrize("form", FORMS)
def test_a_form_reads_as_the_clean_file(form, spec, tmp_path, arrival):
    assert read(tmp_path, FORMS[form]) == COLUMNS
    result = spec.run(tmp_path / "trace.csv")
    verdicts = ["".join(np.where(result[id], "T", "F")) for id in range(6)]
    assert verdicts == ["TFT", "TFT", "TT", "TFT", "FTT", "FFT"]


@pytest.mark.parametrize("fault", FAULTS)
def test_a_fault_is_reported_with_its_place_and_cause(fault, spec, tmp_path, arrival):
    text, message = FAULTS[fault]
    path = save(tmp_path, text)
    with pytest.raises(mltlkit.TraceError) as caught:
        spec.run(path)
    assert str(caught.value).startswith(f"{path}:{message}")


@pytest.mark.parametrize("text", [HEADER, "Title\r\n# " + HEADER.strip() + "\r\n\r\n", HEADER.strip()])
def test_a_header_alone_is_a_trace_of_no_steps(text, spec, tmp_path):
    result = spec.run(save(tmp_path, text), finish=True)
    assert (result.steps, result[0].tolist()) == (0, [])


def test_unreadable_paths(spec, tmp_path):
    with pytest.raises(mltlkit.TraceError, match=r"absent\.csv: No such file"):
        spec.run(tmp_path / "absent.csv")
    with pytest.raises(mltlkit.TraceError, match="Is a directory"):
        spec.run(tmp_path)


def test_lines_are_counted_across_reads_and_paths(tmp_path):
    text = CLEAN + "1.5,1,3,0\n\n" * 100 + "1.5,1,3,0\n" * 30_000 + "1.5,1,3,\n"
    with pytest.raises(mltlkit.TraceError, match=":30205: error: column 'gear'"):
        read(tmp_path, text.replace("\n", "\r\n"))


def test_the_limit_on_a_line(tmp_path):
    limit = lib.MLTL_MAX_LINE_BYTES
    longest = "1.5,1,3,0".rjust(limit)
    assert read(tmp_path, f"{CLEAN}{longest}\n")["alt"][3] == 1.5
    with pytest.raises(mltlkit.TraceError, match=":5: error: the line is longer than the limit of 4 MiB"):
        read(tmp_path, f"{CLEAN} {longest}\n")
    with pytest.raises(
        mltlkit.TraceError, match=":5: error: the quoted cell that opens here is never closed"
    ):
        read(tmp_path, CLEAN + '"' + "1.5,1,3,0\n" * (limit // 9))


def test_endless_input_without_a_line_end_is_refused(spec):
    with pytest.raises(mltlkit.TraceError, match="limit of 4 MiB"):
        spec.run("/dev/zero")


def test_the_limit_on_columns(tmp_path):
    with pytest.raises(mltlkit.TraceError, match="more than 262144 columns"):
        read(tmp_path, HEADER.strip() + "," * lib.MLTL_MAX_COLUMNS + "\n")
