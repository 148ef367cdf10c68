"""Work spread over threads. OpenCV and the runtimes release the GIL, so threads keep the cores busy."""

import os
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor

WORKERS = min(8, os.process_cpu_count() or 1)


def ordered_map[Item, Result](
    work: Callable[[Item], Result], items: Iterable[Item], workers: int = WORKERS
) -> Iterator[Result]:
    """``map`` in threads, at most two items a worker ahead. With no workers it reads nothing ahead."""
    if not workers:
        yield from map(work, items)
        return
    with ThreadPoolExecutor(workers) as pool:
        yield from pool.map(work, items, buffersize=2 * workers - 1)
