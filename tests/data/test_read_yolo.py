import pytest
from data_builders import boxes, photo, problems, put

from mmleafdet.core.errors import InputError
from mmleafdet.data.load import load_dataset, locate

ROW, RUST = "0 0.2 0.4 0.2 0.4\n", ("rust", 10, 10, 30, 30)


def one_label(root, text, names="rust\nmildew\n"):
    photo(root / "a.jpg")
    put(root / "classes.txt", names)
    put(root / "a.txt", text)
    return root


@pytest.mark.parametrize(
    "text",
    [
        ROW,
        "\ufeff0 0.2 0.4 0.2 0.4\r\n\r\n",
        "\n  0.0\t0.2\t.4  2e-1 0.4",
        "0 0.1 0.2 0.3 0.3 0.2 0.6\n",
        "# by hand\n" + ROW,
    ],
)
def test_rows_as_people_save_them(tmp_path, text):
    assert boxes(load_dataset(one_label(tmp_path, text))) == {"all": {"a.jpg": [RUST]}}
    assert not problems(tmp_path)


@pytest.mark.parametrize(
    ("photos", "labels", "config"),
    [
        ("images/{}", "labels/{}", "train: images/train\nval: images/valid"),
        ("{}/images", "{}/labels", "train: ../train/images\nval: ../valid/images\ntest: ../test/images"),
        ("images/{}", "labels/{}", "path: /content/leaves\ntrain: images/train\nval: [images/valid]\ntest:"),
        ("images/{}", "labels/{}", "train: D:\\leaves\\images\\train\nval: /gone/leaves/images/valid/"),
        ("{}", "{}", "train: train\nval: valid"),
        ("images/{}", "labels/{}", ""),
        ("images/{}", "labels/{}", None),
        ("{}/images", "{}/labels", None),
        ("obj_{}_data", "obj_{}_data", None),
    ],
)
def test_layouts(tmp_path, photos, labels, config):
    root = tmp_path / "数据 set"
    for split in ("train", "valid"):
        photo(root / photos.format(split) / "叶 1.JPG")
        put(root / labels.format(split) / "叶 1.txt", ROW if split == "train" else "1 0.5 0.5 1 1")
    photo(root / photos.format("train") / "none.png")
    photo(root / photos.format("train") / "empty.jpg")
    put(root / labels.format("train") / "empty.txt", "")
    put(root / photos.format("train") / "._none.png", "macOS")
    put(root / labels.format("train") / "classes.txt", "rust\nno\n")
    put(root / "README.roboflow.txt", "Exported on 1 2 3")
    if config is not None:
        put(root / "data.yaml", f"{config}\nnc: 2\nnames: [rust, no]\n")
    assert boxes(load_dataset(root)) == {
        "train": {"empty.jpg": [], "none.png": [], "叶 1.JPG": [RUST]},
        "val": {"叶 1.JPG": [("no", 0, 0, 100, 50)]},
    }
    assert boxes(load_dataset(tmp_path)) == boxes(load_dataset(root))


@pytest.mark.parametrize("described", [True, False])
def test_splits_from_lists(tmp_path, described):
    for name in "abc":
        photo(tmp_path / f"images/{name}.jpg")
        put(tmp_path / f"labels/{name}.txt", ROW)
    put(tmp_path / "train.txt", "./images/a.jpg\r\n")
    put(tmp_path / "val.txt", "C:\\old\\images\\b.jpg\n")
    if described:
        put(tmp_path / "data.yaml", "train: train.txt\nval: val.txt\nnames: {0: rust}")
    else:
        put(tmp_path / "obj.names", "rust")
    assert boxes(load_dataset(tmp_path)) == {"train": {"a.jpg": [RUST]}, "val": {"b.jpg": [RUST]}}
    assert problems(tmp_path) == {(".", None, "no_split", False)}


def test_a_yaml_file_may_lie_apart_from_its_data(tmp_path):
    one_label(tmp_path / "leaves/train", ROW)
    config = put(tmp_path / "configs/mine.yml", "path: ../leaves\ntrain: train\nnames: [rust, mildew]")
    dataset = load_dataset(config)
    assert (dataset.root, dataset.membership()) == (tmp_path / "leaves", {"train": ["train/a.jpg"]})


def test_each_folder_goes_by_its_own_class_list(tmp_path):
    one_label(tmp_path / "train", ROW)
    one_label(tmp_path / "val", "1" + ROW[1:], names="mildew\nrust\n")
    assert boxes(load_dataset(tmp_path)) == {"train": {"a.jpg": [RUST]}, "val": {"a.jpg": [RUST]}}


def test_a_label_never_takes_the_photo_of_another_folder(tmp_path):
    one_label(tmp_path / "plant1", ROW)
    photo(tmp_path / "plant2/b.jpg")
    put(tmp_path / "plant1/b.txt", ROW)
    assert boxes(load_dataset(tmp_path))["all"]["b.jpg"] == []
    assert problems(tmp_path) == {
        ("plant1/b.txt", None, "missing_photo", False),
        ("plant2", None, "unlabelled_folder", False),
    }


def test_numbered_folders_of_one_split_may_repeat_a_name(tmp_path):
    put(tmp_path / "classes.txt", "rust\nmildew")
    for label in (0, 1):
        photo(tmp_path / f"images/train{label}/a.jpg")
        put(tmp_path / f"labels/train{label}/a.txt", f"{label}{ROW[1:]}")
    assert [one.labels.tolist() for one in load_dataset(tmp_path).splits["train"]] == [[0], [1]]


def test_a_missing_folder_is_not_mistaken_for_another(tmp_path):
    one_label(tmp_path / "images", ROW)
    put(tmp_path / "data.yaml", "train: images\nval: valid/images\nnames: [rust, mildew]")
    assert problems(tmp_path) == {("data.yaml", None, "missing_folder", True)}


def test_overhang_is_clipped_and_a_duplicate_dropped(tmp_path):
    one_label(tmp_path, f"{ROW}{ROW}1 0.95 0.5 0.2 0.2\n1 0.5 0.5 0 0.2")
    assert boxes(load_dataset(tmp_path))["all"]["a.jpg"] == [RUST, ("mildew", 85, 20, 100, 30)]
    kinds = {2: "duplicate_box", 3: "clipped_box", 4: "empty_box"}
    assert problems(tmp_path) == {("a.txt", line, kind, False) for line, kind in kinds.items()}


def test_one_report_lists_every_problem_with_its_line(tmp_path):
    rows = {
        "0 20 20 10 10": "pixels_not_fractions",
        "2 0.5 0.5 0.1 0.1": "unknown_class",
        "0.5 0.5 0.5 0.1 0.1": "unknown_class",
        "0 0.5 0.5 0.1": "bad_row",
        "0 0.5 0.5 0.1 0.1 0.93": "bad_row",
        "0 0,5 0,5 0,1 0,1": "bad_value",
        "0 nan 0.5 0.1 0.1": "bad_value",
        "0 0.5 0.5 -0.1 0.1": "bad_box",
        "0 1.4 0.5 0.1 0.1": "outside_box",
    }
    one_label(tmp_path, "\n".join(rows))
    put(tmp_path / "b.jpg", "not a photo")
    expected = {("a.txt", line, kind, True) for line, kind in enumerate(rows.values(), 1)}
    assert problems(tmp_path) == {*expected, ("b.jpg", None, "unreadable_photo", True)}
    with pytest.raises(InputError, match=r"(?s)10 problems.*a\.txt:1: 20 looks like pixels.*a\.txt:9.*b\.jpg"):
        load_dataset(tmp_path)


def test_renamed_photos_do_not_pass_as_healthy_leaves(tmp_path):
    one_label(tmp_path, ROW)
    (tmp_path / "a.jpg").rename(tmp_path / "IMG_1.jpg")
    with pytest.raises(InputError, match="1 of 1 labels have no photo"):
        load_dataset(tmp_path)


def test_labelled_photos_beside_the_splits_are_not_dropped(tmp_path):
    one_label(tmp_path / "train", ROW)
    one_label(tmp_path / "more", ROW)
    with pytest.raises(InputError, match=r"no split \(more/a.jpg\)"):
        load_dataset(tmp_path)


def test_an_edit_is_seen(tmp_path):
    before = load_dataset(one_label(tmp_path, ROW))
    after = load_dataset(one_label(tmp_path, "1" + ROW[1:]))
    assert boxes(after)["all"]["a.jpg"][0][0] == "mildew"
    assert before.fingerprint() != after.fingerprint()


def test_locate(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert (locate("demo"), locate("./demo"), locate("a/../b")) == ("demo", str(tmp_path / "demo"), str(tmp_path / "b"))
    with pytest.raises(InputError, match="no such folder"):
        load_dataset("gone")
