"""Child processes, and a Dask cluster on the loopback interface."""

import signal
import subprocess
import sys
import time
from contextlib import contextmanager

import pytest


def wait_until(condition):
    deadline = time.monotonic() + 120
    while not (result := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.005)
    return result


def interruptible(command, **keywords):
    """A process that Ctrl-C reaches, even if the tests run as a background job, where it is ignored."""
    return subprocess.Popen(
        command, preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL), **keywords
    )


@contextmanager
def started(folder, *command):
    with interruptible(command, cwd=folder, stdout=subprocess.PIPE, text=True) as process:
        try:
            yield process
        finally:
            process.kill()


def loopback_cluster():
    """It has no workers yet."""
    return pytest.importorskip("distributed").LocalCluster(
        n_workers=0,
        host="127.0.0.1",
        protocol="tcp://",
        scheduler_port=0,
        dashboard_address="127.0.0.1:0",
        scheduler_kwargs={"dashboard": False},
    )


def started_worker(cluster, folder):
    command = [sys.executable, "-m", "distributed.cli.dask_worker", cluster.scheduler_address, "--nthreads=1"]
    command += ["--no-nanny", "--host=127.0.0.1", "--no-dashboard", "--dashboard-address=127.0.0.1:0"]
    return started(folder, *command)


def is_busy(cluster):
    return any(worker.processing for worker in list(cluster.scheduler.workers.values()))
