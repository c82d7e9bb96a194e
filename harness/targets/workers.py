"""A Python process that runs the code under test, so that a crash or an endless loop is a finding.

A worker lives on between calls, because its caches are costly to fill.
"""

import contextlib
import multiprocessing
import signal
import sys
import threading
import traceback
from collections.abc import Callable, Iterator
from multiprocessing.connection import Connection
from typing import Any, Concatenate, NamedTuple, ParamSpec, TypeVar

from mltlkit.common.errors import Error
from mltlkit.harness.targets.faults import Fault, Kind
from mltlkit.harness.targets.supervisor import Child, crashed

Result = TypeVar("Result")
Arguments = ParamSpec("Arguments")
Note = Callable[[Any], None]
"""Says what is about to be tried, for the parent to know if the child does not survive it."""

_GRACE_SECONDS = 1
_STANDARD_ERROR = 2


class Ending(NamedTuple):
    """How a call ended. If it neither died nor raised, it returned `result`."""

    result: Any = None
    death: int | None = None  # the status of a process that did not survive the call
    raised: str = ""  # the class of an exception
    traceback: str = ""
    error: Exception | None = None  # the exception itself, if it is one that tells of the input or the tools


class _Noted(NamedTuple):
    note: Any


class Channel:
    """One process that serves calls, and the pipe to it."""

    def __init__(self, inherited: Callable[..., Any] | None = None) -> None:
        """With `inherited`, the process is a fork, which needs to load nothing, and every call is to that
        function. Without, it is a new interpreter, and a call's first argument is the function; only this
        kind may be started among threads, or by a Dask worker.
        """
        self.last_note: Any = None
        self.pipe, childs_end = multiprocessing.Pipe()

        def serve_in_fork() -> None:
            assert inherited
            self.pipe.close()
            _serve(inherited, childs_end)

        with childs_end:
            if inherited:
                self.child = Child.fork(serve_in_fork)
            else:
                # -P keeps a folder such as ./trace from hiding a module.
                script = f"import {__name__} as workers; workers.serve_any_function({childs_end.fileno()})"
                self.child = Child.spawn(
                    [sys.executable, "-P", "-c", script],
                    leads_group=True,
                    pass_fds=[childs_end.fileno()],
                    stdout=_STANDARD_ERROR,  # a stray print must not garble a report
                )

    def begin(self, *arguments: Any) -> None:
        self.last_note = None
        with contextlib.suppress(OSError):  # if it has died, `ending` says how
            self.pipe.send(arguments)

    def ending(self, timeout: float | None = 0) -> Ending | None:
        """None while the call goes on."""
        try:
            while self.pipe.poll(timeout):
                message = self.pipe.recv()
                if isinstance(message, Ending):
                    return message
                self.last_note = message.note
        except (EOFError, OSError):
            self.child.wait(_GRACE_SECONDS)  # the pipe closes a moment before the process has a status
            return Ending(death=self.child.stop())
        return None

    def close(self) -> None:
        self.child.stop()
        self.pipe.close()


class WorkerDied(Exception):
    def __init__(self, fault: Fault, last_note: Any) -> None:
        self.fault = fault
        self.last_note = last_note


class Worker:
    """Calls functions in a new interpreter, which it starts when it is needed and again after a death."""

    def __init__(self) -> None:
        self._channel: Channel | None = None
        self._lock = threading.Lock()
        self._closed = False

    def call(
        self,
        function: Callable[Concatenate[Note, Arguments], Result],
        *arguments: Arguments.args,
        **keywords: Arguments.kwargs,
    ) -> Result:
        """Raises `WorkerDied` if a signal ends the process after a note."""
        with self._lock:
            if self._closed:
                raise Error("the run was stopped")
            channel = self._channel = self._channel or Channel()
        channel.begin(function, arguments, keywords)
        ending = channel.ending(timeout=None)
        assert ending
        if ending.death is not None:
            raise self._death(channel, ending.death)
        if ending.raised:
            raise (
                ending.error if isinstance(ending.error, Error | OSError) else RuntimeError(ending.traceback)
            )
        result: Result = ending.result
        return result

    def close(self) -> None:
        """May be called from another thread, whose `call` then raises."""
        with self._lock:
            self._closed = True
            if self._channel:
                self._channel.child.stop(_GRACE_SECONDS)

    def _death(self, channel: Channel, status: int) -> Exception:
        with self._lock:
            channel.close()
            self._channel = None
            if self._closed or status >= 0 or channel.last_note is None:
                return Error(f"a worker process ended with status {status}")
        if status == -signal.SIGPROF:
            fault = Fault(Kind.TIMEOUT, "the compiler or the core did not come to an end")
        else:
            fault = crashed("compiler or the core", status)
        return WorkerDied(fault, channel.last_note)


@contextlib.contextmanager
def cpu_limit(seconds: float) -> Iterator[None]:
    """Kills this process, even inside C, once it has computed that long. A busy machine does not trip it."""
    signal.setitimer(signal.ITIMER_PROF, seconds)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_PROF, 0)


def serve_any_function(descriptor: int) -> None:
    """The whole life of a new interpreter."""
    signal.signal(signal.SIGTERM, _leave)
    with contextlib.suppress(KeyboardInterrupt):
        _serve(
            lambda note, function, arguments, keywords: function(note, *arguments, **keywords),
            Connection(descriptor),
        )


def _serve(function: Callable[..., Any], pipe: Connection) -> None:
    def send(message: Ending | _Noted) -> None:
        try:
            pipe.send(message)
        except OSError:
            _leave()

    with contextlib.suppress(EOFError, ConnectionError):
        while True:
            arguments = pipe.recv()
            try:
                ending = Ending(function(lambda note: send(_Noted(note)), *arguments))
            except Exception as error:
                known = error if isinstance(error, Fault | Error | OSError) else None
                ending = Ending(raised=type(error).__name__, traceback=traceback.format_exc(), error=known)
            send(ending)


def _leave(*_: object) -> None:
    """Unwinds, which ends any outside tool. Hypothesis would take a SystemExit for a failed example."""
    raise KeyboardInterrupt
