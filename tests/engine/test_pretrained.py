"""Starting from ImageNet backbones and from OpenMMLab's checkpoints. The weights are random, and served locally."""

import functools
import http.server
import threading
from pathlib import Path

import huggingface_hub
import mmdet
import mmyolo
import pytest
import safetensors.torch
import timm
import torch
from mmengine.config import Config
from mmengine.logging import MessageHub
from mmyolo.registry import MODELS

from mmleafdet.core.errors import InputError
from mmleafdet.core.shipped import find_config
from mmleafdet.engine.building import build_model, resolve_without_data
from mmleafdet.engine.pretrained import load_start_weights

STOCK = {
    "yolov8n": (mmyolo, "yolov8/yolov8_n_syncbn_fast_8xb16-500e_coco.py"),
    "yolov5s": (mmyolo, "yolov5/yolov5_s-v61_syncbn_fast_8xb16-300e_coco.py"),
    "yolov7_tiny": (mmyolo, "yolov7/yolov7_tiny_syncbn_fast_8x16b-300e_coco.py"),
    "ssd300": (mmdet, "ssd/ssd300_coco.py"),
    "retinanet_r50": (mmdet, "retinanet/retinanet_r50_fpn_2x_coco.py"),
    "faster_rcnn_r50": (mmdet, "faster_rcnn/faster-rcnn_r50_fpn_2x_coco.py"),
}


def started(name, **recipe):
    path = find_config(name)
    config = resolve_without_data(path, {f"recipe.{key}": value for key, value in recipe.items()})
    model = build_model(config, path).eval()
    return model, load_start_weights(model, config["recipe"], config["metainfo"]["classes"])


def prepared(model, bgr):
    return model.data_preprocessor(dict(inputs=[bgr]))["inputs"]


@pytest.mark.parametrize(
    ("name", "source", "layer"),
    [
        ("retinanet_r50", "resnet50.a1_in1k", "layer4"),
        ("faster_rcnn_r50", "resnet50.a1_in1k", "layer4"),
        ("ssd300", "vgg16.tv_in1k", "features.22"),
    ],
)
@torch.no_grad()
def test_an_imagenet_backbone_gives_the_features_of_its_source(name, source, layer, tmp_path, monkeypatch):
    classifier, features = timm.create_model(source).eval(), []
    safetensors.torch.save_file(classifier.state_dict(), tmp_path / "model.safetensors")
    monkeypatch.setattr(
        huggingface_hub, "hf_hub_download", lambda repo, file: {f"timm/{source}": tmp_path}[repo] / file
    )
    model, report = started(name)
    (tmp_path / "model.safetensors").unlink()
    assert "backbone" not in report.partition("fresh")[2]

    bgr = torch.randint(256, (3, 64, 64), dtype=torch.uint8)
    mean, std = (torch.tensor(classifier.pretrained_cfg[key])[:, None, None] for key in ("mean", "std"))
    classifier.get_submodule(layer).register_forward_hook(lambda *call: features.append(call[2]))
    classifier.forward_features(((bgr.flip(0) / 255 - mean) / std)[None])
    ours = model.backbone(prepared(model, bgr))[0 if name == "ssd300" else -1]
    torch.testing.assert_close(ours, features[0], rtol=1e-3, atol=1e-4 * features[0].max().item())


def save_stock(name, path):
    package, relative = STOCK[name]
    config = Config.fromfile(Path(package.__file__).parent / ".mim/configs" / relative)
    stock, hub = MODELS.build(config.model | dict(_scope_=package.__name__)).eval(), MessageHub("stock")
    if name == "ssd300":
        stock.neck.init_weights()  # its L2 norm is built on uninitialised memory
    hub.update_scalar("train/loss", 1.0)
    torch.save(dict(meta=dict(epoch=1), state_dict=stock.state_dict(), message_hub=hub.state_dict()), path)
    return stock


@pytest.fixture
def server(tmp_path, monkeypatch):
    monkeypatch.setenv("TORCH_HOME", str(tmp_path / "hub"))
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    handler = functools.partial(http.server.SimpleHTTPRequestHandler, directory=tmp_path)
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), handler) as running:
        threading.Thread(target=running.serve_forever, args=[0.01], daemon=True).start()
        yield f"http://127.0.0.1:{running.server_port}"
        running.shutdown()


@pytest.mark.parametrize("name", STOCK)
@torch.no_grad()
def test_coco_weights_give_the_stock_models_features(name, server, tmp_path):
    stock = save_stock(name, tmp_path / "coco.pth")
    model, report = started(name, pretrained="coco", coco_checkpoint=f"{server}/coco.pth")
    assert all("head" in layer for layer in report.partition("fresh: ")[2].split(", "))
    bgr = torch.randint(256, (3, *[300 if name == "ssd300" else 64] * 2), dtype=torch.uint8)
    ours, theirs = (each.extract_feat(prepared(each, bgr))[0] for each in (model, stock))
    torch.testing.assert_close(ours, theirs, rtol=1e-3, atol=1e-4 * theirs.abs().max().item())


def test_the_papers_model_takes_what_fits_and_names_the_rest(tmp_path):
    stock = save_stock("yolov8n", tmp_path / "coco.pth")
    model, report = started("yolov8n_rfmd", pretrained=str(tmp_path / "coco.pth"))
    assert torch.equal(
        model.backbone.stage1[1].blocks[0].conv1.conv.weight, stock.backbone.stage1[1].blocks[0].conv1.conv.weight
    )
    assert "backbone.stage1.1.blocks.0.attention" in report


def test_our_own_checkpoint_loads_whole(run):
    assert started("yolov8n_rfmd", pretrained=str(run / "best.pth"), paper_classes=3)[1].endswith("fresh: none")


@pytest.mark.parametrize("name", ["yolov8s", "retinanet_r50"])
def test_a_file_where_almost_nothing_matches_is_refused(name, run):
    with pytest.raises(InputError, match="another architecture or size"):
        started(name, pretrained=str(run / "best.pth"))


def test_a_failed_download_is_not_cached(server, tmp_path):
    (tmp_path / "coco.pth").write_text("<html>Sign in</html>")
    with pytest.raises(InputError, match="cannot be fetched"):
        started("yolov8n", pretrained=f"{server}/coco.pth")
    save_stock("yolov8n", tmp_path / "coco.pth")
    assert f"from {server}" in started("yolov8n", pretrained=f"{server}/coco.pth")[1]
