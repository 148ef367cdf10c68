"""Train MMYOLO's own YOLOv8n config, with only the data, classes, size and batch changed, and without Albu.

It writes ``epochs.json``: seconds an epoch, validation included. mmleafdet's mends are what lets MMYOLO run at all.
"""

import argparse
import json
import time
from pathlib import Path

import mmleafdet.upstream  # noqa: F401  # isort: skip

import mmyolo
from mmengine.config import Config
from mmengine.hooks import Hook
from mmengine.runner import Runner

from mmleafdet.cli.main import main as mmleafdet_command

STOCK = Path(mmyolo.__file__).parent / ".mim/configs/yolov8/yolov8_n_syncbn_fast_8xb16-500e_coco.py"


class EpochClock(Hook):
    priority = "LOWEST"

    def __init__(self):
        self.seconds = []

    def before_train_epoch(self, runner):
        self.start = time.perf_counter()

    def after_val_epoch(self, runner, metrics=None):
        self.seconds.append(time.perf_counter() - self.start)
        (Path(runner.work_dir) / "epochs.json").write_text(json.dumps(self.seconds))


def resized(pipeline, imgsz):
    sizes = dict(img_scale=(imgsz, imgsz), scale=(imgsz, imgsz), border=(-imgsz // 2, -imgsz // 2))
    return [{key: sizes.get(key, value) for key, value in step.items()} for step in pipeline if "Albu" not in step.type]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", required=True)
    parser.add_argument("--work-dir", type=Path, required=True)
    parser.add_argument("--imgsz", type=int, default=384)
    parser.add_argument("--batch", type=int, default=8)
    args = parser.parse_args()

    data = args.work_dir.resolve() / "data"
    mmleafdet_command(["data", "convert", args.data, "--to", "coco", "--out", str(data)])
    classes = [category["name"] for category in json.loads((data / "annotations/val.json").read_text())["categories"]]
    config = Config.fromfile(STOCK)
    for split, loader in (("train", config.train_dataloader), ("val", config.val_dataloader)):
        loader.dataset.update(
            data_root=str(data),
            ann_file=f"annotations/{split}.json",
            data_prefix=dict(img=f"images/{split}/"),
            metainfo=dict(classes=classes),
            pipeline=resized(loader.dataset.pipeline, args.imgsz),
        )
    config.train_dataloader.batch_size = config.optim_wrapper.optimizer.batch_size_per_gpu = args.batch
    config.model.bbox_head.head_module.num_classes = config.model.train_cfg.assigner.num_classes = len(classes)
    config.val_evaluator.ann_file = str(data / "annotations/val.json")
    config.train_cfg.val_interval, config.work_dir = 1, str(args.work_dir)
    runner = Runner.from_cfg(config)
    runner.register_hook(EpochClock())
    runner.train()


if __name__ == "__main__":
    main()
