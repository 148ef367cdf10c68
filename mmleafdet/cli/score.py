"""``mmleafdet score``."""

import argparse
import json
from pathlib import Path

from mmleafdet.core.errors import InputError


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("predictions", type=Path, metavar="PREDICTIONS.json", help="COCO results")
    parser.add_argument("--data", required=True, help="a dataset's folder or its data.yaml")
    parser.add_argument("--split", help="default: test, or val if there is none")
    parser.add_argument("--score", type=float, metavar="T", help="the threshold for P and R (default: the best F1's)")
    parser.add_argument("--json", action="store_true")


def run(args: argparse.Namespace) -> None:
    from mmleafdet.data.load import load_dataset
    from mmleafdet.evaluation.evaluator import evaluate
    from mmleafdet.evaluation.results_file import read_results
    from mmleafdet.evaluation.splits import choose_split
    from mmleafdet.reports.score_table import score_table

    if args.score is not None and not 0 <= args.score <= 1:
        raise InputError(f"--score {args.score}: must be from 0 to 1.")
    dataset = load_dataset(args.data)
    split = choose_split(dataset, args.split)
    samples = dataset.splits[split]
    evaluation = evaluate(samples, read_results(args.predictions, dataset, split), dataset.classes, args.score)
    source = "as given" if args.score is not None else "chosen for the best F1 on this same split"
    metrics = evaluation.metrics | dict(threshold_source=source, confusion=evaluation.confusion.tolist(), split=split)
    if args.json:
        print(json.dumps(metrics, indent=2))
    else:
        print(f"{args.predictions} on the {split} split, {len(samples)} photos\n\n{score_table(metrics)}")
