"""Where Lark keeps its parser tables between runs. Building them takes longer than most compiles."""

import os

from mltlkit.common.version import VERSION


def table_cache(language: str) -> str | bool:
    """A file for Lark's `cache` option, or False to do without. Lark itself replaces a stale file.

    It is not inside the package, because pip would leave it behind, and the leftover folder would hide a
    later editable install. It is a pickle, so it must be in a folder that nobody else can write to.
    """
    home = os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache")
    folder = os.path.join(home, "mltlkit")
    if not os.path.isabs(folder):
        return False
    try:
        os.makedirs(folder, mode=0o700, exist_ok=True)
        status = os.stat(folder)
    except OSError:
        return False
    private = status.st_uid == os.geteuid() and not status.st_mode & 0o022
    return private and os.path.join(folder, f"{language}-{VERSION}.lark")
