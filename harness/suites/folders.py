"""The results folder: one folder a test, which never shows an earlier run's result."""

import os
import shutil
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from mltlkit.common.errors import Error
from mltlkit.harness.suites.cases import Case

# Also marks a folder as one that a run made, and that the next may delete.
RESULT_FILE = "test.log"


def folder_of(results: Path, case: Case) -> Path:
    return results / case.suite / case.name


@contextmanager
def exclusive_use(results: Path, on_wait: Callable[[], None]) -> Iterator[None]:
    """Two runs would empty each other's folders, so the later one waits. A run that dies frees the lock."""
    import fcntl  # Windows lacks it, where r2u2test must still load to say that it cannot run

    results.mkdir(parents=True, exist_ok=True)
    folder = os.open(results, os.O_RDONLY)
    try:
        try:
            fcntl.flock(folder, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            on_wait()
            fcntl.flock(folder, fcntl.LOCK_EX)
        except OSError:
            pass  # NFS cannot lock a folder, which is no reason to refuse a run that is alone
        yield
    finally:
        os.close(folder)


def make_folders(results: Path, chosen: Sequence[Case], known: Sequence[Case]) -> None:
    """Empties the folders of `chosen`, and drops those of tests that their suites no longer have."""
    folders = [folder_of(results, case) for case in chosen]
    suites = {folder.parent for folder in folders}
    for folder in (*suites, *folders):
        if folder.is_symlink():
            raise Error(f"{folder}: a link would lead the results out of {results}")
    for folder in folders:
        if folder.exists() and not _is_result(folder) and (folder.is_file() or any(folder.iterdir())):
            raise Error(f"{folder}: this is not a test's result; move it, or choose another --resultsdir")
    kept = {folder_of(results, case) for case in known}
    dropped = [folder for suite in suites for folder in suite.glob("*") if folder not in kept]
    for folder in (*folders, *filter(_is_result, dropped)):
        if folder.exists():
            shutil.rmtree(folder)
    for case, folder in zip(chosen, folders, strict=True):
        folder.mkdir(parents=True)
        (folder / RESULT_FILE).write_text(f"NOT RUN {case.title}\n", encoding="utf-8")


def _is_result(folder: Path) -> bool:
    return not folder.is_symlink() and (folder / RESULT_FILE).is_file()
