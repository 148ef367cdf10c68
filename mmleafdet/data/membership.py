"""Which split a dataset's own layout puts each photo in: by a data.yaml, by folders, or by lists such as train.txt."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from pathlib import Path

from mmleafdet.core.photos import UNREAD_SUFFIXES
from mmleafdet.data.dataset import NO_SPLIT
from mmleafdet.data.formats.parsing import read_lines
from mmleafdet.data.formats.records import Labels
from mmleafdet.data.layout import SPLIT_WORDS, PhotoIndex, split_of, with_suffix
from mmleafdet.data.problems import Problems, counted, name_in, some_of

_CVAT_FOLDER = "obj_train_data"  # CVAT's name for a task that has no split.


def assign_splits(
    labels: Labels, files: Sequence[Path], problems: Problems, listed: Mapping[Path, tuple[str, ...]] | None = None
) -> None:
    """Set each record's splits, and leave out the photos that a split dataset puts in none."""
    root, records = problems.root, labels.records
    if unreadable := with_suffix(files, *UNREAD_SUFFIXES):
        some = some_of([name_in(root, file) for file in unreadable])
        message = f"{counted(len(unreadable), 'picture')} in a format that is not read left out ({some})."
        problems.warn(root, "unread_format", f"{message} Save them as JPEG.")
    if records and all(record.splits for record in records):
        return
    by_folder = [split_of(root, record.photo) or split_of(root, record.label or record.photo) for record in records]
    if not listed and not any(by_folder):
        listed = _read_lists(files, PhotoIndex(root, [record.photo for record in records]), problems)
    for record, split in zip(records, by_folder, strict=True):
        record.splits = record.splits or (listed.get(record.photo, ()) if listed else (split,) if split else ())
    if not any(record.splits for record in records) or all(_CVAT_FOLDER in record.photo.parts for record in records):
        for record in records:
            record.splits = (NO_SPLIT,)
        return
    labels.records = [record for record in records if record.splits]
    if strays := [record for record in records if not record.splits]:
        # Whoever wrote a list chose what is on it. Labelled photos beside the splits' folders are an oversight.
        lost = [] if listed else [record for record in strays if record.boxes]
        names = [name_in(root, record.photo) for record in lost or strays]
        found = f"{counted(len(names), 'photo')} in no split ({some_of(names)})"
        if lost:
            problems.block(root, "no_split", f"{found} have labels. Move them into train, val or test.")
        else:
            problems.warn(root, "no_split", f"{found} left out.")


def _read_lists(files: Sequence[Path], index: PhotoIndex, problems: Problems) -> dict[Path, tuple[str, ...]]:
    """Darknet's train.txt at the root, or VOC's in ImageSets/Main. A line is a photo's path or its bare name."""
    lists = {
        file: file.stem.lower()
        for file in with_suffix(files, ".txt")
        if (file.parent == problems.root or "ImageSets" in file.parts[-3:]) and not index.named(file.stem)
        if file.parent.name not in ("Segmentation", "Layout", "Action")
    }
    words = SPLIT_WORDS if "train" in lists.values() else {**SPLIT_WORDS, "trainval": "train"}
    splits: dict[Path, tuple[str, ...]] = defaultdict(tuple)
    for file, word in lists.items():
        if word not in words:
            continue
        with problems.catch(file):
            for line, entry in read_lines(file):
                found = index.at(f"JPEGImages/{entry}") or index.at(entry.split()[0])  # VOC may add a flag.
                if (photo := index.nearest(found, entry)) is None:
                    problems.warn(file, "missing_photo", f"there is no photo {entry[:200]}, so it is left out.", line)
                elif words[word] not in splits[photo]:
                    splits[photo] += (words[word],)
    return splits
