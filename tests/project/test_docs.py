"""Runs the manual's `console` and `python` blocks, a page at a time, and follows its links.

In a console block, `...` stands for any text. A block under "Save as `name`:" is written to that file.
"""

import doctest
import os
import re
import shutil
import subprocess
import sys

import pytest

from support.places import ROOT, SCRIPTS, tool

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
BLOCK = re.compile(
    r"(?:[Ss]ave (?:it |this )?as `(\S+)`:\n+)?^```(\w*)\n(.*?)^```$", re.MULTILINE | re.DOTALL
)
each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)


def runs(page):
    return re.search("^```(console|python)$", page.read_text(encoding="utf-8"), re.MULTILINE)


def transcript(command, folder):
    environment = os.environ | {"PATH": f"{SCRIPTS}{os.pathsep}{os.environ['PATH']}"}
    keywords = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True, "timeout": 300}
    return subprocess.run(command, cwd=folder, env=environment, stdin=subprocess.DEVNULL, **keywords)


@pytest.mark.parametrize("page", list(filter(runs, PAGES)), ids=lambda page: page.name)
def test_examples(page, tmp_path):
    if "\n$ make " in page.read_text(encoding="utf-8"):
        tool("make")
    if page.name == "fpga.md":
        for name in ("iverilog", "verilator", "yosys", "nextpnr-ice40"):
            tool(name)
    for folder in ("examples", "suites", "mltl", "trace", "oracle"):
        shutil.copytree(ROOT / folder, tmp_path / folder)
    script = ""
    for name, language, text in BLOCK.findall(page.read_text(encoding="utf-8")):
        if name:
            (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / name).write_text(text, encoding="utf-8")
        elif language == "python":
            script += text
            done = transcript([sys.executable, "-c", script], tmp_path)
            assert done.returncode == 0, done.stdout
        elif language == "console":
            for command, expected in re.findall(
                r"^\$ ((?:.*\\\n)*.*)\n((?:(?!\$ ).*\n)*)", text, re.MULTILINE
            ):
                printed = transcript(["bash", "-c", command], tmp_path).stdout
                flags = doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE
                assert "Traceback" not in printed
                assert doctest.OutputChecker().check_output(expected, printed, flags), (
                    f"$ {command}\n{printed}"
                )


@each_page
def test_links_lead_somewhere(page):
    text = BLOCK.sub("", page.read_text(encoding="utf-8"))
    for target, anchor in re.findall(r"\]\((?!https?:)([^)#\s]*)(?:#([\w-]+))?\)", re.sub("`.*?`", "", text)):
        linked = page.parent / target if target else page
        assert linked.exists(), target
        if anchor:
            headings = re.findall("^#+ (.*)", linked.read_text(encoding="utf-8"), re.MULTILINE)
            assert anchor in [
                re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings
            ]


def test_the_readme_lists_every_page():
    readme = PAGES[0].read_text(encoding="utf-8")
    assert [page.name for page in PAGES[1:] if f"(docs/{page.name})" not in readme] == []
