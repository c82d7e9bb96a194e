"""Runs tasks in forked workers, so that one which crashes or hangs stops no other."""

import resource
import signal
import sys
import time
from collections import deque
from collections.abc import Callable, Generator, Sequence
from multiprocessing.connection import wait
from typing import TypeVar

from mltlkit.harness.targets.faults import Fault, Kind
from mltlkit.harness.targets.logs import MAX_LOG_BYTES
from mltlkit.harness.targets.supervisor import (
    SHELL_SIGNAL_BASE,
    STOP_SIGNALS,
    crashed,
    timed_out,
    uninterrupted,
)
from mltlkit.harness.targets.workers import Channel

Item = TypeVar("Item")
Announce = Callable[[str], None]
"""Names who is at work from now on, and so who is to blame for a crash or a time-out."""

HARNESS = "harness"
_LONGEST_WAIT = 60.0


def run_isolated(
    task: Callable[[Item, Announce], None], items: Sequence[Item], jobs: int, timeout: float
) -> Generator[tuple[Item, Fault | None, float], None, None]:
    """Yields each item as its task ends, with the `Fault` that it met and the seconds that it took.

    Closing the generator kills the workers, and all that they started.
    """

    def run_item(announce: Announce, index: int) -> None:
        _limit_file_size()
        task(items[index], announce)

    waiting = deque(range(len(items)))
    slots: list[_Slot] = []
    # By default these signals would end this process at once, and leave the workers running.
    fatal = [number for number in STOP_SIGNALS if signal.getsignal(number) == signal.SIG_DFL]
    for number in fatal:
        signal.signal(number, lambda caught, _: sys.exit(SHELL_SIGNAL_BASE + caught))
    try:
        while waiting or slots:
            while waiting and len(slots) < jobs:
                with uninterrupted():
                    slots.append(_Slot(Channel(run_item)))
                slots[-1].begin(waiting.popleft())
            deadline = min(slot.started for slot in slots) + timeout
            pipes = [slot.channel.pipe for slot in slots]
            wait(pipes, max(0, min(deadline - time.monotonic(), _LONGEST_WAIT)))
            for slot in [slot for slot in slots if slot.has_ended(timeout)]:
                ending = items[slot.index], slot.fault, time.monotonic() - slot.started
                # A failure may have left memory or processes in any state, so the next task starts afresh.
                if waiting and slot.fault is None:
                    slot.begin(waiting.popleft())
                else:
                    with uninterrupted():
                        slot.channel.close()
                        slots.remove(slot)
                yield ending
    finally:
        with uninterrupted():
            for slot in slots:
                slot.channel.close()
        for number in fatal:
            signal.signal(number, signal.SIG_DFL)


class _Slot:
    """A worker, and the task that it has in hand."""

    def __init__(self, channel: Channel) -> None:
        self.channel = channel
        self.index = 0
        self.started = 0.0
        self.fault: Fault | None = None

    def begin(self, index: int) -> None:
        self.index, self.started = index, time.monotonic()
        self.channel.begin(index)

    def has_ended(self, timeout: float) -> bool:
        """If so, `fault` is set. Only a task that said so has passed."""
        with uninterrupted():
            ending = self.channel.ending()
        role = self.channel.last_note or HARNESS
        if ending is None:
            self.fault = timed_out(role, timeout)
            return time.monotonic() - self.started >= timeout
        if ending.death is not None:
            self.fault = crashed(role, ending.death)
        elif isinstance(ending.error, Fault):
            self.fault = ending.error
        elif ending.raised:
            self.fault = Fault(Kind.CRASH, f"{ending.raised} inside mltlkit", ending.traceback)
        else:
            self.fault = None
        return True


def _limit_file_size() -> None:
    """A monitor that prints without end would fill the disk long before its time-out."""
    soft, hard = resource.getrlimit(resource.RLIMIT_FSIZE)
    if soft == resource.RLIM_INFINITY:
        resource.setrlimit(resource.RLIMIT_FSIZE, (MAX_LOG_BYTES, hard))
