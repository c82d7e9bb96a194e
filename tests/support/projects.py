"""Small projects of suites, and stand-in tools to run them against."""

import json
import shlex
from pathlib import Path

from click.testing import CliRunner

from mltlkit.cli.r2u2test import command

SPEC = "INPUT p, q: bool;\nFTSPEC\n  soon: F[0,1] p;\nPTSPEC\n  lately: O[0,1] q;\n"
TRACE = "# p,q\n1,0\n0,0\n0,1\n0,0\n1,0\n0,0\n"
ORACLE = "0:0,T\n0:2,F\n0:4,T\n1:1,F\n1:3,T\n1:5,F\n"


def entry(name="one", **changes):
    """A test of the files that every `Project` starts with. None removes a key."""
    test = {"name": name, "mltl": "a.c2po", "trace": "a.csv", "oracle": "a.log", **changes}
    return {key: value for key, value in test.items() if value is not None}


class Project:
    def __init__(self, root):
        self.root = Path(root)
        self.results = self.root / "results"
        for name, text in {"mltl/a.c2po": SPEC, "trace/a.csv": TRACE, "oracle/a.log": ORACLE}.items():
            self.write(name, text)
        self.suite("main", entry())

    def write(self, name, content):
        path = self.root / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    def suite(self, name, *tests, **keys):
        return self.write(f"suites/{name}.json", json.dumps({"tests": tests, **keys}, indent=1))

    def program(self, body, name="tool", version="stand-in 1"):
        path = self.write(name, f"#!/bin/sh\ncase $1 in -v|--version) echo {version}; exit; esac\n{body}\n")
        path.chmod(0o755)
        return path

    def printing(self, log, **keywords):
        """A monitor that prints `log`, whatever it is given."""
        return self.program(f"printf %s {shlex.quote(log)}", **keywords)

    def arguments(self, *more):
        return list(map(str, ["--root", self.root, "--resultsdir", self.results, *more]))

    def run(self, *arguments):
        return CliRunner().invoke(command, self.arguments(*arguments), catch_exceptions=False)
