"""Child processes: every one that the harness starts is started, waited for and stopped here."""

import os
import signal
import subprocess
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import Any, Self

from mltlkit.common.files import PathLike
from mltlkit.harness.targets.faults import Fault, Kind

SHELL_SIGNAL_BASE = 128  # a shell exits with this plus the signal that ended its command
# Windows has no SIGHUP, and must still load this module to list the commands.
STOP_SIGNALS = tuple(each for each in signal.Signals if each.name in ("SIGINT", "SIGTERM", "SIGHUP"))
_SHORTEST_NAP, _LONGEST_NAP = 0.0002, 0.02


class Child:
    """A status is an exit status, or minus the number of the signal that ended the process.

    A child that leads a group does not get the terminal's Ctrl-C, and takes all that it started with it when
    it is stopped. Any other stays in its parent's group, and goes with that.
    """

    def __init__(self, pid: int, leads_group: bool, popen: "subprocess.Popen[bytes] | None" = None) -> None:
        self._pid = pid
        self._leads_group = leads_group
        self._popen = popen
        self._status: int | None = None
        self._stopped = False

    @classmethod
    def spawn(cls, command: Sequence[PathLike], *, leads_group: bool, **popen_options: Any) -> Self:
        popen = subprocess.Popen(
            command, stdin=subprocess.DEVNULL, start_new_session=leads_group, **popen_options
        )
        return cls(popen.pid, leads_group, popen)

    @classmethod
    def fork(cls, main: Callable[[], None]) -> Self:
        """A copy of this process, which leads a group and runs `main`."""
        pid = os.fork()
        if pid == 0:
            try:
                os.setsid()
                for number in STOP_SIGNALS:
                    signal.signal(number, signal.SIG_DFL)
                main()
            finally:
                os._exit(1)
        return cls(pid, leads_group=True)

    def wait(self, timeout: float | None = None) -> int | None:
        """The status, or None if the time runs out first."""
        deadline, nap = time.monotonic() + (timeout or 0), _SHORTEST_NAP
        while not self._reap(block=timeout is None) and time.monotonic() < deadline:
            time.sleep(nap)
            nap = min(nap * 2, _LONGEST_NAP)
        return self._status

    def stop(self, grace: float = 0) -> int:
        """Gives the status. With `grace`, the child is first asked to leave, and has that many seconds."""
        if not self._stopped:
            if grace:
                self._send(signal.SIGTERM)
                self.wait(grace)
            # In this order, a fork that has not yet made its group cannot leave anything behind.
            self._send(signal.SIGKILL)
            if self._leads_group:
                # macOS answers EPERM for a group that holds only zombies.
                with suppress(ProcessLookupError, PermissionError):
                    os.killpg(self._pid, signal.SIGKILL)
            self._stopped = True
        self._reap(block=True)
        assert self._status is not None
        return self._status

    def _send(self, number: signal.Signals) -> None:
        if self._status is None:
            with suppress(ProcessLookupError):
                os.kill(self._pid, number)

    def _reap(self, block: bool) -> bool:
        if self._popen:
            self._status = self._popen.wait() if block else self._popen.poll()
        elif self._status is None:
            pid, status = os.waitpid(self._pid, 0 if block else os.WNOHANG)
            self._status = os.waitstatus_to_exitcode(status) if pid else None
        return self._status is not None


def timed_out(role: str, seconds: float) -> Fault:
    return Fault(Kind.TIMEOUT, f"the {role} was stopped after {seconds:g} s")


def crashed(role: str, status: int, details: str = "") -> Fault:
    number = -status if status < 0 else status - SHELL_SIGNAL_BASE
    names = {member.value: member.name for member in signal.Signals}
    if number not in names:
        return Fault(Kind.CRASH, f"the {role} broke down with status {status}", details)
    hint = {
        signal.SIGKILL.value: ", probably for running out of memory",
        signal.SIGXFSZ.value: " for writing too much",
    }.get(number, "")
    message = f"the {role} was killed by {names[number]} (status {SHELL_SIGNAL_BASE + number}){hint}"
    return Fault(Kind.CRASH, message, details)


@contextmanager
def uninterrupted() -> Iterator[None]:
    """Holds back Ctrl-C while a child exists that is not on the list to be stopped. For the main thread."""
    # A signal mask would not do: it is one thread's, and numpy starts others.
    held: list[int] = []
    handlers = [signal.signal(number, lambda number, _: held.append(number)) for number in STOP_SIGNALS]
    try:
        yield
    finally:
        for number, handler in zip(STOP_SIGNALS, handlers, strict=True):
            signal.signal(number, handler)
        for caught in held:
            signal.raise_signal(caught)
