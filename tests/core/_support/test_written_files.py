"""We replace, move or delete only what we wrote and is unchanged since."""

from pathlib import Path

import pytest

from fusionmetrics._support.names import distinct_names
from fusionmetrics._support.written_files import writing_into
from fusionmetrics.errors import InputError


@pytest.fixture
def files(tmp_path):
    with writing_into(tmp_path, "test") as opened:
        opened.write("a/ours.txt", b"ours", "key")
        yield opened


def test_a_file_is_current_only_for_its_key_and_content(files):
    assert (files.is_current("a/ours.txt", "key"), files.find("key")) == (True, "a/ours.txt")
    assert not files.is_current("a/ours.txt", "other")
    (files.folder / "a/ours.txt").write_bytes(b"edited")
    assert (files.is_current("a/ours.txt", "key"), files.find("key")) == (False, None)


@pytest.mark.parametrize("name", ["a/ours.txt", "a/theirs.txt"])
def test_an_edited_or_foreign_file_stays(files, name):
    (files.folder / name).write_bytes(b"the user's")
    with pytest.raises(InputError, match="--force"):
        files.write(name, b"new")
    assert not files.move(name, "b/moved.txt")
    files.remove(name)
    assert (files.folder / name).read_bytes() == b"the user's"


def test_a_moved_file_keeps_its_key_and_leaves_no_empty_folder(files):
    assert files.move("a/ours.txt", "b/moved.txt")
    assert (files.find("key"), files.paths()) == ("b/moved.txt", [])
    assert not (files.folder / "a").exists()


def test_a_write_that_is_cut_short_leaves_the_old_file_ours(files, monkeypatch):
    with monkeypatch.context() as patch, pytest.raises(ZeroDivisionError):
        patch.setattr(Path, "replace", lambda *_: 1 / 0)
        files.write("a/ours.txt", b"new", "new key")
    assert files.is_current("a/ours.txt", "key")
    assert [file.name for file in (files.folder / "a").iterdir()] == ["ours.txt"]


def test_folders_of_one_name_are_told_apart_by_their_parents():
    paths = ["/d/MSRS/test", r"C:\d\M3FD\test", "/d/tno", "/e/MSRS/test"]
    assert distinct_names(paths) == ["d-MSRS-test", "M3FD-test", "tno", "e-MSRS-test"]
