"""Time prediction beside the peers', from file to boxes at 640 px. It needs an idle machine.

    python benchmarks/predict_speed.py RFMD.pth V8N.pth --photos data/coffee/images/val --peer-python peer/bin/python

The peers get these two checkpoints' weights. Our sides are the first, and the shipped leafdet_n, which the ratios are
against. The other shapes and the video are made from the photos. After a warm-up the sides take turns, and a figure is
the median round's milliseconds a photo.
"""

import argparse
import itertools
import json
import shutil
import statistics
import subprocess
import sys
import time
from functools import partial
from pathlib import Path

import cv2
import numpy as np

from mmleafdet.inference import Detector
from mmleafdet.reports.survey import Survey

MIXED = [(1024, height) for height in range(340, 1025, 76)] + [(width, 1024) for width in (512, 576, 680, 768)]
SIZES = {"4:3": [(1365, 1024)], "square": [(1024, 1024)], "12 MP": [(4000, 3000)], "thumbnails": [(160, 120)]}
RECTANGLES = {"as they are": (320, 640), "4:3": (480, 640)}


def make_inputs(folder, work_dir):
    """Each kind's source, and its number of pictures."""
    files = sorted(folder.glob("*.jpg"))
    inputs = {"as they are": (folder, len(files))}
    for number, (kind, sizes) in enumerate((SIZES | dict(mixed=MIXED)).items()):
        (out := work_dir / f"inputs_{number}").mkdir(parents=True, exist_ok=True)
        chosen = files[: 16 if kind == "12 MP" else None]
        for file, size in zip(chosen, itertools.cycle(sizes)):
            cv2.imwrite(str(out / file.name), cv2.resize(cv2.imread(str(file)), size))
        inputs[kind] = out, len(chosen)
    video = cv2.VideoWriter(str(work_dir / "video.mp4"), cv2.VideoWriter.fourcc(*"mp4v"), 25, (1280, 720))
    for file in files:
        video.write(cv2.resize(cv2.imread(str(file)), (1280, 720)))
    video.release()
    return inputs | {"720p video": (work_dir / "video.mp4", len(files))}


def timed(job):
    start = time.perf_counter()
    result = job()
    return time.perf_counter() - start, result


def compare(title, count, sides, rounds):
    """``sides`` are jobs that give their seconds and their number of boxes. The first is ours."""
    results = [{name: job() for name, job in sides.items()} for _ in range(rounds + 1)][1:]
    times = {name: 1000 * statistics.median(each[name][0] for each in results) / count for name in sides}
    print(title)
    for name, ms in times.items():
        print(
            f"  {name:34}{ms:8.1f} ms {ms / next(iter(times.values())):6.2f}x {results[0][name][1]:6} boxes", flush=True
        )


def network_alone(detector, work_dir, rounds):
    import openvino as ov

    published = ov.compile_model(work_dir / "published.xml", "CPU", dict(PERFORMANCE_HINT="LATENCY"))
    pixels = np.random.default_rng(0).integers(256, size=(640, 640, 3), dtype=np.uint8)
    blob = cv2.dnn.blobFromImage(pixels, 1 / 255)
    calls = {"ours": lambda: detector.runtime.outputs(pixels), "published form, OpenVINO": lambda: published(blob)}
    sides = {
        name: partial(timed, lambda call=call: 0 * len([call() for _ in range(10)])) for name, call in calls.items()
    }
    compare("The network alone, 640x640", 10, sides, rounds)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("rfmd", type=Path)
    parser.add_argument("yolov8n", type=Path)
    parser.add_argument("--photos", type=Path, required=True, help="a folder of 2:1 JPEG photos")
    parser.add_argument(
        "--peer-python", required=True, help="the Python of an environment with Ultralytics and OpenVINO"
    )
    parser.add_argument("--work-dir", type=Path, default=Path("work_dirs/predict_speed"))
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--only", nargs="+", help="kinds of input, such as 4:3")
    args = parser.parse_args()

    inputs = make_inputs(args.photos, args.work_dir)
    line = [args.peer_python, Path(__file__).parent / "peers/predict_ultralytics.py", args.work_dir.absolute()]
    process = subprocess.Popen(
        [*line, args.rfmd, args.yolov8n], stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True
    )

    def ask(architecture, export_shape, sources, save):
        job = dict(architecture=architecture, export_shape=export_shape, sources=list(map(str, sources)), save=save)
        print(json.dumps(job), file=process.stdin, flush=True)
        answer = next((row for row in process.stdout if row.startswith("result ")), None) or sys.exit(
            "The peer failed."
        )
        return json.loads(answer.removeprefix("result "))

    def row(title, kind, sources, draw=False):
        def ours(detector):
            if not draw:
                return sum(len(found) for source in sources for found in detector.stream(source))
            shutil.rmtree(out := args.work_dir / "survey", ignore_errors=True)
            Survey(out, detector.classes, dict(model="", score_threshold=0.25), set()).write(detector.stream(sources))
            return len((out / "detections.csv").read_text().splitlines()) - 1

        peers = {"YOLOv8n, default OpenVINO export": ("yolov8n", (640, 640))}
        if kind in ("as they are", "4:3", "square") and not draw:
            peers |= {
                "published form, PyTorch": ("published", None),
                "YOLO26n, default export": ("yolo26n", (640, 640)),
            }
            if shape := RECTANGLES.get(kind):
                peers |= {f"{name}, rectangular export": (name.lower(), shape) for name in ("YOLOv8n", "YOLO26n")}
        options = dict(imgsz=640, score_threshold=0.25, runtime="openvino")  # the peer's threshold
        models = {"leafdet_n": "coffee", "YOLOv8-RFMD": args.rfmd}
        sides = {name: partial(timed, partial(ours, Detector(model, **options))) for name, model in models.items()}
        sides |= {name: partial(ask, *peer, sources, draw) for name, peer in peers.items()}
        compare(f"{kind}, {title}", inputs[kind][1], sides, args.rounds)

    for kind, (source, _) in inputs.items():
        if not args.only or kind in args.only:
            row("many in one call", kind, [source])
            if kind == "as they are":
                row("one at a time", kind, sorted(source.glob("*.jpg")))
            if kind in ("as they are", "12 MP", "720p video"):
                row("with pictures", kind, [source], draw=True)
    detector = Detector(args.rfmd, runtime="openvino")
    network_alone(detector, args.work_dir, args.rounds)
    print(detector.runtime.name, detector.runtime.device)


if __name__ == "__main__":
    main()
