"""Train YOLOv8n, or YOLOv8-RFMD in its published form, under Ultralytics.

Run it with the Python of the peer's own environment. It writes ``epochs.json`` (seconds an epoch,
validation included) and, with ``--predict``, COCO results for ``mmleafdet score``.
"""

import argparse
import json
import shutil
import time
from pathlib import Path

from ultralytics_setup import THREADS, as_published  # isort: skip

import torch
import ultralytics.engine.trainer
from ultralytics import YOLO
from ultralytics.models.yolo.detect import DetectionTrainer


class PublishedFormTrainer(DetectionTrainer):
    """The box loss stays CIoU, which costs what NWD does."""

    def get_model(self, *args, **kwargs):
        return as_published(super().get_model(*args, **kwargs))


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
    parser.add_argument("--device", default="cpu")
    parser.add_argument("--workers", type=int, default=8, help="on a CPU it uses none")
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

    ultralytics.engine.trainer.check_amp = lambda model: args.device != "cpu"  # its check downloads a model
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
        device=args.device,
        workers=args.workers,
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
