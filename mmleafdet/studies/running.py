"""Carrying out a study's runs, one at a time on each device."""

import json
import os
import queue
import subprocess
import sys
import threading
from collections.abc import Sequence
from contextlib import nullcontext

import torch

from mmleafdet.core.files import write_readable
from mmleafdet.engine.machine import pick_device
from mmleafdet.studies.planning import FAILURE, Run


def usable_devices(named: str | None) -> list[torch.device]:
    """Those named, with commas between, or else every visible GPU, or else the CPU."""
    names = named.split(",") if named else [str(index) for index in range(torch.cuda.device_count())] or ["cpu"]
    return list(map(pick_device, names))


def own_share(runs: Sequence[Run]) -> list[Run]:
    """All the runs, or in a Slurm array this task's."""
    if "SLURM_ARRAY_TASK_ID" not in os.environ:
        return list(runs)
    task, first, count = (int(os.environ[f"SLURM_ARRAY_TASK_{name}"]) for name in ("ID", "MIN", "COUNT"))
    return list(runs[(task - first) // int(os.environ.get("SLURM_ARRAY_TASK_STEP", 1)) :: count])


def carry_out_all(runs: Sequence[Run], devices: Sequence[torch.device], imports: Sequence[str]) -> None:
    """A run that fails leaves its cause in its folder, and the others go on."""
    waiting: queue.SimpleQueue[Run | None] = queue.SimpleQueue()
    for run in [*runs, *[None] * len(devices)]:
        waiting.put(run)
    stop = threading.Event()

    def work(device: torch.device) -> None:
        while (run := waiting.get()) and not stop.is_set():
            title = f"[{runs.index(run) + 1}/{len(runs)}] {run.name}, seed {run.seed}"
            print(f"\n{title}, on {device}", flush=True)
            if _carry_out(run, device, imports, quiet=len(devices) > 1) in (130, -2):
                stop.set()
            elif not run.is_finished:
                print(f"{title} failed: {(run.folder / FAILURE).read_text(encoding='utf-8')}", flush=True)

    threads = [threading.Thread(target=work, args=[device], daemon=True) for device in devices]
    try:
        for thread in threads:
            thread.start()
        for thread in threads:
            thread.join()
    finally:
        stop.set()


def _carry_out(run: Run, device: torch.device, imports: Sequence[str], quiet: bool) -> int:
    run.folder.mkdir(parents=True, exist_ok=True)
    (failure := run.folder / FAILURE).unlink(missing_ok=True)
    job = dict(config=str(run.plan.config_path), options=run.options, folder=str(run.folder), device=str(device))
    job |= dict(fingerprint=run.plan.origin["fingerprint"], split=run.split, imports=list(imports), path=sys.path)
    with (run.folder / "output.txt").open("ab") if quiet else nullcontext() as output:
        line = [sys.executable, "-m", "mmleafdet.studies.worker"]
        status = subprocess.run(line, input=json.dumps(job).encode(), stdout=output, stderr=output).returncode
    if not run.is_finished and not failure.exists() and status not in (130, -2):
        write_readable(failure, f"Its process ended with status {status}, perhaps for lack of memory.")
    return status
