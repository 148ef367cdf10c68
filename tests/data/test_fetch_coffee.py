import hashlib
import io
import threading
import zipfile
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler

import numpy as np
import pytest
from data_builders import boxes, data_command, photo
from PIL import Image

from mmleafdet.data import coffee
from mmleafdet.data.load import load_dataset

TABLE = """\
id,predominant_stress,miner,rust,phoma,cercospora,severity
1,2,0,1,0,0,1
2,0,0,0,0,0,0
3,1,1,1,0,0,2
4,4,0,0,0,1,1
5,3,0,0,1,0,1
"""


@pytest.fixture
def archive(tmp_path):
    """Made-up photos and masks in the layout of the authors' repository."""
    with zipfile.ZipFile(tmp_path / "lara2018.zip", "w") as zipped:
        for number in range(1, 6):
            mask = np.full((50, 100, 3), (0, 176, 0), np.uint8)
            if number != 2:
                mask[10:20, 30 : 40 + number] = (255, 0, 0)
            Image.fromarray(mask).save(png := io.BytesIO(), "PNG")
            place = f"lara2018-x/segmentation/dataset/{{}}/{'val' if number == 5 else 'train'}/{number}"
            zipped.writestr(place.format("annotations") + "_mask.png", png.getvalue())
            zipped.write(photo(tmp_path / "photo.jpg", seed=number), place.format("images") + ".jpg")
        zipped.writestr("lara2018-x/segmentation/dataset/dataset.csv", TABLE)
        zipped.writestr("lara2018-x/LICENSE", "MIT License")
        zipped.writestr("lara2018-x/segmentation/train.py", "")
    return tmp_path / "lara2018.zip"


@pytest.fixture
def url(tmp_path, monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with HTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=tmp_path)) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


def fetch(out, archive, *flags):
    return data_command("fetch", "coffee", "--out", out, "--archive", archive, *flags)


def test_the_set_is_built_with_credit_and_checksums(tmp_path, archive, url, monkeypatch):
    out = tmp_path / "coffee"
    assert fetch(out, f"{url}/{archive.name}", "--no-verify") == 0
    dataset = load_dataset(out)
    assert dataset.classes == ("miner", "rust", "phoma")
    assert boxes(dataset) == {
        "train": {"1.jpg": [("rust", 30, 10, 41, 20)], "2.jpg": []},
        "val": {"5.jpg": [("phoma", 30, 10, 45, 20)]},
    }
    assert {path.name for path in out.iterdir()} == {
        "images",
        "labels",
        "data.yaml",
        "LICENSE",
        "README.md",
        "SHA256SUMS",
    }
    assert "Krohling" in (out / "README.md").read_text()
    digest = hashlib.sha256((tmp_path / "photo.jpg").read_bytes()).hexdigest()
    assert f"{digest}  images/val/5.jpg\n" in (out / "SHA256SUMS").read_text()
    monkeypatch.setattr(coffee, "FINGERPRINT", dataset.fingerprint())
    assert fetch(tmp_path / "verified", archive) == 0


def test_a_wrong_missing_or_cut_archive_leaves_nothing(tmp_path, archive, url, capsys):
    (tmp_path / "cut.zip").write_bytes(archive.read_bytes()[:999])
    zipfile.ZipFile(tmp_path / "empty.zip", "w").close()
    before = set(tmp_path.iterdir())
    messages = {
        archive.name: "checksum",
        "gone.zip": "404",
        "cut.zip": "not a whole zip",
        "empty.zip": "no segmentation",
    }
    for name, message in messages.items():
        assert fetch(tmp_path / "coffee", f"{url}/{name}") == 1
        assert message in capsys.readouterr().err.splitlines()[-1]
    assert set(tmp_path.iterdir()) == before
