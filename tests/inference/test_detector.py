"""The Python API, its sources and its runtimes."""

import http.server
import json
import shutil
import threading
import time

import cv2
import numpy as np
import pytest
from PIL import Image

from mmleafdet.core.boxes import pairwise_iou
from mmleafdet.core.errors import InputError
from mmleafdet.core.photos import read_photo
from mmleafdet.core.prediction import Picture
from mmleafdet.core.secrets import public_url
from mmleafdet.data.load import load_dataset
from mmleafdet.inference import Detector, cache
from mmleafdet.inference.video import newest


def assert_same(found, expected, pixels=1.0):
    assert len(found) == len(expected) > 0
    nearest = pairwise_iou(expected.xyxy, found.xyxy) + (expected.labels[:, None] == found.labels)
    np.testing.assert_allclose(found.xyxy[nearest.argmax(1)], expected.xyxy, atol=pixels)


def test_the_predictor_finds_what_test_does(command, pytorch, weights, photos, tmp_path):
    command("test", weights, "--work-dir", tmp_path)
    tested = json.loads((tmp_path / "predictions.json").read_text())
    for photo, found in zip(photos, pytorch(photos), strict=True):
        own = [
            row for row in tested if row["file_name"].endswith(photo.name) and row["score"] >= pytorch.score_threshold
        ]
        assert found.names == [row["category_name"] for row in own]
        np.testing.assert_allclose(found.xyxy[:, :2], [row["bbox"][:2] for row in own], atol=0.01)


def test_every_kind_of_source_gives_the_same(model, photos, tmp_path):
    pixels = read_photo(photos[2])
    cv2.imwrite(path := str(tmp_path / "leaf [1].png"), pixels)
    exif = Image.Exif()
    exif[0x0112] = 6
    Image.open(path).rotate(90, expand=True).save(tmp_path / "turned.png", exif=exif)
    sources = [pixels, Image.open(tmp_path / "turned.png"), tmp_path, str(tmp_path / "t*.png"), pixels[None]]
    results = [found for source in sources for found in model(source)]
    assert len(results) == 6
    for found in results:
        assert found.size == (256, 192)
        assert_same(found, model(path)[0], pixels=0)


def test_one_unreadable_file_does_not_lose_the_rest(model, photos, tmp_path):
    (tmp_path / "cut.jpg").write_bytes(photos[0].read_bytes()[:300])
    with pytest.warns(UserWarning, match="cut.jpg|gone.jpg"):
        results = model([photos[0], tmp_path / "cut.jpg", tmp_path / "gone.jpg", photos[1]])
    assert [bool(found.error) for found in results] == [False, True, True, False]
    assert_same(results[3], model(photos[1])[0], pixels=0)
    with pytest.raises(InputError, match=r"cut\.jpg"):
        model(tmp_path / "cut.jpg")
    with pytest.raises(InputError, match="uint8"):
        model(np.zeros((64, 64, 3)))


def test_a_stream_reads_little_ahead_and_copies_a_reused_buffer(model, photos):
    taken, buffer = [], np.zeros((256, 256, 3), np.uint8)

    def frames():
        for index in range(10_000):
            taken.append(index)
            buffer[:] = read_photo(photos[0]) if index == 0 else 0
            yield buffer

    assert_same(next(model.stream(frames())), model(read_photo(photos[0]))[0], pixels=0)
    assert len(taken) < 100


def test_conversions(model, photos):
    found = model(photos[0])[0]
    theirs, sample = found.above(0).to_supervision(), found.to_data_sample()
    assert theirs.xyxy.tolist() == sample.pred_instances.bboxes.tolist() == found.xyxy.tolist()
    assert theirs.data["class_name"].tolist() == found.names
    assert theirs.confidence.tolist() == sample.pred_instances.scores.tolist()
    assert len(found.above(2).to_supervision()) == 0


def test_tiles_find_the_lesions_of_a_large_photo(exported, overfitted):
    sample = load_dataset(overfitted.parent / "data").splits["train"][0]
    large = np.tile(read_photo(sample.path), (2, 3, 1))
    truth = np.concatenate([sample.xyxy + np.tile([x, y], 2) for x in (0, 256, 512) for y in (0, 256)])
    hits = (pairwise_iou(truth, Detector(exported, tile=256)(large)[0].xyxy) > 0.3).sum(1)
    assert (hits == 1).mean() > 0.6
    assert (pairwise_iou(truth, Detector(exported)(large)[0].xyxy) > 0.3).any(1).mean() < 0.3


def test_a_checkpoint_is_compiled_once_it_pays_and_then_cached(weights, pytorch, photos, tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    detector = Detector(weights, device="cpu", fp32=True)
    detector(photos[0])
    assert detector.runtime.name == "PyTorch fp32"
    for found, expected in zip(detector(photos), pytorch(photos), strict=True):  # of two shapes
        assert_same(found, expected, pixels=0.1)
    assert detector.runtime.name == Detector(weights, device="cpu", fp32=True).runtime.name == "OpenVINO fp32"
    assert Detector(shutil.copy(weights.with_name("last.pth"), tmp_path), device="cpu").runtime.name == "PyTorch fp32"
    found, expected = Detector(weights, device="cpu", score_threshold=0.01)(photos[0])[0], pytorch(photos[0])[0]
    assert pairwise_iou(expected.xyxy, found.xyxy).max(1).min() > 0.85  # in bf16, if this processor has it


def test_the_cache_drops_damaged_and_old_entries(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    monkeypatch.setattr(cache, "MAX_BYTES", 250)
    for key in "aba c":
        if cache.load(key) is None:
            cache.store(key.encode() * (100 if key.strip() else 1), key)
        time.sleep(0.02)
    assert [cache.load(key) for key in "abc"] == [b"a" * 100, None, b"c" * 100]
    for entry in tmp_path.rglob("models/*"):
        entry.write_bytes(entry.read_bytes()[:-1] + b"!")
    assert cache.load("a") is None


def test_half_precision_stays_close(weights, pytorch, photos):
    half = Detector(weights, runtime="torch", device="cpu")
    half.runtime.half = True  # as on CUDA
    found, surest = half(photos[0])[0], pytorch(photos[0])[0][:3]
    assert_same(found[pairwise_iou(surest.xyxy, found.xyxy).argmax(1)], surest)  # close scores may change places


def test_a_slow_reader_gets_the_newest_frame():
    go_on, sent = threading.Event(), threading.Event()

    def camera():
        for number in range(50):
            yield Picture("camera", "camera", frame=number)
            go_on.wait()
        sent.set()

    frames = newest(camera())
    assert next(frames).frame == 0
    go_on.set()
    sent.wait()
    assert [picture.frame for picture in frames] == [49]


@pytest.mark.parametrize(
    ("url", "shown"),
    [
        ("rtsp://admin:s3cret@cam:554/live", "rtsp://cam:554/live"),
        ("rtsp://admin:s3@c/r#et@cam/live", "rtsp://cam/live"),
        ("rtsp://admin:s3c?ret@cam/live", "rtsp://***"),
        ("http://cam/video?user=a&pwd=s3cret", "http://cam/video"),
        ("rtsp://cam/user=a&password=s3cret&channel=1", "rtsp://cam/user=a&password=***&channel=1"),
    ],
)
def test_public_url(url, shown):
    assert public_url(url) == shown


def test_a_streams_password_reaches_no_output(exported, photos, tmp_path, capfd):
    from mmleafdet.cli.main import main

    class Camera(http.server.BaseHTTPRequestHandler):
        def do_GET(self):
            self.send_response(200 if self.path == "/live" else 404)
            self.send_header("Content-Type", "multipart/x-mixed-replace; boundary=frame")
            self.end_headers()
            for _ in range(20 * (self.path == "/live")):
                self.wfile.write(b"--frame\r\nContent-Type: image/jpeg\r\n\r\n" + photos[0].read_bytes() + b"\r\n")

    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), Camera) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        url = f"http://admin:s3cret@127.0.0.1:{server.server_port}"
        assert main(["predict", str(exported), f"{url}/live", f"{url}/gone", "--out", str(tmp_path)]) == 1
        server.shutdown()
    assert main(["predict", url, str(photos[0]), "--out", str(tmp_path / "swapped")]) == 1
    with pytest.raises(SystemExit):
        main(["predict", str(exported), str(photos[0]), "--out", str(tmp_path), url])
    assert f"127.0.0.1:{server.server_port}/live" in (tmp_path / "detections.csv").read_text()
    assert "s3cret" not in "".join(capfd.readouterr())
    assert not any(b"s3cret" in file.read_bytes() + bytes(file) for file in tmp_path.rglob("*.*"))
