"""Task-aligned assignment (Feng et al. 2021, "TOOD") for many small boxes.

It differs from MMYOLO's ``BatchTaskAlignedAssigner`` in two ways. A box that holds no grid centre
still gets positives. And memory does not grow with batch x boxes x points, because only the
points inside a box are scored, and the boxes are taken a few at a time.
"""

from typing import NamedTuple

import torch
from mmyolo.models.losses import bbox_overlaps
from mmyolo.registry import TASK_UTILS
from torch import Tensor

_PAIRS_AT_ONCE = 2**20


class Positives(NamedTuple):
    """One entry for each grid point that is to predict a box."""

    photo: Tensor
    point: Tensor
    box: Tensor
    quality: Tensor  # the target score, from 0 to 1


@TASK_UTILS.register_module()
class LesionAssigner:
    """Gives each box the ``topk`` points inside it with the highest ``score ** alpha * CIoU ** beta``.

    Args:
        min_side: Sides shorter than this, in pixels, are widened to it when the candidates are chosen.
    """

    def __init__(self, topk: int = 10, alpha: float = 0.5, beta: float = 6.0, min_side: float = 16.0) -> None:
        self.topk, self.alpha, self.beta, self.min_side = topk, alpha, beta, min_side

    @torch.no_grad()
    def __call__(
        self, predicted: Tensor, logits: Tensor, points: Tensor, boxes: Tensor, labels: Tensor, photos: Tensor
    ) -> Positives:
        """Assign G boxes to the A points of each of B photos. Coordinates are in pixels, boxes as x1, y1, x2, y2.

        Args:
            predicted: (B, A, 4).
            logits: (B, A, classes).
            points: (A, 2).
            boxes: (G, 4). G may be 0.
            labels: (G,).
            photos: (G,), the photo that each box is in.
        """
        claims = []
        for chunk in torch.arange(len(boxes), device=boxes.device).split(max(1, _PAIRS_AT_ONCE // len(points))):
            inside = self._candidates(boxes[chunk], points)
            row, point = inside.nonzero(as_tuple=True)
            box = chunk[row]
            overlap = bbox_overlaps(predicted[photos[box], point], boxes[box], "ciou", "xyxy").clamp(min=0)
            alignment = logits[photos[box], point, labels[box]].sigmoid() ** self.alpha * overlap**self.beta
            table = alignment.new_full(inside.shape, -1).index_put_((row, point), alignment)
            best = table.topk(min(self.topk, len(points))).indices
            chosen = torch.zeros_like(inside).scatter_(1, best, True)[row, point].nonzero()[:, 0]
            claims.append([values[chosen] for values in (box, point, overlap, alignment)])
        box, point, overlap, alignment = map(torch.cat, zip(*claims, strict=True))

        kept = _best_claims(photos[box] * len(points) + point, overlap)
        box, point, overlap, alignment = box[kept], point[kept], overlap[kept], alignment[kept]

        def best_of_box(values: Tensor) -> Tensor:
            return values.new_zeros(len(boxes)).scatter_reduce_(0, box, values, "amax")[box]

        # A tiny box starts with alignments near 1e-15. The usual epsilon of 1e-9 here would zero its targets.
        quality = alignment / best_of_box(alignment).clamp(min=1e-30) * best_of_box(overlap)
        return Positives(photos[box], point, box, quality)

    def _candidates(self, boxes: Tensor, points: Tensor) -> Tensor:
        """(G, A): whether each point lies in each widened box."""
        centre = (boxes[:, :2] + boxes[:, 2:]) / 2
        reach = (boxes[:, 2:] - boxes[:, :2]).clamp(min=self.min_side) / 2
        x, y = points.T.contiguous()
        return ((x - centre[:, :1]).abs() < reach[:, :1]) & ((y - centre[:, 1:]).abs() < reach[:, 1:])


def _best_claims(cell: Tensor, overlap: Tensor) -> Tensor:
    """The indices of the claims that have the highest overlap among those on their cell."""
    order = overlap.argsort(descending=True, stable=True)
    cell, by_cell = cell[order].sort(stable=True)
    return order[by_cell[cell.diff(prepend=cell.new_full([1], -1)) != 0]]
