"""``mmleafdet train``: what it writes, how it resumes, and what it refuses."""

import json
import shutil

import pytest
import torch
from PIL import Image

from mmleafdet.data.synthetic import draw_dataset
from mmleafdet.engine import LeafOptimWrapper, ScheduleHook, work_dir
from mmleafdet.engine.ema import WeightAverage
from mmleafdet.models.losses import NWDLoss


def history(folder):
    records = json.loads((folder / "history.json").read_text())
    return [{key: value for key, value in record.items() if key != "seconds"} for record in records]


def stored(path):
    return torch.load(path, weights_only=True)


def interrupt_at(monkeypatch, batch_number):
    stock = ScheduleHook.before_train_iter

    def before_train_iter(hook, runner, *args, **kwargs):
        if runner.iter == batch_number:
            raise KeyboardInterrupt
        stock(hook, runner, *args, **kwargs)

    monkeypatch.setattr(ScheduleHook, "before_train_iter", before_train_iter)


def test_a_run_writes_its_files_and_a_recipe_to_quote(run):
    assert {"best.pth", "last.pth", "config.py", "train.log", "curves.png"} <= {path.name for path in run.iterdir()}
    summary = (run / "summary.txt").read_text()
    assert "4 epochs, 64 px, batch 4, seed 0" in summary
    assert "SGD, lr 0.01, momentum 0.937" in summary
    best = stored(run / "best.pth")
    assert best["meta"]["dataset_meta"]["classes"] == ["rust", "leaf_spot", "mildew"]
    assert best["state_dict"]["backbone.stem.conv.weight"].dtype == torch.float16
    # Two batches an epoch. The rate falls in a line, and is logged at an epoch's last batch.
    assert [record["lr"] for record in history(run)] == pytest.approx([0.01 * (1 - 0.99 * n / 8) for n in (1, 3, 5, 7)])


def test_the_same_seed_gives_the_same_run_with_any_number_of_workers(run, quick_flags, command, tmp_path):
    command("train", "yolov8n_rfmd", *quick_flags, "--work-dir", tmp_path, "--cfg-options", "recipe.workers=1")
    assert history(tmp_path) == history(run)
    command("train", "yolov8n_rfmd", *quick_flags, "--work-dir", tmp_path, "--overwrite", "--seed", 1)
    assert history(tmp_path)[0]["loss"] != history(run)[0]["loss"]


@pytest.mark.parametrize(
    ("config", "optimizer", "batch"),
    [("yolov8n", "sgd", 5), ("yolov8n", "adamw", 5), ("leafdet_n", "muon", 5), ("leafdet_n", "muon", 1)],
)
def test_a_resumed_run_equals_an_unbroken_one(config, optimizer, batch, quick_flags, command, tmp_path, monkeypatch):
    train = ["train", config, *quick_flags, "--optimizer", optimizer, "--cfg-options", "recipe.close_mosaic=2"]
    unbroken, broken = tmp_path / "unbroken", tmp_path / "broken"
    command(*train, "--work-dir", unbroken)
    with monkeypatch.context() as patch:
        interrupt_at(patch, batch)
        command(*train, "--work-dir", broken, fails=True)
    assert f"after epoch {batch // 2}" in command("train", config, "--resume", "--work-dir", broken)
    assert history(broken) == history(unbroken)
    for pick in (
        lambda f: stored(f / "best.pth")["state_dict"],
        lambda f: stored(f / "last.pth")["training"]["weights"],
    ):
        torch.testing.assert_close(pick(broken), pick(unbroken), rtol=0, atol=0)


def test_a_nan_loss_stops_the_run_and_leaves_the_last_good_checkpoint(quick_flags, command, tmp_path, monkeypatch):
    factors = iter([1, 1, 1, torch.nan])
    monkeypatch.setattr(NWDLoss, "forward", lambda self, predicted, *_, **__: predicted.sum() * 1e-3 * next(factors))
    assert "stopped in epoch 2" in command("train", "yolov8n_nwd", *quick_flags, "--work-dir", tmp_path, fails=True)
    training = stored(tmp_path / "last.pth")["training"]
    assert len(training["history"]) == 1
    assert all(value.isfinite().all() for value in training["weights"].values())


def test_an_earlier_run_is_kept(run, quick_flags, command):
    before = (run / "last.pth").read_bytes()
    train = ["train", "yolov8n_rfmd", *quick_flags, "--work-dir", run]
    assert all(flag in command(*train, fails=True) for flag in ("--resume", "--work-dir", "--overwrite"))
    assert "recipe.epochs was 4 and is 9" in command(*train, "--resume", "--epochs", 9, fails=True)
    assert "weights only" in command(*train, "--resume", run / "best.pth", fails=True)
    assert "nowhere" in command(*train, "--overwrite", "--data", "nowhere", fails=True)
    assert "no such checkpoint" in command(*train, "--overwrite", "--pretrained", "nowhere.pth", fails=True)
    with work_dir.locked(run):
        assert "another run" in command(*train, "--overwrite", fails=True)
    assert (run / "last.pth").read_bytes() == before


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        (["--resume"], "nothing to resume"),
        (["--cfg-options", "recipe.classes=[Rust,leaf_spot,mildew]"], "['Rust', 'leaf_spot', 'mildew']"),
        (["--cfg-options", "model.bbox_head.head_module.num_classes=80"], "has 3 classes"),
        (["--cfg-options", "model.backbone.type=Nothing"], "cannot be built"),
        (["--device", "cuda:99"], "no such device"),
    ],
)
def test_bad_input_stops_before_anything_is_written(flags, cause, quick_flags, command, tmp_path):
    assert cause in command("train", "yolov8n", *quick_flags, "--work-dir", tmp_path / "run", *flags, fails=True)
    assert not (tmp_path / "run").exists()


def test_with_no_data_it_says_how_to_name_some(command, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    message = command("train", "yolov8n_rfmd", fails=True)
    assert "data/mulberry" in message
    assert "--data demo" in message


def test_a_label_edited_after_a_run_is_seen(run, leaves, command, tmp_path):
    data = shutil.copytree(leaves, tmp_path / "data")
    resume = ["train", "yolov8n_rfmd", "--data", data, "--resume", run / "last.pth", "--work-dir", tmp_path / "run"]
    (data / "labels/train/train_0000.txt").write_text("0 0.5 0.5 0.1 0.1\n")
    assert "labels are different" in command(*resume, fails=True)
    (data / "labels/train/train_0000.txt").write_text("\n0 160 160 20 20\n")
    assert "train_0000.txt:2" in command(*resume, fails=True)


def test_twins_of_test_photos_are_left_out_unless_asked_for(leaves, quick_flags, command, tmp_path):
    data = shutil.copytree(leaves, tmp_path / "data")
    Image.open(data / "images/test/test_0000.jpg").transpose(Image.FLIP_LEFT_RIGHT).save(data / "images/train/twin.jpg")
    train = ["train", "yolov8n", *quick_flags, "--data", data, "--epochs", 1, "--work-dir", tmp_path / "run"]
    printed = command(*train)
    assert "train 8 photos" in printed
    assert str(tmp_path / "run/left_out.json") in printed
    left_out = json.loads((tmp_path / "run/left_out.json").read_text())
    assert left_out == {"images/train/twin.jpg": ["images/test/test_0000.jpg"]}
    assert "train 9 photos" in command(*train, "--overwrite", "--keep-leaks")


def test_an_automatic_split_is_saved_for_test(quick_flags, command, tmp_path):
    data = draw_dataset(tmp_path / "data", counts=(20, 0, 0), size=128)
    for folder in ("images", "labels"):
        (data / folder / "train").rename(data / folder / "plot")
    (data / "data.yaml").write_text("names: [rust, leaf_spot, mildew]\n")
    splits = []
    for seed in (0, 1):
        flags = ["--data", data, "--epochs", 1, "--seed", seed, "--ratios", "2:1:1", "--split-seed", 5]
        command("train", "yolov8n", *quick_flags, *flags, "--work-dir", tmp_path / f"{seed}")
        splits.append(stored(tmp_path / f"{seed}/best.pth")["meta"]["origin"]["split"])
    assert splits[0] == splits[1]
    assert [len(names) for names in splits[0].values()] == [10, 5, 5]
    command(
        "test", tmp_path / "0/best.pth", "--data", data.rename(tmp_path / "moved"), "--show-dir", tmp_path / "shown"
    )
    assert {f"images/plot/{path.name}" for path in (tmp_path / "shown").iterdir()} == set(splits[0]["test"])


def test_gradients_are_summed_until_the_step():
    weight = torch.nn.Parameter(torch.zeros(1))
    wrapper = LeafOptimWrapper(torch.optim.SGD([weight], lr=1.0))
    wrapper.accumulate, seen = 2, []
    for slope in (1, 2, 4, 8):
        wrapper.update_params(slope * weight.sum())
        seen.append(weight.item())
    assert seen == [0, -3, -3, -15]


def test_the_weight_average_stands_in_only_for_validation():
    model = torch.nn.Linear(1, 1, bias=False)
    model.weight.data.fill_(0)
    average = WeightAverage(model, share=0.05)
    model.weight.data.fill_(1)
    average.update(steps=60)
    with average.in_model():
        assert model.weight.item() == 0.25
    assert model.weight.item() == 1
