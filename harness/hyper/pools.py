"""Where tasks run: in this machine's processes, or on a Dask cluster."""

from collections.abc import Callable, Iterator
from concurrent.futures import CancelledError, Executor, ThreadPoolExecutor
from contextlib import contextmanager
from typing import Any, NamedTuple

from mltlkit.common.errors import Error
from mltlkit.common.version import VERSION
from mltlkit.harness.hyper.tasks import adopt_worker
from mltlkit.harness.targets.workers import Worker

_CONNECT_SECONDS = 10
_WORKER_SECONDS = 60


class Pool(NamedTuple):
    executor: Executor
    width: Callable[[], int]  # how many tasks to keep under way


@contextmanager
def local_pool(jobs: int) -> Iterator[Pool]:
    """Each thread only waits for a process of its own."""
    workers = [Worker() for _ in range(jobs)]
    unclaimed = workers.copy()
    with ThreadPoolExecutor(jobs, initializer=lambda: adopt_worker(unclaimed.pop())) as executor:
        try:
            yield Pool(executor, lambda: jobs)
        finally:
            for worker in workers:
                worker.close()


@contextmanager
def cluster_pool(address: str) -> Iterator[Pool]:
    """The scheduler runs a dead worker's tasks again elsewhere, and each answer reaches us once."""
    try:
        from distributed import Client, KilledWorker
    except ImportError:
        raise Error(
            '--scheduler needs Dask: install mltlkit with its extra, as in pip install ".[cluster]"'
        ) from None
    try:
        client: Any = Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)  # type: ignore[no-untyped-call]
    except (OSError, ValueError) as error:
        raise Error(f"--scheduler {address}: cannot connect: {error}") from None
    with client:
        try:
            client.wait_for_workers(1, _WORKER_SECONDS)
            for name, release in client.run(_release).items():
                if release != VERSION:
                    raise Error(f"--scheduler {address}: {name} has mltlkit {release}, and this is {VERSION}")
            # Twice the threads, so that none waits for the network.
            yield Pool(client.get_executor(pure=False), lambda: max(1, 2 * sum(client.nthreads().values())))
        except (KilledWorker, CancelledError, ImportError, OSError) as error:
            raise Error(f"--scheduler {address}: {str(error) or 'the cluster is gone'}") from None


def _release() -> str:
    return VERSION
