import errno
import hashlib
import os
import time
from pathlib import Path

import pytest
from mirror import serving

from fusionmetrics._support import progress
from fusionmetrics._support.downloads import GITHUB, cache_folder, fetch
from fusionmetrics.errors import InputError

URL = GITHUB + "owner/project/commit/hello.txt"
CONTENT = b"hello\n"
# From sha256sum and git hash-object.
SHA256 = "5891b5b522d5df086d0ff0b110fbd9d21bb4fc7163af34d08286a2e846f6be03"
GIT_BLOB = "ce013625030ba8dba906f756967f9e9ca394464a"


@pytest.fixture(autouse=True)
def mirror(monkeypatch, tmp_path):
    with serving(monkeypatch, tmp_path) as server:
        server.files[URL] = CONTENT
        yield server


@pytest.fixture
def target(tmp_path):
    return tmp_path / "data" / "set" / "hello.txt"


@pytest.mark.parametrize("pin", [{"sha256": SHA256}, {"git_blob": GIT_BLOB}])
def test_a_file_is_downloaded_once(mirror, target, pin):
    assert fetch(URL, target, **pin).read_bytes() == CONTENT
    assert fetch(URL, target, **pin) == target
    assert mirror.requests == [URL]
    assert list(target.parent.iterdir()) == [target]


@pytest.mark.parametrize("pin", [{"sha256": SHA256}, {"git_blob": GIT_BLOB}])
@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        (lambda mirror: mirror.files.clear(), "404"),
        (lambda mirror: mirror.files.update({URL: b"<html>Log in"}), "pinned hash"),
        (lambda mirror: mirror.broken.add(URL), "connection broke"),
        (lambda mirror: mirror.mute.add(URL), "unreachable"),
    ],
)
def test_a_failed_download_says_why_and_leaves_nothing(
    mirror, target, tmp_path, damage, cause, pin
):
    damage(mirror)
    with pytest.raises(InputError, match=cause) as raised:
        fetch(URL, target, **pin)
    assert str(target) in str(raised.value)
    assert not list(tmp_path.iterdir())


def test_a_busy_server_is_asked_again_when_it_says(mirror, target, monkeypatch):
    waits = []
    monkeypatch.setattr(time, "sleep", waits.append)
    mirror.busy[URL], mirror.retry_after = 2, 7
    assert fetch(URL, target, sha256=SHA256).read_bytes() == CONTENT
    assert waits == [7, 7]
    mirror.busy[URL] = 100
    with pytest.raises(InputError, match="answered 429"):
        fetch(URL, target.with_name("other"), sha256=SHA256)


def test_a_large_file_shows_its_progress(mirror, target, monkeypatch, capsys):
    monkeypatch.setattr(progress, "_SECONDS_BETWEEN_LINES", -1)
    mirror.files[URL] = content = bytes(3_500_000)
    assert fetch(URL, target, sha256=hashlib.sha256(content).hexdigest()).read_bytes() == content
    assert capsys.readouterr().err.endswith("hello.txt (MB): 3/3\n")


def test_a_full_disk_leaves_no_file(target, monkeypatch):
    def write_half(path, content):
        path.write_text("hel")
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    monkeypatch.setattr(Path, "write_bytes", write_half)
    with pytest.raises(InputError, match="No space left"):
        fetch(URL, target, sha256=SHA256)
    assert not list(target.parent.iterdir())


def test_a_changed_file_is_neither_used_nor_overwritten(target):
    fetch(URL, target, sha256=SHA256).write_text("mine")
    with pytest.raises(InputError, match="not the published file"):
        fetch(URL, target, sha256=SHA256)
    assert target.read_text() == "mine"


def test_a_read_only_cache_serves_what_it_has(mirror, target, monkeypatch):
    fetch(URL, target, sha256=SHA256)
    monkeypatch.setattr(os, "access", lambda *_: False)  # File modes do not bind root.
    assert fetch(URL, target, sha256=SHA256) == target
    with pytest.raises(InputError, match=r"not a writable folder.*FUSIONMETRICS_DATA"):
        fetch(URL, target.with_name("other"), sha256=SHA256)
    assert mirror.requests == [URL]


def test_offline_asks_no_server(mirror, target, monkeypatch):
    monkeypatch.setenv("FUSIONMETRICS_OFFLINE", "1")
    with pytest.raises(InputError, match="FUSIONMETRICS_OFFLINE"):
        fetch(URL, target, sha256=SHA256)
    assert not mirror.requests


def test_the_cache_follows_its_variable(monkeypatch, tmp_path):
    assert cache_folder("weights") == tmp_path / "weights"
    monkeypatch.setenv("FUSIONMETRICS_WEIGHTS", "")
    assert not cache_folder("weights").is_relative_to(tmp_path)
    assert "fusionmetrics" in cache_folder("weights").parts


def test_the_mirror_stands_in_for_any_server(mirror, target):
    mirror.files[GITHUB + "models/file"] = b"weights"
    other = f"https://localhost:{mirror.server_port}/models/file"
    fetch(other, target, sha256=hashlib.sha256(b"weights").hexdigest())
    assert target.read_bytes() == b"weights"
