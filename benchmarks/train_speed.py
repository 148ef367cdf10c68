"""Time training epochs beside the peers', and measure the peak memory. It needs Linux and an idle machine.

    python benchmarks/train_speed.py --data data/coffee --peer-python peer/bin/python

Each side trains the first --epochs of the short recipe (leafdet_n, of its own), as a process of its own. Its time is
the median epoch's, loading and validation included. A side that --work-dir already holds is not run again.
"""

import argparse
import json
import os
import shutil
import statistics
import subprocess
import sys
import time
from pathlib import Path

PEERS = Path(__file__).parent / "peers"
OURS, THEIRS, STOCK = "our YOLOv8n", "Ultralytics YOLOv8n", "stock MMYOLO YOLOv8n"
OUR_RFMD, PUBLISHED = "our YOLOv8-RFMD", "published YOLOv8-RFMD"
LEAFDET, THEIRS_640 = "leafdet_n", "Ultralytics at 640 px"


def commands(peer_python):
    ours, recipe = [sys.executable, "-m", "mmleafdet", "train"], ["--epochs", "40", "--imgsz", "384", "--batch", "8"]
    ultralytics = [peer_python, PEERS / "train_ultralytics.py"]
    return {
        THEIRS: [*ultralytics, "yolov8n", *recipe],
        OURS: [*ours, "yolov8n", *recipe, "--optimizer", "adamw", "--device", "cpu"],  # as Ultralytics chooses
        LEAFDET: [*ours, "leafdet_n", "--device", "cpu"],
        THEIRS_640: [*ultralytics, "yolov8n", *recipe, "--imgsz", "640"],
        STOCK: [sys.executable, PEERS / "train_mmyolo.py", *recipe[2:]],
        PUBLISHED: [*ultralytics, "rfmd", *recipe],
        OUR_RFMD: [*ours, "yolov8n_rfmd", *recipe, "--device", "cpu"],
    }


def epoch_seconds(folder):
    if (folder / "history.json").exists():
        return [record["seconds"] for record in json.loads((folder / "history.json").read_text())]
    return json.loads((folder / "epochs.json").read_text() or "[]") if (folder / "epochs.json").exists() else []


def measure(command, folder, epochs):
    """Each epoch's seconds, and the peak resident memory of the main process."""
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir(parents=True)
    with (folder / "output.txt").open("w") as output:
        process = subprocess.Popen([*command, "--work-dir", folder], stdout=output, stderr=output, process_group=0)
        while len(seconds := epoch_seconds(folder)) < epochs:
            if process.poll() is not None:
                sys.exit(f"It failed. See {output.name}")
            time.sleep(0.5)
        os.killpg(process.pid, 9)
        return dict(seconds=seconds, peak_gib=os.wait4(process.pid, 0)[2].ru_maxrss / 2**20)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--data", required=True, help="a YOLO folder with data.yaml and images/SPLIT")
    parser.add_argument("--peer-python", required=True, help="the Python of an environment that has Ultralytics")
    parser.add_argument("--work-dir", type=Path, default=Path("work_dirs/train_speed"))
    parser.add_argument("--epochs", type=int, default=3)
    args = parser.parse_args()

    seconds, peak = {}, {}
    for side, command in commands(args.peer_python).items():
        folder = args.work_dir / side.replace(" ", "_")
        if not (saved := folder / "result.json").exists():
            saved.write_text(json.dumps(measure([*command, "--data", args.data], folder, args.epochs)))
        result = json.loads(saved.read_text())
        seconds[side], peak[side] = statistics.median(result["seconds"]), result["peak_gib"]
        each = ", ".join(f"{value:.1f}" for value in result["seconds"])
        print(f"{side:24}{seconds[side]:6.1f} s an epoch ({each}), {peak[side]:.2f} GiB", flush=True)
    for ours, peer in ((OUR_RFMD, PUBLISHED), (OURS, THEIRS), (OURS, STOCK), (LEAFDET, THEIRS), (LEAFDET, THEIRS_640)):
        speed, memory = seconds[peer] / seconds[ours], peak[ours] / peak[peer]
        print(f"{ours} against {peer}: {speed:.2f} times as fast, in {memory:.0%} of the memory")


if __name__ == "__main__":
    main()
