"""Writing a suite and its files where `r2u2test --root` finds them."""

import json
import shutil
from collections.abc import Iterable
from pathlib import Path
from typing import Any, NamedTuple

from mltlkit.common.errors import Error
from mltlkit.common.files import write_file
from mltlkit.harness.suites.cases import DATA_FOLDERS, NAME_RULE, SUITE_FOLDER, Expect, is_valid_name
from mltlkit.harness.targets.settings import Settings


class NewFile(NamedTuple):
    name: str  # inside mltl/, trace/ or oracle/; it may start with a folder of its own
    text: str


class NewTest(NamedTuple):
    """A `Path`, also in `settings.map`, is a file to copy under its own name. Tests may share a file."""

    name: str
    spec: NewFile | Path
    trace: NewFile | Path | None
    oracle: NewFile | Path | None
    settings: Settings = Settings()
    expect: Expect | None = None
    message: str = ""
    guards: str = ""


def write_suite(root: Path, name: str, tests: Iterable[NewTest]) -> Path:
    """Replaces files of the same names, and returns the suite file, which is written last."""
    files: dict[Path, NewFile | Path] = {}
    entries = [_entry(root, test, files) for test in tests]
    for text in (name, *(entry["name"] for entry in entries)):
        if not is_valid_name(text):
            raise Error(f"{text!r} cannot name a suite or test: {NAME_RULE}")
    path = root / SUITE_FOLDER / f"{name}.json"
    suite = json.dumps({"suite": name, "tests": entries}, indent=2, ensure_ascii=False)
    files[path] = NewFile(path.name, suite + "\n")
    for target, file in files.items():
        target.parent.mkdir(parents=True, exist_ok=True)
        if isinstance(file, NewFile):
            write_file(target, file.text)
        elif not (target.exists() and target.samefile(file)):
            shutil.copyfile(file, target)
    return path


def _entry(root: Path, test: NewTest, files: dict[Path, NewFile | Path]) -> dict[str, Any]:
    def place(key: str, file: NewFile | Path | None) -> str | None:
        if file is None:
            return None
        target = root / DATA_FOLDERS[key][0] / file.name
        if files.setdefault(target, file) != file:
            raise Error(f"{target}: two different files would get this name")
        return file.name

    options = test.settings.options()
    if test.settings.map:
        options["map"] = place("map", test.settings.map)
    entry = {
        "name": test.name,
        "mltl": place("mltl", test.spec),
        "trace": place("trace", test.trace),
        "oracle": place("oracle", test.oracle),
        "options": options,
        "expect": test.expect and test.expect.value,
        "message": test.message,
        "guards": test.guards,
    }
    return {key: value for key, value in entry.items() if value or key == "name"}
