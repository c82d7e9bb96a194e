"""A damaged cache of parser tables is rebuilt, never believed."""

import random
import subprocess
import sys

import pytest

from mltlkit.compiler.frontend import table_cache
from mltlkit.compiler.frontend.table_cache import cached_tables
from mltlkit.compiler.frontend.tables import build_tables
from support.places import run

GRAMMAR = 'start: "a" "b"'


@pytest.fixture
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    return tmp_path / "mltlkit"


def test_only_intact_tables_are_used(cache, monkeypatch):
    right, built = build_tables(GRAMMAR, ["start"]), []
    monkeypatch.setattr(table_cache, "build_tables", lambda *_: built.append(1) or right)
    cached_tables("tiny", GRAMMAR, ["start"])
    (path,) = cache.iterdir()
    intact = path.read_bytes()
    flipped = [bytearray(intact) for _ in range(20)]
    for seed, content in enumerate(flipped):
        byte, bit = divmod(random.Random(seed).randrange(8 * len(intact)), 8)
        content[byte] ^= 1 << bit
    for damaged in [*flipped, b"", bytes(4), intact[:-1]]:
        path.write_bytes(damaged)
        built.clear()
        assert [cached_tables("tiny", GRAMMAR, ["start"]) for _ in range(2)] == [right, right]
        assert len(built) == 1
    assert list(cache.iterdir()) == [path]


def test_a_changed_keyword_in_the_cache_is_no_syntax_error(cache, tmp_path):
    (tmp_path / "a.c2po").write_text("INPUT p: bool; FTSPEC p;")
    assert run("c2po", "--spec", "a.c2po", "-p", cwd=tmp_path).returncode == 0
    (path,) = cache.iterdir()
    damaged = path.read_bytes().replace(b"FTSPEC", b"GTSPEC")
    assert damaged != path.read_bytes()
    path.write_bytes(damaged)
    again = run("c2po", "--spec", "a.c2po", "-p", cwd=tmp_path)
    assert (again.returncode, again.stderr) == (0, "")


def test_lark_is_loaded_only_to_fill_the_cache(cache):
    script = "import sys, mltlkit; mltlkit.compile('FTSPEC true;'); print('lark' in sys.modules)"
    runs = [subprocess.run([sys.executable, "-c", script], capture_output=True, text=True) for _ in range(2)]
    assert [each.stdout for each in runs] == ["True\n", "False\n"]
