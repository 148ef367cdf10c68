import cv2
import numpy as np
import pytest

from mmleafdet.cli.main import main
from mmleafdet.inference import Detector


@pytest.fixture(scope="session")
def weights(overfitted):
    return overfitted / "best.pth"


@pytest.fixture(scope="session")
def photos(overfitted):
    """The eight photos that the model knows."""
    return sorted((overfitted.parent / "data/images/train").glob("*.jpg"))


@pytest.fixture(scope="session")
def exported(weights, tmp_path_factory):
    path = tmp_path_factory.mktemp("export") / "model.onnx"
    assert main(["export", str(weights), "--format", "onnx", "--out", str(path)]) == 0
    return path


@pytest.fixture(scope="session")
def model(exported):
    return Detector(exported)


@pytest.fixture(scope="session")
def pytorch(weights):
    return Detector(weights, runtime="torch")


@pytest.fixture
def coffee_leaf():
    """Draws a green leaf on white paper, as in the shipped model's photos, with rust's orange spots at these points."""

    def draw(spots):
        photo = np.full((1024, 2048, 3), 215, np.uint8)
        cv2.ellipse(photo, (1024, 512), (850, 350), 0, 0, 360, (45, 115, 70), -1)
        for centre in spots:
            cv2.circle(photo, centre, 28, (30, 165, 215), -1)
        return cv2.GaussianBlur(photo, (0, 0), 3)

    return draw
