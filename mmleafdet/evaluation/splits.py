"""Which photos to score."""

import itertools
from pathlib import Path

from mmleafdet.core.card import ModelCard
from mmleafdet.core.errors import InputError
from mmleafdet.data.dataset import NO_SPLIT, Dataset
from mmleafdet.data.load import DEMO, load_dataset, locate


def choose_split(dataset: Dataset, asked: str | None) -> str:
    """The one asked for, or else the most held-out one that the data has."""
    wanted = [asked] if asked else ["test", "val", NO_SPLIT]
    if not (found := [name for name in wanted if name in dataset.splits]):
        raise InputError(
            f"{dataset.root}: has no {asked or 'test or val'} split. It has: {', '.join(dataset.splits)}. "
            "Choose another --split."
        )
    return found[0]


def data_for_model(card: ModelCard, model_path: Path, named: str | None) -> tuple[str, Dataset]:
    """Where the named data lies, or else the model's own, and that data under the model's classes.

    If the model's run split its data itself and this is that data, wherever it lies now, it is split in the same way.
    """
    if not named and card.data != DEMO and not (card.data and Path(card.data).exists()):
        raise InputError(f"{model_path}: was trained on {card.data}, which is not there. Name the data with --data.")
    source = locate(named or str(card.data))
    dataset = load_dataset(source).with_classes(card.classes)
    if not card.split or {sample.name for sample in dataset.samples()}.isdisjoint(
        itertools.chain(*card.split.values())
    ):
        return source, dataset
    return source, dataset.with_membership(card.split)
