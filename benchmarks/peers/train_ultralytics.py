"""Train YOLOv8n, or YOLOv8-RFMD in its published form, under Ultralytics.

Run it with the Python of the peer's own environment. It writes ``epochs.json`` (seconds an epoch,
validation included) and, with ``--predict``, COCO results for ``mmleafdet score``.
"""

import argparse
import json
import os
import shutil
import sys
import time
from pathlib import Path

os.environ.update(YOLO_OFFLINE="1", YOLO_AUTOINSTALL="0", OPENVINO_TELEMETRY_OPTOUT="1", ORT_DISABLE_TELEMETRY="1")
os.environ["OMP_NUM_THREADS"] = str(os.cpu_count())
sys.path.insert(0, str(Path(__file__).parents[2] / "tests"))

import literal
import torch
from ultralytics import YOLO
from ultralytics.models.yolo.detect import DetectionTrainer
from ultralytics.nn.modules import C2f

DOWNSAMPLERS = (3, 5, 7, 16, 19)  # P3, P4, P5 and the neck's two, by their place in yolov8n.yaml


class PublishedFormTrainer(DetectionTrainer):
    """Sets the literal blocks into YOLOv8n. The box loss stays CIoU, which costs what NWD does."""

    def get_model(self, *args, **kwargs):
        model = super().get_model(*args, **kwargs)
        for index, layer in enumerate(model.model):
            if isinstance(layer, C2f):
                layer.m = torch.nn.ModuleList(literal.RFMDBlock(layer.c, block.add) for block in layer.m)
            elif index in DOWNSAMPLERS:
                down = literal.ADown(layer.conv.in_channels, layer.conv.out_channels)
                down.i, down.f, down.type = layer.i, layer.f, "ADown"
                model.model[index] = down
        return model


def write_predictions(weights, photos, imgsz, path):
    model = YOLO(weights)
    rows = []
    for result in model.predict(photos, imgsz=imgsz, conf=0.001, max_det=300, stream=True, verbose=False):
        for x1, y1, x2, y2, score, label in result.boxes.data.tolist():
            names = {"file_name": Path(result.path).name, "category_name": model.names[int(label)]}
            rows.append({**names, "bbox": [x1, y1, x2 - x1, y2 - y1], "score": score})
    path.write_text(json.dumps(rows))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model", choices=["yolov8n", "rfmd"])
    parser.add_argument("--data", type=Path, required=True, help="a YOLO folder with data.yaml and images/SPLIT")
    parser.add_argument("--work-dir", type=Path, required=True)
    parser.add_argument("--epochs", type=int, default=40)
    parser.add_argument("--stop-after", type=int, help="stop after this many epochs of the schedule")
    parser.add_argument("--imgsz", type=int, default=384)
    parser.add_argument("--batch", type=int, default=8)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--optimizer", default="auto")
    parser.add_argument("--predict", action="store_true")
    args = parser.parse_args()

    work_dir = args.work_dir.resolve()
    data = work_dir / "data"  # a copy, since Ultralytics writes beside the labels
    shutil.copytree(args.data, data, copy_function=shutil.copyfile, dirs_exist_ok=True)
    seconds, started = [], []

    def start_epoch(trainer):
        torch.set_num_threads(os.cpu_count())
        started.append(time.perf_counter())

    def end_epoch(trainer):
        if len(seconds) < len(started):
            seconds.append(time.perf_counter() - started[-1])
            (work_dir / "epochs.json").write_text(json.dumps(seconds))
        if len(seconds) == args.stop_after:
            sys.exit()

    model = YOLO("yolov8n.yaml")
    model.add_callback("on_train_epoch_start", start_epoch)
    model.add_callback("on_fit_epoch_end", end_epoch)
    model.train(
        trainer=PublishedFormTrainer if args.model == "rfmd" else None,
        data=str(data / "data.yaml"),
        epochs=args.epochs,
        imgsz=args.imgsz,
        batch=args.batch,
        seed=args.seed,
        optimizer=args.optimizer,
        cache="ram",
        device="cpu",
        pretrained=False,
        plots=False,
        project=str(work_dir),
        name="run",
        exist_ok=True,
    )
    if args.predict:
        for split in ("val", "test"):
            weights = work_dir / "run/weights/best.pt"
            write_predictions(weights, data / "images" / split, args.imgsz, work_dir / f"{split}.json")


if __name__ == "__main__":
    main()
