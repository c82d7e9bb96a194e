"""What a user may set from outside a specification's file, on every command that takes one."""

from typing import NamedTuple

from mltlkit.common.files import PathLike


class SpecOptions(NamedTuple):
    """These change what a specification means. `compiler.options.Options` has those that do not.

    A new one needs a field here, an option in `cli/shared.py`, a keyword in `api/spec.py` and a key in
    `harness/targets/settings.py`. The front end checks the values.
    """

    mission_time: int | None = None
    float_epsilon: float | None = None
    map: PathLike | None = None

    def given(self) -> dict[str, object]:
        """The fields that are set."""
        return {name: value for name, value in self._asdict().items() if value is not None}

    def flags(self) -> list[str]:
        """The command-line arguments that set them again."""
        return [f"--{name.replace('_', '-')}={value}" for name, value in self.given().items()]


NO_OPTIONS = SpecOptions()
