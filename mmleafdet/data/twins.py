"""Finding the copies of a photo."""

import hashlib
from collections import defaultdict
from collections.abc import Sequence

import numpy as np


def find_twins(thumbnails: Sequence[np.ndarray]) -> list[list[int]]:
    groups = defaultdict(list)
    for index, thumbnail in enumerate(thumbnails):
        groups[hashlib.sha256(thumbnail).digest()].append(index)
    return [group for group in groups.values() if len(group) > 1]
