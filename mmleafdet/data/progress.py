"""Progress bars for long work on photos."""

import os
import sys
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from typing import TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")


def track(items: Iterable[Item], description: str, total: int | None = None) -> Iterable[Item]:
    """Show a bar on stderr while ``items`` are used up, if that is a terminal."""
    if not sys.stderr.isatty():
        return items
    from rich import console, progress

    return progress.track(items, description, total, console=console.Console(stderr=True), transient=True)


def map_in_threads(work: Callable[[Item], Result], items: Sequence[Item], description: str) -> Iterable[Result]:
    """``work`` on each item, in order, with a bar. OpenCV releases the GIL, so threads keep the cores busy."""
    workers = min(8, os.cpu_count() or 1)
    batch = max(1, min(16, len(items) // (4 * workers)))

    def results() -> Iterator[Result]:
        with ThreadPoolExecutor(workers) as pool:
            pending: deque[Future[list[Result]]] = deque()
            for start in range(0, len(items), batch):
                pending.append(pool.submit(list, map(work, items[start : start + batch])))
                if len(pending) > 2 * workers:
                    yield from pending.popleft().result()
            while pending:
                yield from pending.popleft().result()

    return track(results(), description, len(items))
