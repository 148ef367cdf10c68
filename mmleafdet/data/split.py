"""The automatic split: balanced by class, with each family of copies and each group of shots on one side."""

import hashlib
import math
import re
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from mmleafdet.core.errors import InputError
from mmleafdet.data.dataset import Sample
from mmleafdet.data.problems import counted, some_of

BY_FOLDER = "folder"


@dataclass(frozen=True)
class SplitOptions:
    """How data is split and kept free of leaks.

    Attributes:
        ratios: The shares of train, val and test. The last may be 0 or missing.
        split_seed: Chooses among the balanced splits. The training seed has no say.
        group_by: ``folder``, or a regular expression. Photos in one folder, or whose file names give the same
            match (its groups, if it has any), stay together.
        keep_leaks: Train even on photos that have a twin in val or test.
    """

    ratios: tuple[float, ...] = (7, 2, 1)
    split_seed: int = 0
    group_by: str | None = None
    keep_leaks: bool = False

    def __post_init__(self) -> None:
        ratios = tuple(self.ratios) if isinstance(self.ratios, list | tuple) else ()
        are_shares = all(type(share) in (int, float) and 0 <= share < math.inf for share in ratios)
        if not (len(ratios) in (2, 3) and are_shares and all(ratios[:2])):
            raise InputError(
                f"ratios is {self.ratios!r}. Expected the shares of train, val and test, such as 7 2 1; "
                "only the last may be 0."
            )
        object.__setattr__(self, "ratios", (*ratios, 0)[:3])
        if type(self.split_seed) is not int or self.split_seed < 0:
            raise InputError(f"split_seed is {self.split_seed!r}. Expected a whole number from 0 up.")
        if not isinstance(self.keep_leaks, bool):
            raise InputError(f"keep_leaks is {self.keep_leaks!r}. Expected True or False.")
        if self.group_by is not None:
            try:
                re.compile(self.group_by)
            except (re.error, TypeError) as error:
                raise InputError(
                    f"group_by is {self.group_by!r}. Expected `folder`, or a regular expression such as "
                    f"'plant[0-9]+' ({error})."
                ) from None


def groups_of(samples: Iterable[Sample], group_by: str | None) -> list[list[str]]:
    """The names that ``group_by`` puts together. A name that the pattern does not match is in no group."""
    if group_by is None:
        return []
    groups: dict[tuple[str, ...], list[str]] = defaultdict(list)
    names = [sample.name for sample in samples]
    for name in names:
        folder, _, file = name.rpartition("/")
        if group_by == BY_FOLDER:
            groups[folder,].append(name)
        elif match := re.search(group_by, file) or re.search(group_by, name):
            groups[match.groups() or (match.group(),)].append(name)
    if not groups:
        raise InputError(f"--group-by {group_by!r} matches none of the names ({some_of(names)}). Mend the pattern.")
    return list(groups.values())


def connect[Name: (str, int)](links: Iterable[Sequence[Name]]) -> list[list[Name]]:
    """Merge the lists that share a name. The families and their names come in order."""
    family_of: dict[Name, list[Name]] = {}
    for names in links:
        families = {id(family): family for family in (family_of.setdefault(name, [name]) for name in names)}
        largest = max(families.values(), key=len)
        for family in families.values():
            if family is not largest:
                largest.extend(family)
                family_of.update(dict.fromkeys(family, largest))
    return sorted(sorted(family) for family in {id(family): family for family in family_of.values()}.values())


def split_samples(
    samples: Sequence[Sample], together: Iterable[Sequence[str]], shares: Mapping[str, float], seed: int
) -> dict[str, list[str]]:
    """Deal the photos out by ``shares``, and return each split's names. Names listed ``together`` stay so.

    Each family goes where it brings the counts nearest to their shares: of photos, of healthy photos, and of each
    class's photos and boxes. Families with a rare class go first, then large ones.
    """
    by_name = {sample.name: sample for sample in samples}
    links = [*([name] for name in by_name), *([name for name in names if name in by_name] for names in together)]
    families = connect(filter(None, links))
    shares = {split: share for split, share in shares.items() if share}
    shares = dict(list(shares.items())[: max(len(families), 2)])  # Two families are enough for train and val.
    if len(families) < len(shares):
        raise InputError(
            f"The {counted(len(samples), 'photo')} form only {counted(len(families), 'group')} of copies or shots, too "
            f"few for {', '.join(shares)}. Add other photos, or choose a --group-by that makes more groups."
        )
    class_count = 1 + max((int(sample.labels.max()) for sample in samples if len(sample.labels)), default=0)
    counts = np.zeros((len(families), 2 + 2 * class_count))
    for row, family in zip(counts, families, strict=True):
        for name in family:
            boxes = np.bincount(by_name[name].labels, minlength=class_count)
            row += np.concatenate([[1, not boxes.any()], boxes > 0, boxes])
    parts = counts / np.maximum(counts.sum(axis=0), 1)
    # The number of photos counts as much as all the rest, so that the ratios hold.
    weights = np.array([1.0 + class_count, *[1.0] * (1 + class_count), *[0.5] * class_count])
    target = np.array(list(shares.values()), float) / sum(shares.values())

    # A hash of the name orders the families, so the split is the same with any NumPy. Sizes count only roughly,
    # so that the seed has a say.
    weight_class = np.floor(np.log(parts.max(axis=1)) / np.log(4))
    luck = [hashlib.sha256(ascii((seed, family[0])).encode()).digest() for family in families]
    order = sorted(range(len(families)), key=lambda index: (-weight_class[index], luck[index]))
    held = np.zeros((len(shares), parts.shape[1]))
    members: list[list[int]] = [[] for _ in shares]
    for index in order:
        # How much the sum of held^2 / target grows. It is least when each split holds its share.
        growth = (2 * held + parts[index]) @ (weights * parts[index]) / target
        choice = int(growth.argmin())
        held[choice] += parts[index]
        members[choice].append(index)
    for dealt in members:
        if not dealt:
            dealt.append(max(members, key=len).pop())
    _give_each_a_box(members, counts[:, 0] > counts[:, 1])
    return {
        split: sorted(name for index in dealt for name in families[index])
        for split, dealt in zip(shares, members, strict=True)
    }


def _give_each_a_box(members: list[list[int]], has_box: np.ndarray) -> None:
    """In a tiny dataset, swap families so that no split holds healthy leaves alone, as far as the boxes go."""
    for turn, dealt in enumerate(members):
        # The last of a split's boxes go only to a split that comes before it: train needs them most, then val.
        donors = [other for rank, other in enumerate(members) if has_box[other].sum() > (rank < turn)]
        if donors and not has_box[dealt].any():
            donor = max(donors, key=lambda other: has_box[other].sum())
            place = int(np.flatnonzero(has_box[donor])[-1])
            dealt[-1], donor[place] = donor[place], dealt[-1]
