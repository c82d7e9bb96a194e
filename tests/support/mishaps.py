"""Functions for a hyper-test worker to run, which it must be able to import."""

import os
import signal

from mltlkit.harness.targets.workers import cpu_limit


def crash(note, what):
    note(what)
    os.kill(os.getpid(), signal.SIGBUS)


def spin(note, what):
    note(what)
    with cpu_limit(0.01):
        while True:
            pass


def survive(note, what):
    print("stray output", flush=True)
    return what
