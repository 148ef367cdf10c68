"""``mmleafdet data fetch``."""

import argparse

from mmleafdet.cli.data_common import add_out_argument, print_written


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("name", choices=("coffee",), help="coffee: 401 BRACOL leaf photos, a 128 MB download")
    add_out_argument(parser)
    parser.add_argument("--archive", metavar="ZIP|URL", help="a copy of the authors' archive, to use in its place")
    parser.add_argument(
        "--no-verify", action="store_true", help="keep the set even if its checksum is not the known one"
    )


def run(args: argparse.Namespace) -> None:
    from mmleafdet.data.coffee import ARCHIVE, fetch_coffee
    from mmleafdet.data.folders import require_free

    require_free(args.out)
    fetched = fetch_coffee(args.out, args.archive or ARCHIVE, verify=not args.no_verify)
    notes = [
        f"{part}: {'the same as' if matches else 'NOT the same as'} in the project's benchmarks, by SHA-256"
        for part, matches in (("Names, splits and boxes", fetched.labels_match), ("Photo files", fetched.photos_match))
    ]
    print_written(
        fetched.dataset, args.out, [*notes, "BRACOL is by Krohling, Esgario and Ventura: see README.md there"]
    )
