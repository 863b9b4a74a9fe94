import hashlib
from dataclasses import replace

import pytest
from mirror import serving

from fusionmetrics._support.downloads import GITHUB
from fusionmetrics.errors import InputError
from fusionmetrics.methods.weights import WeightFile

FILE = WeightFile(
    folder="Net",
    name="net.pth",
    url=GITHUB + "owner/net.pth",
    sha256=hashlib.sha256(b"numbers").hexdigest(),
    terms="For research only.",
)


@pytest.fixture(autouse=True)
def mirror(monkeypatch, tmp_path):
    with serving(monkeypatch, tmp_path) as server:
        yield server


def test_the_first_use_downloads_and_shows_the_terms(mirror, tmp_path, capsys):
    mirror.files[FILE.url] = b"numbers"
    assert not FILE.present()
    assert FILE.url in FILE.remedy()
    assert FILE.path() == tmp_path / "weights/Net/net.pth"
    assert FILE.terms in capsys.readouterr().err
    assert FILE.present()
    assert FILE.path().read_bytes() == b"numbers"
    assert capsys.readouterr() == ("", "")


def test_a_failed_download_offers_a_local_file():
    with pytest.raises(InputError, match=r"Net weights.*404.*weights=PATH"):
        FILE.path()


def test_a_file_without_an_address_is_the_users_to_supply(mirror):
    local = replace(FILE, url=None, sha256=None)
    with pytest.raises(InputError, match=r"no pinned address.*net\.pth.*weights=PATH"):
        local.path()
    local.location.parent.mkdir(parents=True)
    local.location.write_bytes(b"any")
    assert local.path() == local.location
    assert not mirror.requests
