"""Kill training at random moments, every second time during a save, and check what `--resume` makes of it.

    python benchmarks/faults.py [--config leafdet_n] [--kills 20]

It needs fork, which saves importing PyTorch for each run.
"""

import argparse
import contextlib
import io
import json
import multiprocessing
import random
import sys
import tempfile
import time
from pathlib import Path

import mmleafdet.register  # isort: skip

import torch

from mmleafdet.cli.main import main as mmleafdet
from mmleafdet.data.synthetic import draw_dataset


def start(*arguments):
    def run():
        with contextlib.redirect_stdout(io.StringIO()):
            sys.exit(mmleafdet(list(map(str, arguments))))

    process = multiprocessing.get_context("fork").Process(target=run)
    process.start()
    return process


def outcome(folder):
    """All that a run has learnt, and its history but for the times."""
    last, best = (torch.load(folder / name, weights_only=True) for name in ("last.pth", "best.pth"))
    history = [record | dict(seconds=0) for record in json.loads((folder / "history.json").read_bytes())]
    tensors = [*last["training"]["weights"].values(), *last["state_dict"].values(), *best["state_dict"].values()]
    return history, [tensor.numpy().tobytes() for tensor in tensors]


def wait_for(condition, process):
    while process.is_alive() and not condition():
        time.sleep(0.0005)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--config", default="leafdet_n")
    parser.add_argument("--kills", type=int, default=20)
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        root, rng, wrong = Path(name), random.Random(0), 0
        flags = ["--data", draw_dataset(root / "data", (8, 4, 0)), "--imgsz", 64, "--batch", 4, "--epochs", 4]
        process = start("train", args.config, *flags, "--work-dir", root / "unbroken")
        wait_for((root / "unbroken/last.pth").exists, process)
        began = time.perf_counter()
        wait_for((root / "unbroken/curves.png").exists, process)
        seconds = time.perf_counter() - began
        process.join()
        number = 0
        while number < args.kills:
            folder = Path(tempfile.mkdtemp(dir=root))
            process = start("train", args.config, *flags, "--work-dir", folder)
            wait_for((folder / "last.pth").exists, process)  # before that there is no run to resume
            time.sleep(rng.uniform(0, 0.7 * seconds))
            if number % 2:
                wait_for(lambda folder=folder: any(folder.glob(".*.pth.partial")), process)
            process.kill()
            process.join()
            if not process.exitcode:  # it had finished
                continue
            number += 1
            left = [path.name for path in folder.glob(".*.partial")]
            (resumed := start("train", args.config, "--resume", "--work-dir", folder)).join()
            same = resumed.exitcode == 0 and outcome(folder) == outcome(root / "unbroken")
            wrong += not same
            print(f"{number:3} {'the same' if same else 'DIFFERENT'}", *left, flush=True)
    sys.exit(f"{wrong} runs differ" if wrong else 0)


if __name__ == "__main__":
    main()
