import pytest

from mmleafdet.cli.main import main


@pytest.fixture(scope="session")
def quick_flags(leaves):
    return ["--data", str(leaves), "--imgsz", "64", "--batch", "4", "--epochs", "4", "--no-amp"]


@pytest.fixture(scope="session")
def run(tmp_path_factory, quick_flags):
    """The folder of a short, unbroken run of YOLOv8-RFMD. Tests do not change it."""
    folder = tmp_path_factory.mktemp("run")
    assert main(["train", "yolov8n_rfmd", *quick_flags, "--work-dir", str(folder)]) == 0
    return folder
