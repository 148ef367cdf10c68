"""How long one call takes."""

import statistics
import time
from collections.abc import Callable

_WARM_UP_CALLS, _LEAST_CALLS, _LEAST_SECONDS = 2, 3, 1.0


def latency(call: Callable[[], object]) -> dict[str, float]:
    """``latency_ms``, the median after a warm-up, and ``fps``."""
    for _ in range(_WARM_UP_CALLS):
        call()
    times: list[float] = []
    while len(times) < _LEAST_CALLS or sum(times) < _LEAST_SECONDS:
        start = time.perf_counter()
        call()
        times.append(time.perf_counter() - start)
    seconds = statistics.median(times)
    return dict(latency_ms=1000 * seconds, fps=1 / seconds)
