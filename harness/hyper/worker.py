"""A child process that runs the code under test, so that a crash or an endless loop is a finding.

It lives on between calls, because its caches are costly to fill. It is a plain subprocess rather than one of
`multiprocessing`, which a Dask worker may not start.
"""

import contextlib
import os
import pickle
import signal
import subprocess
import sys
import threading
import traceback
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any, Concatenate, ParamSpec, TypeVar

from mltlkit.common.errors import Error
from mltlkit.harness.targets.faults import Fault, Kind
from mltlkit.harness.targets.processes import crashed

Result = TypeVar("Result")
Arguments = ParamSpec("Arguments")
Note = Callable[[Any], None]
"""Says what is about to be tried, for the parent to know if the child does not survive it."""

_NOTE, _RETURNED, _RAISED = range(3)
_GRACE_SECONDS = 1


class WorkerDied(Exception):
    def __init__(self, fault: Fault, last_note: Any) -> None:
        self.fault = fault
        self.last_note = last_note


class Worker:
    """Starts its process when it is needed, and again after a death."""

    def __init__(self) -> None:
        self._process: subprocess.Popen[bytes] | None = None
        self._lock = threading.Lock()
        self._closed = False

    def call(
        self,
        function: Callable[Concatenate[Note, Arguments], Result],
        *arguments: Arguments.args,
        **keywords: Arguments.kwargs,
    ) -> Result:
        """Runs `function` in the child. Raises `WorkerDied` if a signal ends it after a note."""
        process = self._running_process()
        assert process.stdin and process.stdout
        last_note = None
        try:
            pickle.dump((function, arguments, keywords), process.stdin)
            process.stdin.flush()
            while (message := pickle.load(process.stdout))[0] == _NOTE:
                last_note = message[1]
        except (EOFError, BrokenPipeError, pickle.UnpicklingError):
            raise self._death(process, last_note) from None
        if message[0] == _RAISED:
            raise message[1]
        result: Result = message[1]
        return result

    def close(self) -> None:
        """May be called from another thread, whose `call` then raises."""
        with self._lock:
            self._closed = True
            if self._process is None:
                return
            self._process.terminate()
            try:
                self._process.wait(_GRACE_SECONDS)
            except subprocess.TimeoutExpired:
                self._process.kill()
                self._process.wait()

    def _running_process(self) -> "subprocess.Popen[bytes]":
        with self._lock:
            if self._closed:
                raise Error("the run was stopped")
            if self._process is None:
                # In a process group of its own, Ctrl-C does not reach it and so cannot pass for a crash.
                # -P keeps a folder such as ./trace from hiding a module.
                self._process = subprocess.Popen(
                    [sys.executable, "-P", "-m", __name__],
                    stdin=subprocess.PIPE,
                    stdout=subprocess.PIPE,
                    process_group=0,
                )
            return self._process

    def _death(self, process: "subprocess.Popen[bytes]", last_note: Any) -> Exception:
        with contextlib.suppress(BrokenPipeError), process:
            pass  # closes the pipes
        status = process.wait()
        with self._lock:
            self._process = None
            if self._closed or status >= 0 or last_note is None:
                return Error(f"a worker process ended with status {status}")
        if status == -signal.SIGPROF:
            return WorkerDied(
                Fault(Kind.TIMEOUT, "the compiler or the core did not come to an end"), last_note
            )
        return WorkerDied(crashed("compiler or the core", status), last_note)


@contextlib.contextmanager
def cpu_limit(seconds: float) -> Iterator[None]:
    """Kills this process, even inside C, once it has computed that long. A busy machine does not trip it."""
    signal.setitimer(signal.ITIMER_PROF, seconds)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_PROF, 0)


def _serve() -> None:
    replies = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # a stray print must not garble the replies
    signal.signal(signal.SIGTERM, _leave)

    def reply(kind: int, content: Any) -> None:
        try:
            replies.write(pickle.dumps((kind, content)))
            replies.flush()
        except BrokenPipeError:
            _leave()

    with contextlib.suppress(EOFError, KeyboardInterrupt):
        while True:
            function, arguments, keywords = pickle.load(sys.stdin.buffer)
            try:
                reply(_RETURNED, function(partial(reply, _NOTE), *arguments, **keywords))
            except (Error, OSError) as error:
                reply(_RAISED, error)
            except Exception:
                reply(_RAISED, RuntimeError(traceback.format_exc()))


def _leave(*_: object) -> None:
    """Unwinds, which ends any outside tool. Hypothesis would take a SystemExit for a failed example."""
    raise KeyboardInterrupt


if __name__ == "__main__":
    _serve()
