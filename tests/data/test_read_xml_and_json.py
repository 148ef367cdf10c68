import base64
import json

import pytest
from data_builders import boxes, coco, labelme, photo, problems, put, tree, voc
from hypothesis import given, settings
from hypothesis import strategies as st

from mmleafdet.core.errors import InputError
from mmleafdet.data.load import load_dataset, read_dataset

RUST, MILDEW = ("rust", 10, 10, 30, 20), ("mildew", 50, 0, 100, 50)
RUST_ROW = (1, 10, 10, 20, 10)


def test_voc_with_image_sets(tmp_path):
    for name in ("a b", "c.JPG", "healthy", "new name"):
        photo(tmp_path / f"VOC2007/JPEGImages/{name}.jpg")
    photo(tmp_path / "VOC2007/SegmentationClass/a b.png")
    put(tmp_path / "VOC2007/Annotations/a b.xml", voc(RUST, ("mildew", 100.0, 50, 50, 0)))
    put(tmp_path / "VOC2007/Annotations/c.JPG.xml", voc(RUST, size=(0, 0)))
    put(tmp_path / "VOC2007/Annotations/old.xml", voc(MILDEW, filename="new name.jpg"))
    lists = {"train": "a b\nhealthy", "val": "c.JPG", "trainval": "a b\nc.JPG", "test": "new name", "rust_val": "c 1"}
    for name, text in lists.items():
        put(tmp_path / f"VOC2007/ImageSets/Main/{name}.txt", text)
    assert boxes(load_dataset(tmp_path)) == {
        "train": {"a b.jpg": [RUST, MILDEW], "healthy.jpg": []},
        "val": {"c.JPG.jpg": [RUST]},
        "test": {"new name.jpg": [MILDEW]},
    }
    assert not problems(tmp_path)


@pytest.mark.parametrize(("size", "expected"), [((100, 50), ("rust", 30, 10, 40, 30)), ((50, 100), RUST)])
@pytest.mark.parametrize("kind", ["voc", "coco"])
def test_the_stated_size_shows_which_frame_the_boxes_are_in(tmp_path, kind, size, expected):
    photo(tmp_path / "a.jpg", orientation=6)
    if kind == "voc":
        put(tmp_path / "a.xml", voc(RUST, size=size))
    else:
        put(tmp_path / "labels.json", coco({"a.jpg": [RUST_ROW]}, {1: "rust"}, size))
    dataset = load_dataset(tmp_path)
    assert (dataset.splits["all"][0].size, boxes(dataset)) == ((50, 100), {"all": {"a.jpg": [expected]}})


def test_voc_problems_have_lines(tmp_path):
    texts = {
        "size": voc(RUST, size=(200, 100)),
        "value": voc(RUST, ("rust", "ten", 1, 2, 3), ("", 1, 1, 9, 9), ("rust", 0.1, 0.1, 0.5, 0.5)),
        "cut": voc(RUST)[:-5],
        "entity": '<!DOCTYPE a [\n<!ENTITY x "rust">]>' + voc(("&x;", 1, 1, 9, 9)),
        "deep": "<annotation>" + "<a>" * 100_000,
    }
    for name, text in texts.items():
        photo(tmp_path / f"{name}.jpg")
        put(tmp_path / f"{name}.xml", text)
    assert {found[:3] for found in problems(tmp_path)} == {
        ("size.xml", 3, "size_mismatch"),
        ("value.xml", 5, "bad_value"),
        ("value.xml", 6, "bad_value"),
        ("value.xml", 7, "fractions_not_pixels"),
        ("cut.xml", 5, "bad_syntax"),
        ("entity.xml", 2, "xml_entity"),
        ("deep.xml", 1, "too_deep"),
    }


@pytest.mark.parametrize(
    ("photos", "file", "prefix"),
    [
        ("{}", "{}/_annotations.coco.json", ""),
        ("{}2017", "annotations/instances_{}2017.json", ""),
        ("images/{}", "annotations/{}.json", "C:\\old\\"),
        ("images/{}", "{}.json", "images/{}/"),
    ],
)
def test_coco_layouts_with_classes_matched_by_name(tmp_path, photos, file, prefix):
    for split, categories in (("train", {2: "mildew", 1: "rust"}), ("valid", {1: "mildew", 2: "rust"})):
        photo(tmp_path / photos.format(split) / "a.jpg")
        put(tmp_path / file.format(split), coco({prefix.format(split) + "a.jpg": [RUST_ROW]}, categories))
    dataset = load_dataset(tmp_path)
    assert boxes(dataset) == {"train": {"a.jpg": [RUST]}, "val": {"a.jpg": [("mildew", *RUST[1:])]}}
    assert dataset.category_ids == {"train": {1: 0, 2: 1}, "val": {1: 1, 2: 0}}
    assert (dataset.splits["val"][0].image_id, "valid" in dataset.splits["val"][0].name) == (0, True)


@pytest.mark.parametrize(("parent", "classes"), [("leaves", ("rust",)), ("", ("leaves", "rust"))])
def test_a_dummy_parent_is_not_a_class_but_an_unused_class_is(tmp_path, parent, classes):
    photo(tmp_path / "a.jpg")
    content = coco({"a.jpg": [RUST_ROW]}, {0: "leaves", 1: "rust"})
    content["categories"][1]["supercategory"] = parent
    put(tmp_path / "result.json", content)
    assert load_dataset(tmp_path).classes == classes


def test_a_missing_coco_photo_is_not_taken_from_another_split(tmp_path):
    for name in ("train/a.jpg", "train/b.jpg", "val/a.jpg"):
        photo(tmp_path / name)
    for split in ("train", "val"):
        put(tmp_path / f"{split}.json", coco({"a.jpg": [RUST_ROW], "b.jpg": [RUST_ROW]}, {1: "rust"}))
    assert load_dataset(tmp_path).membership()["val"] == ["val/a.jpg"]
    assert problems(tmp_path) == {("val.json", None, "missing_photo", False)}


def test_coco_polygons_stand_in_for_a_box_and_faults_name_their_annotation(tmp_path):
    photo(tmp_path / "a.jpg")
    content = coco({"a.jpg": [(1,), (7, 1, 1, 5, 5), (1, 1, 2, 3)]}, {1: "rust"})
    content["annotations"][0]["segmentation"] = [[10, 10, 30, 15, 20, 20]]
    put(tmp_path / "all.json", content)
    reading = read_dataset(tmp_path)
    assert boxes(reading.dataset) == {"all": {"a.jpg": [RUST]}}
    found = [(one.kind, one.message.partition(":")[0]) for one in reading.problems]
    assert found == [("unknown_class", "annotation 1"), ("bad_value", "annotation 2")]


def test_labelme_shapes(tmp_path):
    photo(tmp_path / "images/a.jpg")
    shapes = (
        ("rust", "rectangle", [[30, 20], [10, 10]]),
        ("mildew", "circle", [[75, 25], [60, 45]]),
        ("锈病", "polygon", [[1, 5], [9, 2], [4, 8]]),
        ("__ignore__", "rectangle", [[0, 0], [9, 9]]),
    )
    put(tmp_path / "json/a.json", labelme(*shapes, imagePath="..\\images\\a.jpg"))
    assert boxes(load_dataset(tmp_path)) == {"all": {"a.jpg": [RUST, MILDEW, ("锈病", 1, 2, 9, 8)]}}


def test_a_photo_that_labelme_embeds_is_used_and_the_folder_left_alone(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    content = photo(tmp_path / "elsewhere.png").read_bytes()
    embedded = dict(imagePath="x.png", imageData=base64.b64encode(content).decode())
    put(tmp_path / "set/a.json", labelme(("rust", "rectangle", [[10, 10], [30, 20]]), **embedded))
    dataset = load_dataset(tmp_path / "set")
    assert boxes(dataset) == {"all": {"a.png": [RUST]}}
    assert (dataset.splits["all"][0].path.read_bytes(), list(tree(tmp_path / "set"))) == (content, ["a.json"])


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({"a.xml": voc(RUST), "a.txt": "0 .5 .5 .1 .1"}, r"Pascal VOC file \(a.xml\) and 1 YOLO txt file \(a.txt\)"),
        ({"annotations.xml": "<annotations/>"}, r"1 photo and 1 other file \(annotations.xml\), but no labels"),
        ({"one.yaml": "names: [a]", "two.yaml": "names: [b]"}, "one.yaml, two.yaml"),
        ({"a.json": "[" * 100_000}, "nests more than"),
        ({"train.json": '{\n"images": [],}'}, "1 problem to mend first\n  train.json:2: not valid JSON"),
        ({"data.yaml": "names: " + "[" * 1000}, "nests more than"),
        ({"data.yaml": "names: [a]\nnc: 2"}, "`nc` is 2, but `names` lists 1"),
        ({"data.yaml": "names: [a]\ntrain: pictures"}, "`train: pictures` is not in"),
        ({"a.txt": b" " * (17 << 20)}, "limit for such a file is 16 MB"),
        ({"a.txt": "", "classes.txt": "锈病".encode("gbk")}, "classes.txt: it is not UTF-8"),
        ({"a.txt": "", "a.png": ""}, "fits several photos"),
        ({"d/" * 34 + "a.txt": ""}, "more than 32 deep"),
    ],
)
def test_a_folder_that_cannot_be_read_says_why(tmp_path, files, message):
    photo(tmp_path / "a.jpg")
    for name, content in files.items():
        put(tmp_path / name, content)
    with pytest.raises(InputError, match=message):
        load_dataset(tmp_path)


def places(value):
    """Every (container, key) in parsed JSON."""
    for key in value if isinstance(value, dict) else range(len(value)) if isinstance(value, list) else ():
        yield value, key
        yield from places(value[key])


SCALARS = st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=4)
JUNK = st.recursive(SCALARS, lambda inner: st.lists(inner, max_size=4) | st.dictionaries(st.text(max_size=2), inner))
CLEAN = {
    "set.json": json.dumps(coco({"a.jpg": [RUST_ROW]}, {0: "leaves", 1: "rust"})),
    "a.json": json.dumps(labelme(("rust", "circle", [[20, 20], [25, 20]]), imagePath="a.jpg")),
    "data.yaml": json.dumps({"path": ".", "train": ["."], "val": ".", "nc": 1, "names": {"0": "rust"}}),
    "a.xml": voc(RUST),
    "a.txt": "0 0.5 0.5 0.2 0.2\n1 0.1 0.1 0.9 0.1 0.5 0.9\n",
}


@pytest.mark.parametrize("name", CLEAN)
def test_a_damaged_file_gives_problems_or_sound_boxes(tmp_path, name):
    photo(tmp_path / "a.jpg")

    @settings(max_examples=60, derandomize=True, deadline=None, database=None)
    @given(st.integers(0, 999), JUNK, st.binary(max_size=3))
    def damage(where, junk, noise):
        if name.endswith((".xml", ".txt")):
            clean = CLEAN[name].encode()
            put(tmp_path / name, clean[: where % len(clean)] + noise + clean[where % len(clean) + 1 :])
        else:
            options = list(places(content := json.loads(CLEAN[name])))
            container, key = options[where % len(options)]
            container[key] = junk
            put(tmp_path / name, json.dumps(content))
        reading = read_dataset(tmp_path)
        assert reading.problems.blocking() or reading.dataset.splits
        for sample in reading.dataset.samples():
            assert all(0 <= x1 < x2 <= 100 and 0 <= y1 < y2 <= 50 for x1, y1, x2, y2 in sample.xyxy)

    damage()
