"""Time a training step and an inference of several models, in turns. The first one is the yardstick.

    python benchmarks/model_speed.py yolov8s yolov8s_dm

A step is the forward and backward pass on 8 random photos at 384 px, in the precision that training picks.
An inference is the network on one photo at 640 px, in fp32.
"""

import mmleafdet.register  # noqa: F401  # isort: skip

import argparse
import statistics
import time

import torch
from mmdet.structures import DetDataSample
from mmengine.structures import InstanceData

from mmleafdet.core.shipped import find_config
from mmleafdet.engine.building import build_model, resolve_without_data
from mmleafdet.engine.machine import has_native_bf16, pick_device, place, tune_process
from mmleafdet.evaluation.cost import describe_device


def jobs(name, device):
    path = find_config(name)
    model = place(build_model(resolve_without_data(path, {}), path), device)
    model.init_weights()
    batch, photo = (torch.rand(n, side, side, 3, device=device).permute(0, 3, 1, 2) for n, side in ((8, 384), (1, 640)))
    corners = 300 * torch.rand(20, 2, device=device)
    truth = InstanceData(bboxes=torch.cat([corners, corners + 20], 1), labels=torch.zeros(20, device=device).long())
    samples = [DetDataSample(gt_instances=truth) for _ in batch]

    def step():
        with torch.autocast(device.type, torch.bfloat16, enabled=has_native_bf16(device)):
            losses = model.train()(batch, samples, mode="loss")
        sum(losses.values()).backward()

    @torch.no_grad()
    def inference():
        model.eval()(photo, mode="tensor")

    return dict(step=step, inference=inference)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("configs", nargs="+")
    parser.add_argument("--rounds", type=int, default=9)
    args = parser.parse_args()
    device = pick_device()
    tune_process(device)
    print(describe_device(device))

    models = {name: jobs(name, device) for name in args.configs}
    for job in ("step", "inference"):
        times = {name: [] for name in models}
        for _ in range(args.rounds + 2):
            for name in models:
                start = time.perf_counter()
                models[name][job]()
                torch.get_device_module(device).synchronize()
                times[name].append(time.perf_counter() - start)
        medians = {name: statistics.median(each[2:]) for name, each in times.items()}
        for name, seconds in medians.items():
            print(f"{job:10}{name:24}{1000 * seconds:8.1f} ms {seconds / medians[args.configs[0]]:6.2f}x")


if __name__ == "__main__":
    main()
