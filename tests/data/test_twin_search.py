import io

import numpy as np
import pytest
from PIL import Image, ImageDraw, ImageEnhance, ImageOps

from mmleafdet.data.split import connect
from mmleafdet.data.synthetic import draw_leaf
from mmleafdet.data.twins.neighbours import Neighbours
from mmleafdet.data.twins.search import find_twins, views_of

LEAVES = [Image.fromarray(draw_leaf(np.random.default_rng(seed), (240, 180))[0]) for seed in range(10)]


def noisy(image):
    noise = np.random.default_rng(0).normal(0, 15, np.shape(image))
    return Image.fromarray((np.asarray(image) + noise).clip(0, 255).astype(np.uint8))


def recompressed(image):
    image.save(buffer := io.BytesIO(), "JPEG", quality=25)
    return Image.open(buffer)


COPIES = {
    "same": lambda image: image,
    "mirrored": ImageOps.mirror,
    "turned": lambda image: image.rotate(90, expand=True),
    "rotated": lambda image: image.rotate(-37, Image.Resampling.BILINEAR),
    "rotated with its corners": lambda image: image.rotate(25, Image.Resampling.BILINEAR, True, fillcolor="white"),
    "squeezed": lambda image: image.resize((128, 128)),
    "recompressed": recompressed,
    "brightened": lambda image: ImageEnhance.Brightness(image).enhance(1.4),
    "noisy": noisy,
    "all at once": lambda image: noisy(ImageEnhance.Brightness(ImageOps.flip(image).rotate(160)).enhance(0.7)),
}


def families(images):
    return connect(find_twins([views_of(np.asarray(image)) for image in images]))


@pytest.mark.parametrize("kind", COPIES)
def test_each_kind_of_copy_is_paired_with_its_photo(kind):
    assert families([*LEAVES, *map(COPIES[kind], LEAVES)]) == [[index, index + 10] for index in range(10)]


def test_a_large_family_is_found_whole():
    """Each photo's nearest neighbours are its own eight flips and turns, which must not hide the other copies."""
    bases = [change(leaf) for leaf in LEAVES[:2] for change in (COPIES["same"], COPIES["rotated"], noisy)]
    images = [
        side.rotate(90 * k, expand=True) for base in bases for side in (base, ImageOps.flip(base)) for k in range(4)
    ]
    assert families(images) == [list(range(24)), list(range(24, 48))]


def test_leaves_of_one_outline_on_one_backdrop_are_not_twins():
    rng, images = np.random.default_rng(0), []
    for _ in range(20):
        images.append(Image.new("RGB", (200, 160), "lightgrey"))
        pen = ImageDraw.Draw(images[-1])
        pen.ellipse((20, 30, 180, 130), "green")
        for x, y in rng.integers((50, 50), (140, 100), (3, 2)):
            pen.ellipse((x, y, x + 10, y + 10), "black")
    assert families(images) == []
    assert families([*images, ImageOps.mirror(images[3]), noisy(images[5])]) == [[3, 20], [5, 21]]


def test_a_shared_frame_makes_no_twins():
    assert families([ImageOps.pad(leaf.resize((240, 120)), (240, 240)) for leaf in LEAVES]) == []
    assert families([leaf.rotate(45, expand=True) for leaf in LEAVES]) == []


def test_blank_and_tiny_pictures():
    images = [Image.new("RGB", size, colour) for size, colour in (((1, 1), "red"), ((900, 2), "blue"), ((9, 9), "red"))]
    assert families(images) == [[0, 2]]
    assert families(images[:1]) == families([]) == []


def test_neighbours_agree_with_a_search_of_all_pairs():
    rng = np.random.default_rng(0)
    vectors = rng.standard_normal((12_000, 24), np.float32)
    vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
    queries = vectors[:300] + 0.05 * rng.standard_normal((300, 24), np.float32)
    pairs = Neighbours(vectors).search(queries, np.full(300, -1), np.arange(12_000), 3)
    assert set(enumerate((queries @ vectors.T).argmax(axis=1).tolist())) <= set(map(tuple, pairs.tolist()))
    others = Neighbours(vectors).search(queries, np.arange(300), np.arange(12_000), 3)
    assert len(others) == 900
    assert (others[:, 0] != others[:, 1]).all()
