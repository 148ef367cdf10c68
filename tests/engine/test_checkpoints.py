"""A checkpoint is data. It is written whole or not at all, and nothing in it is run."""

import os
import sys

import pytest
import torch

from mmleafdet.core.files import write_atomically


@pytest.fixture
def edited(run, tmp_path):
    def edit(change):
        content = torch.load(run / "best.pth", weights_only=True)
        change(content["meta"])
        torch.save(content, tmp_path / "edited.pth")
        return tmp_path / "edited.pth"

    return edit


def test_a_pickled_callable_is_refused(edited, command, tmp_path):
    class Runs:
        def __reduce__(self):
            return os.mkdir, (str(tmp_path / "ran"),)

    assert "refused" in command("info", edited(lambda meta: meta.update(extra=Runs())), fails=True)
    assert not (tmp_path / "ran").exists()


def test_a_type_outside_the_registries_is_refused(edited, command, tmp_path):
    path = edited(
        lambda meta: meta["resolved_config"]["model"].update(extra=dict(type="os.mkdir", path=str(tmp_path / "ran")))
    )
    assert "os.mkdir" in command("info", path, fails=True)
    assert not (tmp_path / "ran").exists()


def test_a_checkpoint_causes_no_import(edited, command, tmp_path, monkeypatch):
    (tmp_path / "planted.py").write_text("")
    monkeypatch.syspath_prepend(tmp_path)
    command("info", edited(lambda meta: meta["resolved_config"].update(custom_imports=dict(imports=["planted"]))))
    assert "planted" not in sys.modules


def test_a_later_format_is_named(edited, command):
    assert "format version 2" in command("info", edited(lambda meta: meta.update(format_version=2)), fails=True)


@pytest.mark.parametrize(
    "damage",
    [
        lambda content: b"",
        lambda content: b"<html>404</html>",
        lambda content: content[: len(content) // 2],
        lambda content: content[:3_000_000] + bytes(999) + content[3_000_999:],
    ],
)
def test_a_damaged_checkpoint_is_named(damage, run, command, tmp_path):
    (tmp_path / "hurt.pth").write_bytes(damage((run / "best.pth").read_bytes()))
    message = command("test", tmp_path / "hurt.pth", fails=True)
    assert "hurt.pth" in message
    assert "damaged" in message or "no checkpoint" in message


def test_a_failed_write_leaves_the_old_file(tmp_path, monkeypatch):
    def full_disk(descriptor):
        raise OSError(28, "No space left on device")

    write_atomically(tmp_path / "last.pth", b"old")
    monkeypatch.setattr(os, "fsync", full_disk)
    with pytest.raises(OSError, match=r"last\.pth"):
        write_atomically(tmp_path / "last.pth", b"new")
    assert {path.name: path.read_bytes() for path in tmp_path.iterdir()} == {"last.pth": b"old"}
