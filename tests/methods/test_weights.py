import hashlib
from dataclasses import replace

import pytest
from mirror import serving

from fusionmetrics._support.downloads import GITHUB
from fusionmetrics.errors import InputError
from fusionmetrics.methods import methods, resolve
from fusionmetrics.methods.weights import WeightFile, weight_files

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


def test_a_file_that_is_not_the_pinned_one_is_refused():
    FILE.location.parent.mkdir(parents=True)
    FILE.location.write_bytes(b"other numbers")
    with pytest.raises(InputError, match=r"not the published file.*weights=PATH"):
        FILE.path()


def test_a_companion_arrives_with_its_file(mirror):
    second = replace(FILE, name="second.pth", url=GITHUB + "owner/second.pth")
    both = replace(FILE, companions=(second,))
    mirror.files |= {FILE.url: b"numbers", second.url: b"numbers"}
    FILE.path()
    assert not both.present()
    assert second.url in both.remedy()
    assert both.path().with_name("second.pth").is_file()
    assert both.present()


@pytest.mark.parametrize(
    ("method", "task", "options", "name", "trained_on"),
    [
        ("sdnet", "medical", {}, "Medical.model-29.data-00000-of-00001", None),
        ("sdnet", "medical", {"model": "multi-focus"}, "MFF.model-19.data-00000-of-00001", None),
        ("ifcnn", "multi-exposure", {}, "IFCNN-MEAN.pth", None),
        ("mufusion", "infrared-visible", {}, "TNO.model", ("tno",)),
        ("mufusion", "infrared-visible", {"model": "roadscene"}, "RoadScene.model", ("roadscene",)),
        ("mufusion", "medical", {}, "harvard.model", ("whole-brain-atlas",)),
        ("mufusion", "multi-focus", {}, "multi-focus/Final.model", ()),
        ("cddfuse", "medical", {}, "CDDFuse_MIF.pth", ("whole-brain-atlas",)),
        ("cddfuse", "medical", {"model": "ivf-medical"}, "CDDFuse_IVF.pth", ("msrs:train",)),
    ],
)
def test_the_task_chooses_the_file_unless_an_option_does(method, task, options, name, trained_on):
    file = resolve(method, **options).for_task(task).weight_file
    assert (file.name, file.trained_on) == (name, trained_on)
    assert file in weight_files(methods()[method])


def test_a_copy_of_the_authors_file_needs_the_option_that_goes_with_it(tmp_path):
    usual, other = replace(FILE, name="max.pth", sha256="0"), replace(FILE, trained_on=("tno",))
    files = {"max": usual, "mean": other, "sum": usual}
    method = replace(methods()["ifcnn"], weights_for=lambda options: files[options["model"]])
    choice = replace(resolve("ifcnn"), method=method)
    copy, retrained = tmp_path / "copy.pth", tmp_path / "retrained.pth"
    copy.write_bytes(b"numbers")
    retrained.write_bytes(b"other numbers")
    with pytest.raises(InputError, match=r"authors' net\.pth.*max\.pth.*model=mean"):
        resolve(choice, weights=copy).prepare()
    assert resolve(choice, weights=copy, model="mean").describe()["trained_on"] == ["tno"]
    assert resolve(choice, weights=retrained).prepare() == retrained
