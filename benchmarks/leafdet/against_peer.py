"""leafdet_n's test scores beside Ultralytics' YOLOv8n's, both by our evaluator, and the epoch where we pass it.

    python benchmarks/leafdet/against_peer.py OURS PEER... --data data/coffee

OURS is the --out of `mmleafdet compare leafdet_n`. Each PEER is the --work-dir of one seed of
`peers/train_ultralytics.py yolov8n --predict`. Its scores are kept there, in result.json.
"""

import argparse
import json
from pathlib import Path

import numpy as np

from mmleafdet.data.load import load_dataset
from mmleafdet.evaluation.evaluator import evaluate
from mmleafdet.evaluation.results_file import read_results
from mmleafdet.evaluation.uncertainty import resampled_maps
from mmleafdet.reports.study_rows import Row

SCORES = ("map50", "map50_95")


def peer_result(folder, data):
    if not (saved := folder / "result.json").exists():
        dataset = load_dataset(data)
        val, test = (
            evaluate(dataset.splits[split], read_results(folder / f"{split}.json", dataset, split), dataset.classes)
            for split in ("val", "test")
        )
        result = dict(
            metrics={key: test.metrics[key] for key in SCORES},
            val={key: val.metrics[key] for key in SCORES},
            resampled=resampled_maps(test.ranked, dataset.splits["test"], len(dataset.classes)),
        )
        saved.write_text(json.dumps(result))
    return json.loads(saved.read_text())


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("ours", type=Path)
    parser.add_argument("peer", type=Path, nargs="+")
    parser.add_argument("--data")
    args = parser.parse_args()
    files = sorted(args.ours.glob("runs/leafdet_n-*/*/result.json"))
    ours = Row("leafdet_n", results=dict(enumerate(json.loads(file.read_text()) for file in files)))
    peer = Row("peer", results=dict(enumerate(peer_result(folder, args.data) for folder in args.peer)))
    for key in SCORES:
        for row in (peer, ours):
            values = 100 * np.array(row.values("metrics", key))
            spread = f" ± {values.std(ddof=1):.1f}" if len(values) > 1 else ""
            print(f"{key} of {row.name}: {values.mean():.1f}{spread} {values.round(1)}")
        gap = ours.against(peer, key)
        print(f"  difference {100 * gap.value:+.1f} ({100 * gap.low:+.1f} to {100 * gap.high:+.1f})")
    goal = np.mean(peer.values("val", "map50_95"))
    curves = ours.values("history", "map50_95")
    epochs = [next((epoch for epoch, score in enumerate(curve, 1) if score >= goal), None) for curve in curves]
    print(f"The peer's validation mAP50:95 is {100 * goal:.1f}, which we reach in epochs {epochs}")


if __name__ == "__main__":
    main()
