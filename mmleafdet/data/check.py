"""The check that ``data check`` reports and that training runs first: labels, every photo's pixels, and leaks."""

from dataclasses import dataclass
from pathlib import Path

from mmleafdet.core.photos import PhotoError, read_photo
from mmleafdet.data.dataset import NO_SPLIT, Dataset, Sample
from mmleafdet.data.load import Reading, read_dataset
from mmleafdet.data.problems import Problems
from mmleafdet.data.progress import map_in_threads
from mmleafdet.data.split import connect
from mmleafdet.data.twins.search import Views, find_twins, side_to_decode, views_of


@dataclass(frozen=True, eq=False)
class Check(Reading):
    """A reading, with what the photos' pixels showed.

    Attributes:
        families: The names of each set of copies of one photo, wherever they lie.
        leaks: The families that cross splits. A file that two splits list is such a family, and is named twice.
    """

    families: list[list[str]]
    leaks: list[list[str]]

    @property
    def can_train(self) -> bool:
        return not self.problems.blocking()

    def leaked(self, split: str, other: str = "train") -> int:
        """How many photos of ``split`` have a twin in ``other``."""
        homes = self.dataset.homes()
        reaching = [set(family) for family in self.leaks if any(other in homes[name] for name in family)]
        return sum(split in homes[name] for family in reaching for name in family)


def check_dataset(source: str | Path) -> Check:
    """Read the labels, decode every photo, and look for copies. Problems are returned, not raised."""
    return check_reading(read_dataset(source))


def check_reading(reading: Reading, judge_splits: bool = True) -> Check:
    """``check_dataset``, for labels that have been read. ``judge_splits``: require boxes in train and in val."""
    families = _find_families(reading)
    if judge_splits and not reading.problems.blocking():
        _check_splits(reading.dataset, reading.problems)
    return Check(**vars(reading), families=families, leaks=find_leaks(reading.dataset, families))


def find_leaks(dataset: Dataset, families: list[list[str]]) -> list[list[str]]:
    """The families that cross splits."""
    homes = dataset.homes()
    return [
        family if len(family) > 1 else family * 2
        for family in connect([*families, *([name] for name, splits in homes.items() if len(splits) > 1)])
        if len({split for name in family for split in homes[name]}) > 1
    ]


def _find_families(reading: Reading) -> list[list[str]]:
    def look(sample: Sample) -> Views | None:
        try:
            return views_of(read_photo(sample.path, side_to_decode(sample.size), reading.headers[sample.path]))
        except PhotoError as error:
            reading.problems.block(sample.path, "unreadable_photo", error.cause)
            return None

    samples = list(reading.dataset.samples())
    looks = zip(samples, map_in_threads(look, samples, "Checking photos"), strict=True)
    seen = {sample.name: views for sample, views in looks if views is not None}
    names = list(seen)
    return connect([names[index] for index in twins] for twins in find_twins(list(seen.values())))


def _check_splits(dataset: Dataset, problems: Problems) -> None:
    if not {"train", NO_SPLIT} & set(dataset.splits):
        message = f"it has {' and '.join(dataset.splits)} photos, but none to train on. Add a train split."
        problems.block(dataset.root, "no_training_photos", message)
    for split, samples in dataset.splits.items():
        if not any(len(sample.labels) for sample in samples):
            report = problems.warn if split == "test" else problems.block
            where = "" if split == NO_SPLIT else f" in {split}"
            report(dataset.root, "no_boxes", f"no photo{where} has a box. Are their label files missing?")
