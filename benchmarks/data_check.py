"""Measure `mmleafdet data check`: its time against plain decoding, its memory, and which copies it finds.

    python benchmarks/data_check.py                       # 1,000 and 10,000 synthetic photos of 2048x1024
    python benchmarks/data_check.py --size 640 480
    python benchmarks/data_check.py --copies-of DATA      # copies of 50 of a dataset's photos, hidden among them all

The synthetic photos are kept in --work-dir for the next run; at the default size they take about 2 GB.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import cv2
import numpy as np

from mmleafdet.core.photos import read_photo
from mmleafdet.data.augment import rotate
from mmleafdet.data.dataset import SPLITS, Dataset, Sample
from mmleafdet.data.folders import new_folder
from mmleafdet.data.formats import yolo
from mmleafdet.data.load import load_dataset
from mmleafdet.data.progress import map_in_threads
from mmleafdet.data.split import connect
from mmleafdet.data.synthetic import CLASSES, draw_leaf
from mmleafdet.data.twins.search import find_twins, views_of

COPY_EVERY = 20
DECODE = "import cv2, pathlib, sys\nfor path in pathlib.Path(sys.argv[1]).rglob('*.jpg'): cv2.imread(str(path))"


def draw_photos(folder: Path, count: int, size: tuple[int, int]) -> None:
    """Enlarged synthetic leaves with a camera's grain. Every 20th is a test photo that mirrors a training photo."""
    drawn_size = (256, 256 * size[1] // size[0])
    grain = np.random.default_rng(0).normal(4, 1.5, (size[1], size[0], 1)).clip(0).astype(np.uint8).repeat(3, axis=2)

    def draw(number: int) -> Sample:
        is_copy = number % COPY_EVERY == COPY_EVERY - 1
        photo, xyxy, labels = draw_leaf(np.random.default_rng(number - 9 * is_copy), drawn_size)
        if is_copy:
            photo, xyxy = cv2.flip(photo, 1), xyxy[:, [2, 1, 0, 3]] * [-1, 1, -1, 1] + [drawn_size[0], 0] * 2
        name = f"images/{SPLITS[(number % 10 >= 7) + (number % 10 == 9)]}/{number}.jpg"
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        jpeg = cv2.imencode(".jpg", cv2.add(cv2.resize(photo, size), grain), [cv2.IMWRITE_JPEG_QUALITY, 85])[1]
        (folder / name).write_bytes(jpeg.tobytes())
        return Sample(folder / name, name, drawn_size, xyxy, labels)

    splits: dict[str, list[Sample]] = {}
    for sample in map_in_threads(draw, range(count), "Drawing"):
        splits.setdefault(sample.path.parent.name, []).append(sample)
    yolo.write(Dataset(folder, CLASSES, splits), folder)


def timed(*arguments: object) -> tuple[float, float, float, bytes]:
    """Wall seconds, CPU seconds, peak MB and output of a new Python process. Linux only."""
    start = time.perf_counter()
    with subprocess.Popen([sys.executable, *map(str, arguments)], stdout=subprocess.PIPE) as process:
        output = process.stdout.read()
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise SystemExit(f"{arguments} failed")
    return time.perf_counter() - start, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024, output


def measure_speed(work_dir: Path, counts: list[int], size: tuple[int, int]) -> None:
    print(
        "| Photos | Size | Decoding, wall / CPU | Check, wall / CPU | Ratio, wall / CPU | Peak memory | Leaks found |"
    )
    print("|---" * 7 + "|")
    for count in counts:
        folder = work_dir / f"{count}-of-{size[0]}x{size[1]}"
        if not folder.exists():
            with new_folder(folder) as partial_folder:
                draw_photos(partial_folder, count, size)
        base_wall, base_cpu, *_ = timed("-c", DECODE, folder)
        wall, cpu, megabytes, output = timed("-m", "mmleafdet", "data", "check", folder, "--json")
        leaks = [sorted(int(Path(name).stem) for name in leak) for leak in json.loads(output)["leaks"]]
        right = sum(leak == [leak[0], leak[0] + 9] and leak[1] % COPY_EVERY == COPY_EVERY - 1 for leak in leaks)
        print(
            f"| {count:,} | {size[0]}x{size[1]} | {base_wall:.1f} / {base_cpu:.1f} s | {wall:.1f} / {cpu:.1f} s "
            f"| {wall / base_wall:.2f} / {cpu / base_cpu:.2f} | {megabytes:.0f} MB "
            f"| {right} of {count // COPY_EVERY}, and {len(leaks) - right} false |",
            flush=True,
        )


def measure_recall(data: str, tried: int = 50) -> None:
    rng = np.random.default_rng(0)

    def spin(photo: np.ndarray, most: float) -> np.ndarray:
        height, width = photo.shape[:2]
        matrix = cv2.getRotationMatrix2D((width / 2, height / 2), rng.uniform(-most, most), 1)
        return cv2.warpAffine(photo, matrix, (width, height))

    def add_noise(photo: np.ndarray) -> np.ndarray:
        return cv2.add(photo, 25 * rng.standard_normal(photo.shape, np.float32), dtype=cv2.CV_8U)

    def speckle(photo: np.ndarray) -> np.ndarray:
        chance = rng.random((*photo.shape[:2], 1), np.float32)
        return np.where(chance < 0.025, np.uint8(0), np.where(chance > 0.975, np.uint8(255), photo))

    def crop(photo: np.ndarray) -> np.ndarray:
        (top, left), (height, width) = rng.uniform(0, 0.1, 2) * photo.shape[:2], np.multiply(photo.shape[:2], 0.9)
        return photo[int(top) : int(top + height), int(left) : int(left + width)]

    changes: dict[str, Callable[[np.ndarray], np.ndarray]] = {
        "Flipped": partial(cv2.flip, flipCode=1),
        "Turned by 90 degrees": partial(cv2.rotate, rotateCode=cv2.ROTATE_90_CLOCKWISE),
        "Rotated by any angle, corners cut": partial(spin, most=180),
        "Rotated by up to 45 degrees, corners kept": lambda p: rotate(p, np.zeros((0, 4)), rng.uniform(-45, 45))[0],
        "Resized to 240x180": partial(cv2.resize, dsize=(240, 180), interpolation=cv2.INTER_AREA),
        "JPEG quality 20": lambda p: cv2.imdecode(cv2.imencode(".jpg", p, [cv2.IMWRITE_JPEG_QUALITY, 20])[1], 1),
        "Brightness x 1.4": partial(cv2.convertScaleAbs, alpha=1.4),
        "Brightness x 0.55": partial(cv2.convertScaleAbs, alpha=0.55),
        "Gaussian noise of 25 levels": add_noise,
        "5% salt and pepper": speckle,
        "Flipped, rotated, brightened and noisy": lambda p: add_noise(
            cv2.convertScaleAbs(spin(cv2.flip(p, 0), 30), alpha=1.2)
        ),
        "Cropped to 90% a side, anywhere": crop,
    }
    samples = list(load_dataset(data).samples())
    originals = [views_of(read_photo(sample.path, 256)) for sample in samples]
    chosen = rng.choice(len(samples), min(tried, len(samples)), replace=False).tolist()
    photos = [read_photo(samples[index].path, 1024) for index in chosen]
    print(f"| Copy | Found, of {len(chosen)} |\n|---|---|")
    for title, change in changes.items():
        links = find_twins([*originals, *(views_of(change(photo)) for photo in photos)])
        families = [set(family) for family in connect(links)]
        pairs = [{index, len(samples) + place} for place, index in enumerate(chosen)]
        print(f"| {title} | {sum(any(pair <= family for family in families) for pair in pairs)} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--counts", type=int, nargs="+", default=[1000, 10000])
    parser.add_argument("--size", type=int, nargs=2, default=[2048, 1024], metavar=("WIDTH", "HEIGHT"))
    parser.add_argument("--work-dir", type=Path, default=Path(tempfile.gettempdir(), "mmleafdet-data-check"))
    parser.add_argument("--copies-of", metavar="DATA")
    args = parser.parse_args()
    if args.copies_of:
        measure_recall(args.copies_of)
    else:
        measure_speed(args.work_dir, args.counts, tuple(args.size))


if __name__ == "__main__":
    main()
