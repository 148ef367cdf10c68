"""Time and memory of whole commands on synthetic data, at a usual size and at ten times that. Linux only.

    python benchmarks/scale.py [--only photos pixels boxes classes video]

The time is CPU time, start-up included.
"""

import argparse
import tempfile
from pathlib import Path

import cv2
import numpy as np
from data_check import draw_photos, timed

from mmleafdet.core.photos import write_photo
from mmleafdet.data.dataset import Dataset, Sample
from mmleafdet.data.formats import yolo
from mmleafdet.data.synthetic import draw_leaf


def labelled(folder, size=(640, 480), boxes=8, classes=3):
    """16 photos for training and 4 for validation, with boxes at random places."""
    rng, splits = np.random.default_rng(0), {}
    for number in range(20):
        split = "val" if number < 4 else "train"
        name = f"images/{split}/{number}.jpg"
        write_photo(folder / name, cv2.resize(draw_leaf(rng, (256, 192))[0], size))
        corners = rng.uniform(0, 0.97, (boxes, 2)) * size
        xyxy = np.c_[corners, corners + 0.02 * size[0]]
        splits.setdefault(split, []).append(Sample(folder / name, name, size, xyxy, rng.integers(classes, size=boxes)))
    yolo.write(Dataset(folder, tuple(f"class_{index}" for index in range(classes)), splits), folder)
    return folder


def video(path, frames):
    writer = cv2.VideoWriter(str(path), cv2.VideoWriter.fourcc(*"mp4v"), 25, (320, 240))
    leaf = draw_leaf(np.random.default_rng(0), (320, 240))[0]
    for frame in range(frames):
        writer.write(np.roll(leaf, frame, axis=1))
    writer.release()
    return path


def jobs(kind, factor, folder):
    """The commands to time, by title."""
    train = ["train", "leafdet_n", "--epochs", 1, "--work-dir", folder / "run", "--data", folder / "data"]
    predict = ["predict", "coffee", "--runtime", "openvino", "--overwrite", "--out", folder / "survey"]
    if kind == "photos":
        draw_photos(folder / "data", count := 3000 * factor, (128, 96))
        yield f"`train`, {count:,} photos", [*train, "--imgsz", 64, "--batch", 64]
    elif kind == "pixels":
        labelled(folder / "data", size=(round(2582 * factor**0.5), round(1936 * factor**0.5)))
        yield f"`train`, {5 * factor} megapixels", train
        yield f"`predict`, {5 * factor} megapixels", [*predict, folder / "data/images"]
    elif kind == "boxes":
        labelled(folder / "data", boxes=200 * factor)
        yield f"`train`, {200 * factor:,} boxes a photo", train
    elif kind == "classes":
        labelled(folder / "data", boxes=50, classes=10 * factor)
        yield f"`train`, {10 * factor} classes", train
        yield f"`test`, {10 * factor} classes", ["test", folder / "run/best.pth"]
    else:
        yield f"`predict`, {1500 * factor:,} frames", [*predict, video(folder / "a.mp4", 1500 * factor), "--imgsz", 128]


def main():
    kinds = ["photos", "pixels", "boxes", "classes", "video"]
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--only", nargs="+", choices=kinds, default=kinds)
    print("| Job | CPU seconds | Peak memory, MiB |\n|---|---|---|")
    for kind in parser.parse_args().only:
        for factor in (1, 10):
            with tempfile.TemporaryDirectory() as folder:
                for title, line in jobs(kind, factor, Path(folder)):
                    if line[0] == "predict" and factor == 1:  # it fills the cache of compiled models
                        timed("-m", "mmleafdet", *line)
                    _, seconds, mebibytes, _ = timed("-m", "mmleafdet", *line)
                    print(f"| {title} | {seconds:.0f} | {mebibytes:,.0f} |", flush=True)


if __name__ == "__main__":
    main()
