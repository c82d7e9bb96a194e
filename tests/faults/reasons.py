"""The files that say why a mutant survives or a branch is never taken."""

import tomllib


def read_reasons(path):
    """By source file and name. A name quotes its function and its code, so it outlasts a move of lines."""
    files = tomllib.loads(path.read_text(encoding="utf-8"))
    return {f"{file}: {name}": reason for file, names in files.items() for name, reason in names.items()}
