"""A damaged cache of parser tables is rebuilt, never believed."""

import random

import pytest
from lark import Lark

from mltlkit.compiler.frontend.table_cache import cached_parser
from support.places import run

GRAMMAR = 'start: "a" "b"'


@pytest.fixture
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    return tmp_path / "mltlkit"


def test_only_intact_tables_reach_lark(cache):
    given = []

    def build(tables):
        given.append(tables)
        return Lark(GRAMMAR, parser="lalr", cache=tables)

    cached_parser("tiny", GRAMMAR, build)
    (path,) = cache.iterdir()
    intact = path.read_bytes()
    flipped = [bytearray(intact) for _ in range(20)]
    for seed, content in enumerate(flipped):
        byte, bit = divmod(random.Random(seed).randrange(8 * len(intact)), 8)
        content[byte] ^= 1 << bit
    for damaged in [*flipped, b"", bytes(4), intact[:-1]]:
        path.write_bytes(damaged)
        assert cached_parser("tiny", GRAMMAR, build).parse("ab").data == "start"
        assert given[-1] != str(path)
        cached_parser("tiny", GRAMMAR, build)
        assert given[-1] == str(path)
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
