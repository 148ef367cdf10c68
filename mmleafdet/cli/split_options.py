"""The flags that steer the automatic split, shared by ``train`` and the ``data`` commands."""

import argparse


class _Ratios(argparse.Action):
    """Takes ``7 2 1``, ``7:2:1`` and ``0.7,0.2,0.1`` alike."""

    def __call__(self, parser: argparse.ArgumentParser, namespace: object, values: object, _: object = None) -> None:
        assert isinstance(values, list)
        text = " ".join(values)
        try:
            setattr(namespace, self.dest, tuple(map(float, text.replace(":", " ").replace(",", " ").split())))
        except ValueError:
            parser.error(f"--ratios is {text!r}. Expected numbers such as 7 2 1, after the other arguments.")


def add_split_arguments(parser: argparse.ArgumentParser) -> None:
    """Add the flags. Each is None unless given, and is named after its field of ``SplitOptions``."""
    parser.add_argument(
        "--ratios", nargs="+", action=_Ratios, metavar="N", help="shares of train, val and test (default: 7 2 1)"
    )
    parser.add_argument("--split-seed", type=int, metavar="N", help="seed of the automatic split (default: 0)")
    parser.add_argument(
        "--group-by",
        metavar="folder|PATTERN",
        help="keep shots of one plant in one split: those in one folder, or whose names give the same match of a "
        "regular expression such as 'plant[0-9]+'",
    )
