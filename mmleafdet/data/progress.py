"""Progress bars for long work on photos."""

import sys
from collections.abc import Callable, Iterable, Sequence
from itertools import chain

from mmleafdet.core.parallel import WORKERS, ordered_map


def track[Item](items: Iterable[Item], description: str, total: int | None = None) -> Iterable[Item]:
    """Show a bar on stderr while ``items`` are used up, if that is a terminal."""
    if not sys.stderr.isatty():
        return items
    from rich import console, progress

    return progress.track(items, description, total, console=console.Console(stderr=True), transient=True)


def map_in_threads[Item, Result](
    work: Callable[[Item], Result], items: Sequence[Item], description: str
) -> Iterable[Result]:
    """``work`` on each item, in order, with a bar."""
    size = max(1, min(16, len(items) // (4 * WORKERS)))
    batches = (map(work, items[start : start + size]) for start in range(0, len(items), size))
    return track(chain.from_iterable(ordered_map(list, batches)), description, len(items))
