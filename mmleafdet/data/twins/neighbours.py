"""Nearest neighbours among unit vectors, in time that grows with their number and not with its square."""

import numpy as np

_CELL_SIZE = 512
_PROBES = 8
_ROWS_AT_ONCE = 2048


class Neighbours:
    """The vectors (N, D), sorted into cells around some of them. A query looks into the nearest few cells only."""

    def __init__(self, vectors: np.ndarray) -> None:
        self.vectors = vectors
        self.centres = vectors[::_CELL_SIZE]
        for _ in range(2):  # Rounds of k-means, which even the cells out.
            cells = [cell for cell in self._members(self._nearest_cells(vectors[::8], 1)) if len(cell)]
            means = np.stack([vectors[::8][cell].mean(axis=0) for cell in cells])
            self.centres = means / (np.linalg.norm(means, axis=1, keepdims=True) + np.float32(1e-6))
        self.cells = self._members(self._nearest_cells(vectors, 1))

    def search(self, queries: np.ndarray, query_groups: np.ndarray, groups: np.ndarray, count: int) -> np.ndarray:
        """Pairs (M, 2) of a query's index and a vector's: for each query, up to ``count`` outside its own group."""
        best = np.full((len(queries), count), -np.inf, np.float32)
        found = np.zeros((len(queries), count), np.int64)
        for cell, visitors in zip(self.cells, self._members(self._nearest_cells(queries, _PROBES)), strict=True):
            step = 1 + _ROWS_AT_ONCE * _CELL_SIZE // max(len(cell), 1)  # Equal vectors can make a cell large.
            for start in range(0, len(visitors) if len(cell) else 0, step):
                rows = visitors[start : start + step]
                likeness = queries[rows] @ self.vectors[cell].T
                likeness[query_groups[rows, None] == groups[cell]] = -np.inf
                for _ in range(count):  # A cell's best takes the place of a query's worst, while it is better.
                    column, worst = likeness.argmax(axis=1), best[rows].argmin(axis=1)
                    value = likeness[np.arange(len(rows)), column]
                    better = value > best[rows, worst]
                    rows, likeness, column, worst = rows[better], likeness[better], column[better], worst[better]
                    best[rows, worst], found[rows, worst] = value[better], cell[column]
                    likeness[np.arange(len(rows)), column] = -np.inf
        rows, places = np.nonzero(best > 0)
        return np.stack([rows, found[rows, places]], axis=1)

    def _nearest_cells(self, vectors: np.ndarray, count: int) -> np.ndarray:
        parts = []
        for start in range(0, len(vectors), _ROWS_AT_ONCE):
            likeness = vectors[start : start + _ROWS_AT_ONCE] @ self.centres.T
            parts.append(likeness.argmax(axis=1)[:, None] if count == 1 else np.argsort(-likeness)[:, :count].copy())
        return np.concatenate(parts)

    def _members(self, cells: np.ndarray) -> list[np.ndarray]:
        """For each cell, the rows of ``cells`` (N, K) that name it."""
        order = np.argsort(cells, axis=None, kind="stable")
        return np.split(order // cells.shape[1], np.bincount(cells.ravel(), minlength=len(self.centres)).cumsum()[:-1])
