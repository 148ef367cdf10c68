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
