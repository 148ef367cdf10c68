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
THREADS = int(os.environ.setdefault("OMP_NUM_THREADS", str(os.cpu_count())))  # or Ultralytics takes one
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


def write_predictions(work_dir, split, imgsz):
    """Its own validator's detections, with the classes by name."""
    model = YOLO(work_dir / "run/weights/best.pt")
    data = str(work_dir / "data/data.yaml")
    model.val(
        data=data, split=split, imgsz=imgsz, save_json=True, plots=False, project=work_dir, name=split, exist_ok=True
    )
    rows = json.loads((work_dir / split / "predictions.json").read_text())
    named = [row | {"category_name": model.names[row["category_id"] - 1]} for row in rows]
    (work_dir / f"{split}.json").write_text(json.dumps(named))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model", choices=["yolov8n", "rfmd"])
    parser.add_argument("--data", type=Path, required=True, help="a YOLO folder with data.yaml and images/SPLIT")
    parser.add_argument("--work-dir", type=Path, required=True)
    parser.add_argument("--epochs", type=int, default=40)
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
        torch.set_num_threads(THREADS)
        started.append(time.perf_counter())

    def end_epoch(trainer):
        if len(seconds) < len(started):
            seconds.append(time.perf_counter() - started[-1])
            (work_dir / "epochs.json").write_text(json.dumps(seconds))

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
            write_predictions(work_dir, split, args.imgsz)


if __name__ == "__main__":
    main()
