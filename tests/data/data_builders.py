"""Small photos and label files, written by hand in each tool's own way."""

import json
from pathlib import Path

import numpy as np
from PIL import Image

from mmleafdet.cli.main import main
from mmleafdet.data.dataset import Dataset, Sample
from mmleafdet.data.load import read_dataset


def put(path: Path, content: str | bytes | dict) -> Path:
    path.parent.mkdir(parents=True, exist_ok=True)
    content = json.dumps(content, ensure_ascii=False) if isinstance(content, dict) else content
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return path


def photo(path: Path, size=(100, 50), seed=0, orientation=1) -> Path:
    """Smooth random colours, stored at ``size``. Photos with different seeds are not twins."""
    pixels = np.random.default_rng(seed).integers(0, 256, (12, 12, 3), np.uint8)
    exif = Image.Exif()
    exif[0x0112] = orientation
    path.parent.mkdir(parents=True, exist_ok=True)
    Image.fromarray(pixels).resize(size, Image.Resampling.BICUBIC).save(path, exif=exif)
    return path


def voc(*objects, size=(100, 50), filename="stale.jpg") -> str:
    """Each object is (name, xmin, ymin, xmax, ymax). <size> is on line 3, and the objects on lines 4 and up."""
    lines = ["<annotation>", f"<filename>{filename}</filename><path>D:\\old\\x.jpg</path>"]
    lines.append(f"<size><width>{size[0]}</width><height>{size[1]}</height></size>")
    box = (
        "<object><name>{}</name><bndbox><xmin>{}</xmin><ymin>{}</ymin><xmax>{}</xmax><ymax>{}</ymax></bndbox></object>"
    )
    return "\n".join([*lines, *(box.format(*item) for item in objects), "</annotation>"])


def coco(images: dict, categories: dict, size=(100, 50)) -> dict:
    """``images`` maps a file name to its (category id, x, y, width, height) rows. All ids start at 0."""
    rows = [(image_id, row) for image_id, rows in enumerate(images.values()) for row in rows]
    return {
        "images": [dict(id=i, file_name=name, width=size[0], height=size[1]) for i, name in enumerate(images)],
        "annotations": [
            dict(id=i, image_id=image_id, category_id=row[0], bbox=row[1:]) for i, (image_id, row) in enumerate(rows)
        ],
        "categories": [dict(id=key, name=name) for key, name in categories.items()],
    }


def labelme(*shapes, size=(100, 50), **more) -> dict:
    """Each shape is (label, shape type, points)."""
    listed = [dict(label=label, shape_type=kind, points=points) for label, kind, points in shapes]
    return dict(version="5.2.1", shapes=listed, imageWidth=size[0], imageHeight=size[1], **more)


def boxes(dataset: Dataset) -> dict:
    """{split: {file name: [(class name, x1, y1, x2, y2), ...]}}, to 0.01 px."""
    return {
        split: {
            sample.name.rpartition("/")[2]: [
                (dataset.classes[label], *box)
                for label, box in zip(sample.labels, sample.xyxy.round(2).tolist(), strict=True)
            ]
            for sample in samples
        }
        for split, samples in dataset.splits.items()
    }


def problems(root: Path) -> set:
    return {(one.file, one.line, one.kind, one.blocking) for one in read_dataset(root).problems}


def sample(name: str, labels=(), image_id=None) -> Sample:
    """A sample with no file behind it."""
    xyxy = np.array([[i, 0, i + 5, 5] for i in range(len(labels))], float).reshape(-1, 4)
    return Sample(Path("/leaves", name), name, (100, 50), xyxy, np.array(labels, np.int64), image_id)


def yolo_set(root: Path, seeds: dict) -> Path:
    """A photo with one rust box for each path under images/, drawn from its seed."""
    put(root / "classes.txt", "rust\n")
    for name, seed in seeds.items():
        photo(root / "images" / f"{name}.jpg", seed=seed)
        put(root / "labels" / f"{name}.txt", "0 0.2 0.4 0.2 0.4\n")
    return root


def data_command(*arguments) -> int:
    return main(["data", *map(str, arguments)])


def tree(root: Path) -> dict:
    return {path.relative_to(root).as_posix(): path.read_bytes() for path in root.rglob("*") if path.is_file()}
