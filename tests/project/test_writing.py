"""The writer that every command shares writes all of its files or none."""

import pytest

from mltlkit.common.errors import Error
from mltlkit.common.files import write_tree


def contents(folder):
    return {path.name: path.read_text() for path in folder.iterdir()}


def test_a_copy_that_fails_replaces_nothing(tmp_path):
    (tmp_path / "a").write_text("old")
    with pytest.raises(Error, match="absent: No such file"):
        write_tree(tmp_path, {"a": "new", "b": tmp_path / "absent"})
    assert contents(tmp_path) == {"a": "old"}


def test_a_file_can_be_copied_onto_itself(tmp_path):
    (tmp_path / "a").write_text("old")
    write_tree(tmp_path, {"a": tmp_path / "a", "b": tmp_path / "a"})
    assert contents(tmp_path) == {"a": "old", "b": "old"}


def test_new_files_are_taken_back_when_one_exists(tmp_path):
    (tmp_path / "b").write_text("old")
    with pytest.raises(Error, match="b: the file exists"):
        write_tree(tmp_path, {"a": "new", "b": "new"}, replace=False)
    assert contents(tmp_path) == {"b": "old"}
