"""The coffee set, built from its authors' photos, masks and table."""

import hashlib
import re
import shutil
import zipfile
import zlib
from dataclasses import dataclass
from http.client import HTTPException
from pathlib import Path
from urllib.request import urlopen

from mmleafdet.core.errors import InputError
from mmleafdet.data.dataset import Dataset
from mmleafdet.data.export import export_dataset
from mmleafdet.data.folders import new_folder, write_text
from mmleafdet.data.formats.masks import MaskRules
from mmleafdet.data.load import read_masked
from mmleafdet.data.progress import track

REPOSITORY = "https://github.com/esgario/lara2018"
COMMIT = "a6c38b693094c2c4da4b82029fc8be7058506a16"
ARCHIVE = f"{REPOSITORY}/archive/{COMMIT}.zip"
# Of the set that the project's figures come from: its Dataset.fingerprint(), and the SHA-256 of its SHA256SUMS.
FINGERPRINT = "1b769ec5bf5f6c913f73b980440814dff9f3de252ec15786c73833986a4739e6"
PHOTOS_SHA256 = "e8918083b39d26bf4a52acbbe6b2ee9691c8f1173a37fea4a2f1ea7aff8d5aca"
MAX_MB = 1024

_MEMBER = re.compile(
    r"(?:[^/]+/)?(?:"
    r"segmentation/dataset/(dataset\.csv|images/(?:train|val|test)/\w+\.jpg|annotations/(?:train|val|test)/\w+\.png)"
    r"|classification/dataset/(dataset-full\.csv)|(LICENSE)(?:\.\w+)?)"
)
_CREDIT = f"""\
# Coffee leaves

The photos and masks are from the BRACOL dataset, by Krohling, Esgario and Ventura: `segmentation/dataset/` of
{REPOSITORY} at commit `{COMMIT}`, under the MIT licence. Please cite its authors.

`mmleafdet data fetch coffee` made the boxes. Each is the extent of one 8-connected patch of a mask's symptom colour
with both sides over 2 px, and its class is the photo's one disease in the authors' table. Photos with several diseases
or with cercospora are left out. The splits are the authors'.
"""


@dataclass(frozen=True)
class Fetched:
    """The set as written, and whether its labels and its photos' bytes are those of the project's figures."""

    dataset: Dataset
    labels_match: bool
    photos_match: bool


def fetch_coffee(out: Path, archive: str = ARCHIVE, verify: bool = True) -> Fetched:
    """Build the set in ``out``, from the URL or the path of a zip archive of the authors' repository."""
    with new_folder(out) as folder:
        source = folder / ".source"
        source.mkdir()
        is_url = archive.startswith(("http://", "https://"))
        _unpack(_download(archive, source / "archive.zip") if is_url else Path(archive), source, archive)
        table, classes = source / "dataset.csv", ("miner", "rust", "phoma")
        rules = MaskRules({(255, 0, 0): "symptom"}, min_side=3, table=table, classes=classes, exclude=("cercospora",))
        reading = read_masked(source, source / "annotations", rules)
        reading.problems.raise_if_blocking()
        dataset = export_dataset(reading.dataset, folder, "yolo")
        shutil.rmtree(source)

        sums = "".join(
            f"{hashlib.sha256(one.path.read_bytes()).hexdigest()}  {one.name}\n" for one in dataset.samples()
        )
        labels_match = dataset.fingerprint() == FINGERPRINT
        if verify and not labels_match:
            raise InputError(
                f"{archive}: the set built from it has the checksum {dataset.fingerprint()[:16]}, and not "
                f"{FINGERPRINT[:16]}. Use the archive of commit {COMMIT}, or pass --no-verify to keep what it gives."
            )
        write_text(folder / "SHA256SUMS", sums)
        write_text(folder / "README.md", _CREDIT)
    return Fetched(dataset, labels_match, hashlib.sha256(sums.encode()).hexdigest() == PHOTOS_SHA256)


def _download(url: str, path: Path) -> Path:
    try:
        with urlopen(url, timeout=60) as response, path.open("wb") as file:
            megabytes = response.length and 1 + (response.length >> 20)
            for chunk in track(iter(lambda: response.read(1 << 20), b""), "Downloading", megabytes):
                file.write(chunk)
                if file.tell() > MAX_MB << 20:
                    raise InputError(f"{url}: more than {MAX_MB} MB, but the authors' repository has about 128 MB.")
    except (OSError, HTTPException, ValueError) as error:
        raise InputError(
            f"{url}: the download failed ({error}). Save it by other means, and pass --archive FILE."
        ) from None
    return path


def _unpack(archive: Path, folder: Path, shown_name: str) -> None:
    """Write out the files that the set is made of. No other name can match, so none can lead out of ``folder``."""
    try:
        with zipfile.ZipFile(archive) as zipped:
            matches = ((_MEMBER.fullmatch(member.filename), member) for member in zipped.infolist())
            members = {"".join(match.groups("")): member for match, member in matches if match}
            if full_table := members.pop("dataset-full.csv", None):  # The authors' other copy of the table.
                members.setdefault("dataset.csv", full_table)
            if sum(member.file_size for member in members.values()) > MAX_MB << 20:
                raise InputError(
                    f"{shown_name}: it unpacks to more than {MAX_MB} MB, so it is not the authors' archive."
                )
            for part in ("dataset.csv", "images/", "annotations/"):
                if not any(name.startswith(part) for name in members):
                    raise InputError(f"{shown_name}: no segmentation/dataset/{part} in it. Expected {ARCHIVE}.")
            for name, member in members.items():
                (folder / name).parent.mkdir(parents=True, exist_ok=True)
                with zipped.open(member) as packed, (folder / name).open("wb") as file:
                    shutil.copyfileobj(packed, file)
    except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError) as error:
        raise InputError(f"{shown_name}: not a whole zip archive ({error}). Download it again.") from None
