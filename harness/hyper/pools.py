"""Running tasks in this machine's processes."""

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

from mltlkit.common.cluster import Pool
from mltlkit.harness.hyper.tasks import adopt_worker
from mltlkit.harness.targets.workers import Worker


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
