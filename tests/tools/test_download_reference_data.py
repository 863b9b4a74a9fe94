"""The download command, against a server on loopback."""

import hashlib
import runpy
import sys
from dataclasses import replace

import pytest
from mirror import serving
from shared_files import REPOSITORY, SHARED, needs

import fusionmetrics.benchmark.datasets
import fusionmetrics.methods
from fusionmetrics.benchmark.datasets import datasets
from fusionmetrics.methods import methods
from fusionmetrics.methods.weights import weight_files


@pytest.fixture
def mirror(tmp_path, monkeypatch):
    with serving(monkeypatch, tmp_path / "cache") as server:
        yield server


@pytest.fixture
def download(tmp_path, monkeypatch, capsys):
    def download():
        monkeypatch.setattr(sys, "argv", ["download", str(tmp_path / "shared")])
        status = runpy.run_path(REPOSITORY / "tools/download_reference_data.py")["main"]()
        return status, capsys.readouterr().out

    return download


def files_in(folder):
    files = (path for path in folder.rglob("*") if path.is_file())
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in files}


def test_weights_arrive_once_and_a_failure_stops_no_other(mirror, download, tmp_path, monkeypatch):
    cnn, csr = methods()["cnn"], methods()["csr"]
    weights = replace(csr.weights, sha256=hashlib.sha256(b"atoms").hexdigest())
    known = {"cnn": cnn, "csr": replace(csr, weights=weights)}
    monkeypatch.setattr(fusionmetrics.methods, "methods", lambda: known)
    monkeypatch.setattr(fusionmetrics.benchmark.datasets, "datasets", dict)
    mirror.files[weights.url] = b"atoms"

    for _ in range(2):
        status, printed = download()
        assert status == 1
        assert "weights of cnn (cnnmodel.mat): failed" in printed
        assert "weights of csr (dict.mat): ready" in printed
    assert mirror.requests.count(weights.url) == 1
    assert files_in(tmp_path / "shared") == {"weights/CSR/dict.mat": b"atoms"}


@needs("data/tno21", "weights/CSR/dict.mat")
def test_files_arrive_where_the_tests_look_for_them(mirror, download, tmp_path):
    expected = {"weights/CSR/dict.mat": (SHARED / "weights/CSR/dict.mat").read_bytes()}
    mirror.files[methods()["csr"].weights.url] = expected["weights/CSR/dict.mat"]
    for path, content in files_in(SHARED / "data/tno21").items():
        if path != "manifest.csv":
            mirror.files[datasets()["tno21"].url + path] = content
            expected[f"data/tno21/{path}"] = content

    _, printed = download()
    assert "dataset tno21: ready" in printed
    assert files_in(tmp_path / "shared") == expected


@needs("weights")
def test_every_weight_file_of_the_tests_arrives(mirror, download, tmp_path, monkeypatch):
    monkeypatch.setattr(fusionmetrics.benchmark.datasets, "datasets", dict)
    held = files_in(SHARED / "weights")
    # We read TensorFlow's files without their index.
    expected = {path: content for path, content in held.items() if not path.endswith(".index")}
    for file in (file for method in methods().values() for file in weight_files(method)):
        if content := expected.get(f"{file.folder}/{file.name}"):
            mirror.files[file.url] = content

    _, printed = download()
    assert files_in(tmp_path / "shared/weights") == expected
    assert "dlf" not in printed
