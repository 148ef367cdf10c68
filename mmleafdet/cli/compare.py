"""``mmleafdet compare``."""

import argparse
import functools
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from mmleafdet.cli.model_options import register_modules
from mmleafdet.cli.recipe_options import add_recipe_arguments, recipe_options
from mmleafdet.studies.study import find_study, shipped_studies


def add_arguments(parser: argparse.ArgumentParser) -> None:
    studies = ", ".join(shipped_studies())
    parser.add_argument(
        "rows",
        nargs="+",
        metavar="STUDY|CONFIG",
        help=f"a study ({studies}, or a file), or configs, the baseline first",
    )
    parser.add_argument("--out", type=Path, required=True, metavar="DIR", help="for the runs, tables and figures")
    parser.add_argument("--seeds", type=int, nargs="+", metavar="N", help="default: the study's, or 0 1 2")
    parser.add_argument("--split", choices=["test", "val"], default="test", help="val, while you are still choosing")
    only = parser.add_mutually_exclusive_group()
    only.add_argument("--plan", action="store_true", help="only show the plan and its time")
    only.add_argument("--tables", action="store_true", help="only write the tables, from the runs that are finished")
    parser.add_argument("--resume", action="store_true", help="it always does")
    add_recipe_arguments(parser)


def run(args: argparse.Namespace) -> int:
    study = find_study(args.rows)
    for config in study.configs:
        register_modules(args.imports, config)
    import filelock

    from mmleafdet.reports.score_table import aligned
    from mmleafdet.reports.study_page import PAGE, write_study
    from mmleafdet.reports.study_rows import Row
    from mmleafdet.studies.planning import FAILURE, plan_study
    from mmleafdet.studies.running import carry_out_all, own_share, usable_devices

    devices = usable_devices(args.device)
    seeds = args.seeds or (study.seeds if args.seed is None else [args.seed])
    runs, fingerprint = plan_study(study, seeds, recipe_options(args), args.out, devices[0], args.split)
    if not args.tables:
        _show_plan(own_share(runs), devices)
        if args.plan:
            return 0
        carry_out_all([each for each in own_share(runs) if not each.is_finished], devices, args.imports)

    args.out.mkdir(parents=True, exist_ok=True)
    with filelock.FileLock(args.out / ".lock"):  # the tasks of a Slurm array may end together
        rows = {config.stem: Row(config.stem) for config in study.configs}
        for each in runs:
            rows[each.name].add(each.seed, each.result, each.folder / FAILURE)
        scores = write_study(args.out, study.title, list(rows.values()), runs[0].plan.dataset, fingerprint, args.split)
    lines = [line for heading, group in scores.groups.items() for line in [[heading]] * bool(heading) + group]
    print(f"\n{aligned([scores.header, *lines])}")
    print("In brackets, a 95% interval. With *, it leaves out zero; with †, it does not cover the seeds.")
    print(f"\nTables and figures: {args.out / PAGE}")
    return int(any(row.failures for row in rows.values()))


def _show_plan(runs: Sequence[Any], devices: Sequence[Any]) -> None:
    from mmleafdet.engine.machine import tune_process
    from mmleafdet.reports.score_table import aligned, duration
    from mmleafdet.studies.estimate import epochs_left, seconds_an_epoch

    tune_process(devices[0])

    @functools.cache
    def pace(plan: Any) -> float:
        try:
            return seconds_an_epoch(plan, devices[0])
        except Exception:  # its run will fail too, and the table will say why
            return 0.0

    left = [(each, epochs_left(each), epochs_left(each) * pace(each.plan) if epochs_left(each) else 0) for each in runs]
    lines = [
        [each.name, str(each.seed), *(("done", "") if each.is_finished else (str(epochs), duration(seconds)))]
        for each, epochs, seconds in left
    ]
    print(aligned([["Model", "Seed", "Epochs left", "About"], *lines]))
    if total := sum(seconds for _, _, seconds in left):
        print(f"\nIn all, {duration(total / len(devices))} on {', '.join(map(str, devices))}, by a timed step of each.")
