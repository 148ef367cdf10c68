"""Which split to score."""

from mmleafdet.core.errors import InputError
from mmleafdet.data.dataset import NO_SPLIT, Dataset


def choose_split(dataset: Dataset, asked: str | None) -> str:
    """The one asked for, or else the most held-out one that the data has."""
    wanted = [asked] if asked else ["test", "val", NO_SPLIT]
    if not (found := [name for name in wanted if name in dataset.splits]):
        raise InputError(
            f"{dataset.root}: has no {asked or 'test or val'} split. It has: {', '.join(dataset.splits)}. "
            "Choose another --split."
        )
    return found[0]
