"""Runs tasks in forked workers, so that one which crashes or hangs stops no other."""

import multiprocessing
import os
import resource
import signal
import sys
import time
import traceback
from collections import deque
from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import contextmanager, suppress
from multiprocessing.connection import Connection, wait
from typing import TypeVar

from mltlkit.harness.targets.faults import Fault, Kind
from mltlkit.harness.targets.logs import MAX_LOG_BYTES
from mltlkit.harness.targets.processes import SHELL_SIGNAL_BASE, crashed, kill_group, timed_out

Item = TypeVar("Item")
Announce = Callable[[str], None]
"""Names who is at work from now on, and so who is to blame for a crash or a time-out."""

HARNESS = "harness"
_STOP_SIGNALS = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)
_LONGEST_WAIT = 60.0


def run_isolated(
    task: Callable[[Item, Announce], None], items: Sequence[Item], jobs: int, timeout: float
) -> Generator[tuple[Item, Fault | None, float], None, None]:
    """Yields each item as its task ends, with the `Fault` that it met and the seconds that it took.

    Closing the generator kills the workers, and all that they started.
    """
    waiting = deque(range(len(items)))
    workers: list[_Worker] = []
    # By default these signals would end this process at once, and leave the workers running.
    fatal = [number for number in _STOP_SIGNALS if signal.getsignal(number) == signal.SIG_DFL]
    for number in fatal:
        signal.signal(number, lambda caught, _: sys.exit(SHELL_SIGNAL_BASE + caught))
    try:
        while waiting or workers:
            while waiting and len(workers) < jobs:
                with _uninterrupted():
                    workers.append(_Worker(lambda index, announce: task(items[index], announce)))
                workers[-1].begin(waiting.popleft())
            deadline = min(worker.started for worker in workers) + timeout
            wait([worker.pipe for worker in workers], max(0, min(deadline - time.monotonic(), _LONGEST_WAIT)))
            for worker in [worker for worker in workers if worker.has_ended(timeout)]:
                ending = items[worker.index], worker.fault, time.monotonic() - worker.started
                # A failure may have left memory or processes in any state, so the next task starts afresh.
                if waiting and worker.fault is None:
                    worker.begin(waiting.popleft())
                else:
                    worker.stop()
                    workers.remove(worker)
                yield ending
    finally:
        with _uninterrupted():
            for worker in workers:
                worker.stop()
        for number in fatal:
            signal.signal(number, signal.SIG_DFL)


class _Worker:
    """A fork inherits the loaded parser and libraries, which take far longer than a test."""

    def __init__(self, task: Callable[[int, Announce], None]) -> None:
        self.index = 0
        self.started = 0.0
        self.fault: Fault | None = None
        self._role = HARNESS
        self._status: int | None = None
        self.pipe, childs_end = multiprocessing.Pipe()
        self._pid = os.fork()
        if self._pid == 0:
            try:
                self.pipe.close()
                _serve(task, childs_end)
            finally:
                os._exit(1)
        childs_end.close()

    def begin(self, index: int) -> None:
        self.index, self.started, self._role = index, time.monotonic(), HARNESS
        with suppress(OSError):  # if it has died, `has_ended` says how
            self.pipe.send(index)

    def has_ended(self, timeout: float) -> bool:
        """If so, `fault` is set. Only a task that said so has passed."""
        try:
            while self.pipe.poll():
                message = self.pipe.recv()
                if not isinstance(message, str):
                    self.fault = message
                    return True
                self._role = message
        except (EOFError, OSError):
            self.fault = crashed(self._role, self.stop())
            return True
        self.fault = timed_out(self._role, timeout)
        return time.monotonic() - self.started >= timeout

    def stop(self) -> int:
        """Returns the exit status, or minus the number of a signal."""
        with _uninterrupted():
            if self._status is None:
                # In this order, a child that has not yet made its group cannot leave anything behind.
                os.kill(self._pid, signal.SIGKILL)
                kill_group(self._pid)
                self._status = os.waitstatus_to_exitcode(os.waitpid(self._pid, 0)[1])
                self.pipe.close()
        return self._status


def _serve(task: Callable[[int, Announce], None], pipe: Connection) -> None:
    os.setsid()
    for number in _STOP_SIGNALS:
        signal.signal(number, signal.SIG_DFL)
    # A monitor that prints without end would fill the disk long before its time-out.
    soft, hard = resource.getrlimit(resource.RLIMIT_FSIZE)
    if soft == resource.RLIM_INFINITY:
        resource.setrlimit(resource.RLIMIT_FSIZE, (MAX_LOG_BYTES, hard))
    while True:
        index = pipe.recv()
        try:
            task(index, pipe.send)
        except Fault as fault:
            pipe.send(fault)
        except Exception as error:
            pipe.send(Fault(Kind.CRASH, f"{type(error).__name__} inside mltlkit", traceback.format_exc()))
        else:
            pipe.send(None)


@contextmanager
def _uninterrupted() -> Iterator[None]:
    """Holds back Ctrl-C while a child exists that is not on the list to be killed."""
    # A signal mask would not do: it is one thread's, and numpy starts others.
    held: list[int] = []
    handlers = [signal.signal(number, lambda number, _: held.append(number)) for number in _STOP_SIGNALS]
    try:
        yield
    finally:
        for number, handler in zip(_STOP_SIGNALS, handlers, strict=True):
            signal.signal(number, handler)
        for caught in held:
            signal.raise_signal(caught)
