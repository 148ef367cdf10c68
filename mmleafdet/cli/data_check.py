"""``mmleafdet data check``: exits with 0 if the data can be trained on, and with 1 if not."""

import argparse
import json
import sys
from pathlib import Path

from mmleafdet.cli.data_common import add_data_argument, positive


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_data_argument(parser)
    parser.add_argument("--json", action="store_true", help="print the findings as JSON")
    parser.add_argument(
        "--out", type=Path, metavar="DIR", help="write DIR/report.html, or the .html file that is named"
    )
    parser.add_argument(
        "--imgsz", type=positive, default=640, metavar="N", help="the input size for box sizes (default: 640)"
    )


def run(args: argparse.Namespace) -> int:
    from mmleafdet.data.check import check_reading
    from mmleafdet.data.folders import require_free
    from mmleafdet.data.load import read_dataset
    from mmleafdet.reports.data_summary import check_as_json, print_check

    reading = read_dataset(args.data)
    page = args.out and (args.out if args.out.suffix.lower() == ".html" else args.out / "report.html")
    if page:
        require_free(page, reading.dataset.root)
    check = check_reading(reading)
    if args.json:
        print(json.dumps(check_as_json(check, args.imgsz), indent=2))
    else:
        print_check(check, args.imgsz)
    if page:
        from mmleafdet.reports.data_page import write_check_page

        write_check_page(check, args.imgsz, page)
        print(f"Page: {page}", file=sys.stderr if args.json else sys.stdout)
    return 0 if check.can_train else 1
