import mmleafdet.register  # noqa: F401  # isort: skip

import os

import pytest
import torch

from mmleafdet.cli.main import main
from mmleafdet.data.synthetic import draw_dataset


def pytest_configure(config):
    if hasattr(config, "workerinput"):  # threads that outnumber the cores mostly wait for each other
        os.environ["OMP_NUM_THREADS"] = "1"
        torch.set_num_threads(1)


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """The tests that share a trained model go to one process."""
    for item in items:
        for fixture in {"overfitted", "run"}.intersection(item.fixturenames):
            item.add_marker(pytest.mark.xdist_group("overfitted" if "overfitted" in item.fixturenames else fixture))


@pytest.fixture(scope="session", autouse=True)
def own_cache(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("XDG_CACHE_HOME", str(tmp_path_factory.mktemp("cache")))
        yield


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


@pytest.fixture(scope="session")
def overfitted(tmp_path_factory):
    """The folder of a YOLOv8-RFMD run on eight synthetic photos, which are its validation split too."""
    folder = tmp_path_factory.mktemp("overfitted")
    data = draw_dataset(folder / "data", counts=(8, 0, 0), size=256)
    (data / "data.yaml").write_text("train: images/train\nval: images/train\nnames: [rust, leaf_spot, mildew]\n")
    flags = "--imgsz 128 --batch 4 --epochs 100 --optimizer adamw --keep-leaks"
    options = "--cfg-options recipe.lr=0.004 recipe.close_mosaic=100 train_cfg.val_interval=50"
    paths = ["--data", str(data), "--work-dir", str(folder / "run")]
    assert main(["train", "yolov8n_rfmd", *paths, *flags.split(), *options.split()]) == 0
    return folder / "run"
