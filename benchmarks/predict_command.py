"""Time the whole ``predict`` command, and measure its peak memory. It needs Linux and an idle machine.

    python benchmarks/predict_command.py best.pth --photos data/coffee/images/val [--counts 1000 10000]

It exports the checkpoint for 320x640 inputs, and starts with an empty cache. Large folders repeat the photos.
"""

import argparse
import itertools
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path


def command(*arguments):
    """Its seconds, and its peak resident memory in MiB."""
    start = time.perf_counter()
    process = subprocess.Popen([sys.executable, "-m", "mmleafdet", *map(str, arguments)], stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"It failed: {arguments}")
    return time.perf_counter() - start, usage.ru_maxrss / 1024


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("checkpoint", type=Path)
    parser.add_argument("--photos", type=Path, required=True)
    parser.add_argument("--counts", type=int, nargs="*", default=[1000, 10000])
    parser.add_argument("--imgsz", type=int, default=640, help="for the large folders")
    args = parser.parse_args()
    photos = sorted(args.photos.absolute().glob("*.jpg"))

    with tempfile.TemporaryDirectory() as name:
        work = Path(name)
        os.environ["XDG_CACHE_HOME"] = name

        def predict(title, model, source, *flags):
            seconds, peak = command("predict", model, source, "--out", work / "out", "--overwrite", *flags)
            print(f"{title:52}{seconds:8.2f} s {peak:6.0f} MiB", flush=True)

        for kind, file in (("onnx", "model.onnx"), ("openvino", "model.xml")):
            command("export", args.checkpoint, "--format", kind, "--out", work / file, "--imgsz", 320, 640)
            for turn in ("first", "second", "third"):
                predict(f"one photo, {kind} export, {turn} run", work / file, photos[0])
        for title, flags in (("nothing cached", []), ("compiling", ["--runtime", "openvino"]), ("cached", [])):
            predict(f"one photo, checkpoint, {title}", args.checkpoint, photos[0], "--imgsz", 640, *flags)
        for flags in ([], ["--no-images"]):
            predict(
                f"{len(photos)} photos, checkpoint {' '.join(flags)}",
                args.checkpoint,
                args.photos,
                "--imgsz",
                640,
                *flags,
            )
        for count in args.counts:
            (folder := work / str(count)).mkdir()
            for index, photo in zip(range(count), itertools.cycle(photos)):
                (folder / f"{index}.jpg").symlink_to(photo)
            predict(
                f"{count} photos, checkpoint --no-images", args.checkpoint, folder, "--imgsz", args.imgsz, "--no-images"
            )


if __name__ == "__main__":
    main()
