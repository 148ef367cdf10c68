"""The in-memory form as one JSON file: what a run trains on, fixed at its start."""

import json
from pathlib import Path

import numpy as np

from mmleafdet.core.errors import InputError
from mmleafdet.core.files import write_atomically
from mmleafdet.data.dataset import Dataset, Sample

FORMAT_VERSION = 1


def write_manifest(dataset: Dataset, path: Path) -> None:
    splits = {
        split: [
            {
                "path": str(sample.path),
                "name": sample.name,
                "size": sample.size,
                "xyxy": sample.xyxy.tolist(),
                "labels": sample.labels.tolist(),
                "image_id": sample.image_id,
            }
            for sample in samples
        ]
        for split, samples in dataset.splits.items()
    }
    manifest = {
        "format_version": FORMAT_VERSION,
        "root": str(dataset.root),
        "classes": dataset.classes,
        "category_ids": dataset.category_ids,
        "splits": splits,
    }
    # Escaped to ASCII, which also carries file names that are not valid UTF-8.
    write_atomically(Path(path), json.dumps(manifest).encode())


def read_manifest(path: Path) -> Dataset:
    try:
        manifest = json.loads(Path(path).read_bytes())
        if manifest["format_version"] != FORMAT_VERSION:
            raise InputError(
                f"{path}: format version {manifest['format_version']}, but this release reads {FORMAT_VERSION}. "
                "Use the release of mmleafdet that wrote it."
            )
        splits = {
            split: [
                Sample(
                    Path(entry["path"]),
                    entry["name"],
                    tuple(entry["size"]),
                    np.array(entry["xyxy"], np.float64).reshape(-1, 4),
                    np.array(entry["labels"], np.int64),
                    entry["image_id"],
                )
                for entry in entries
            ]
            for split, entries in manifest["splits"].items()
        }
        category_ids = manifest["category_ids"] and {
            split: {int(key): label for key, label in ids.items()} for split, ids in manifest["category_ids"].items()
        }
        return Dataset(Path(manifest["root"]), tuple(manifest["classes"]), splits, category_ids)
    except (ValueError, KeyError, TypeError, AttributeError, RecursionError) as error:
        raise InputError(f"{path}: not a dataset manifest, or a damaged one ({error!r}). Start the run anew.") from None
