"""Running tasks on a Dask cluster. Dask loads only when one is used."""

from collections.abc import Callable, Iterator
from concurrent.futures import CancelledError, Executor
from contextlib import contextmanager
from typing import Any, NamedTuple

from mltlkit.common.errors import Error
from mltlkit.common.version import VERSION

_CONNECT_SECONDS = 10
_WORKER_SECONDS = 60


class Pool(NamedTuple):
    executor: Executor
    width: Callable[[], int]  # how many tasks to keep under way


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
