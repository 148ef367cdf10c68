"""Ultralytics' side of predict_speed.py: builds the peers, then times one job for each line that it reads."""

from ultralytics_setup import THREADS, as_published, load_our_weights  # isort: skip

import contextlib
import functools
import json
import sys
import time
from pathlib import Path

import openvino as ov
import torch
from ultralytics import YOLO
from ultralytics.nn.tasks import DetectionModel

WORK_DIR, RFMD, YOLOV8N = map(Path, sys.argv[1:])


def saved(architecture, name):
    """A .pt file. YOLO26n is untrained: it has no NMS, so its time does not depend on its weights."""
    classes = len(torch.load(RFMD, weights_only=True)["meta"]["dataset_meta"]["classes"])
    model = DetectionModel("yolo26n.yaml" if architecture == "yolo26n" else "yolov8n.yaml", nc=classes, verbose=False)
    if architecture == "published":
        load_our_weights(as_published(model), RFMD)
    elif architecture == "yolov8n":
        load_our_weights(model, YOLOV8N)
    torch.save(dict(model=model.eval(), train_args=dict(task="detect")), WORK_DIR / f"{name}.pt")
    return WORK_DIR / f"{name}.pt"


@functools.cache
def peer(architecture, export_shape):
    name = "_".join(map(str, [architecture, *(export_shape or ())]))
    if not export_shape:
        return YOLO(saved(architecture, name))
    if not (folder := WORK_DIR / f"{name}_openvino_model").exists():
        YOLO(saved(architecture, name)).export(format="openvino", imgsz=export_shape)
    return YOLO(folder, task="detect")


def run(architecture, export_shape, sources, save=False):
    model = peer(architecture, export_shape and tuple(export_shape))
    options = dict(imgsz=export_shape or 640, verbose=False, save=save, project=WORK_DIR, name="drawn", exist_ok=True)
    start, boxes = time.perf_counter(), 0
    for source in sources:
        for result in model.predict(source, stream=True, **options):
            torch.set_num_threads(THREADS)
            boxes += len(result.boxes)
    return time.perf_counter() - start, boxes


with contextlib.redirect_stdout(sys.stderr):
    if not (graph := WORK_DIR / "published.xml").exists():
        network, example = YOLO(saved("published", "published")).model.float().fuse(), torch.zeros(1, 3, 640, 640)
        network.model[-1].export, network.model[-1].format = True, "openvino"
        network(example)
        ov.save_model(ov.convert_model(network, example_input=example, input=[example.shape]), graph)
for line in sys.stdin:
    print("result", json.dumps(run(**json.loads(line))), flush=True)
