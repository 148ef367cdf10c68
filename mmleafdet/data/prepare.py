"""From a user's data to what a run trains on: checked, split, and free of leaks."""

from dataclasses import dataclass
from pathlib import Path

from mmleafdet.core.errors import InputError
from mmleafdet.data.check import Check, check_dataset, find_leaks
from mmleafdet.data.dataset import NO_SPLIT, SPLITS, Dataset
from mmleafdet.data.problems import counted
from mmleafdet.data.split import SplitOptions, groups_of, split_samples

__all__ = ["Prepared", "SplitOptions", "prepare_checked", "prepare_for_training", "split_anew"]

_MOST_TWINS_NAMED = 20


@dataclass(frozen=True, eq=False)
class Prepared:
    """Data that is ready to train on.

    Attributes:
        dataset: It has ``train`` and ``val``, and may have ``test``.
        left_out: Each training photo that was left out, with its twins in val and test (the first 20).
        notes: Short lines for the run's summary.
        resplit: Whether val or test was made here, so that only the saved membership gives them again.
    """

    dataset: Dataset
    left_out: dict[str, list[str]]
    notes: list[str]
    resplit: bool


def prepare_for_training(source: str | Path, options: SplitOptions) -> Prepared:
    """Check the data, split it if it has no validation photos, and leave out the training photos that leak."""
    return prepare_checked(check_dataset(source), options)


def split_anew(check: Check, options: SplitOptions) -> Dataset:
    """Pool the photos of data that has passed its check, whatever its own split, and split them."""
    samples = list(check.dataset.samples())
    together = [*check.families, *groups_of(samples, options.group_by)]
    shares = dict(zip(SPLITS, options.ratios, strict=True))
    return check.dataset.with_membership(split_samples(samples, together, shares, options.split_seed))


def prepare_checked(check: Check, options: SplitOptions) -> Prepared:
    """``prepare_for_training``, for data that has been checked."""
    check.problems.raise_if_blocking()
    dataset, notes = check.dataset, check.problems.notes()
    together = [*check.families, *groups_of(dataset.samples(), options.group_by)]
    membership = dataset.membership()
    resplit = "val" not in membership

    held_out = {name for split in ("val", "test") for name in membership.get(split, ())}
    training = set(membership.get("train", ()))
    leaking = {}
    for family in find_leaks(dataset, together):
        twins = [name for name in dict.fromkeys(family) if name in held_out][:_MOST_TWINS_NAMED]
        leaking.update({name: twins for name in family if name in training})
    if shared := check.leaked("test", "val"):
        notes.append(f"{counted(shared, 'test photo')} with a twin in val")
    if leaking and options.keep_leaks:
        notes.append(f"{counted(len(leaking), 'training photo')} with a twin in val or test kept: scores are inflated")
    left_out = {} if options.keep_leaks else leaking
    pool = [sample for sample in dataset.splits.get("train", dataset.samples()) if sample.name not in left_out]
    if not any(len(sample.labels) for sample in pool):
        raise InputError(
            f"{dataset.root}: every training photo with a box is also in val or test, itself or as a copy, so none is "
            "left to train on. Split the data anew with `mmleafdet data split`, or pass --keep-leaks to train on them."
        )

    if resplit:
        made = SPLITS if NO_SPLIT in membership else SPLITS[:2]
        shares = dict(zip(made, options.ratios, strict=False))
        membership |= split_samples(pool, together, shares, options.split_seed)
        ratio = ":".join(f"{share:g}" for share in shares.values() if share)
        what = "split automatically" if NO_SPLIT in membership else "val taken from train"
        notes.insert(0, f"{what}, {ratio}, with split seed {options.split_seed}")
    else:
        membership["train"] = [sample.name for sample in pool]
        if (options.ratios, options.split_seed) != (SplitOptions.ratios, SplitOptions.split_seed):
            notes.insert(0, "the data's own split is used; --ratios and --split-seed need `mmleafdet data split`")
    dataset = dataset.with_membership({split: membership.get(split, []) for split in SPLITS})
    return Prepared(dataset, left_out, notes, resplit)
