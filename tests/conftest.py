import mmleafdet.register  # noqa: F401  # isort: skip

import pytest

from mmleafdet.cli.main import main
from mmleafdet.data.synthetic import draw_dataset


@pytest.fixture(scope="session")
def leaves(tmp_path_factory):
    """A tiny synthetic YOLO dataset of three classes."""
    folder = tmp_path_factory.mktemp("data") / "leaves"
    draw_dataset(folder, counts=(8, 4, 4))
    return folder


@pytest.fixture
def command(capsys):
    """Runs a command in this process, and gives what it printed. With ``fails``, gives its message."""

    def run(*arguments, fails=False):
        status = main([str(argument) for argument in arguments])
        printed = capsys.readouterr()
        assert bool(status) == fails, printed.err
        return printed.err if fails else printed.out

    return run
