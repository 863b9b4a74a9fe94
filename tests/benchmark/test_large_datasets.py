"""MSRS, M3FD and LLVIP, on drawn files in their layouts and from a server on loopback."""

import io
import zipfile

import imagecodecs
import pytest
from mirror import serving
from pictures import save_all, scene

from fusionmetrics._support import downloads
from fusionmetrics.benchmark.datasets import datasets, open_dataset
from fusionmetrics.errors import InputError

COMMIT = "2052589d3a714d0285c8792e24d2db290d84b6ea"
# The mirror files each request under this prefix, whichever of GitHub's it stands in for.
ADDRESS = f"{downloads.GITHUB}Linfeng-Tang/MSRS/archive/{COMMIT}.zip"


@pytest.fixture(autouse=True)
def mirror(monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    with serving(monkeypatch, tmp_path) as server:
        yield server


def archive(counts, others=()):
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w") as members:
        for seed, source in enumerate(("ir", "vi")):
            picture = imagecodecs.png_encode(scene(seed, (8, 8)))
            for split, count in counts.items():
                for n in range(count):
                    members.writestr(f"MSRS-{COMMIT}/{split}/{source}/{n:05}N.png", picture)
        for name in others:
            members.writestr(name, "0 0.5 0.5 0.2 0.2")
    return content.getvalue()


def test_msrs_is_downloaded_once_and_says_what_is_known(mirror, tmp_path, capsys):
    label = f"MSRS-{COMMIT}/detection/labels/00000N.txt"
    mirror.files[ADDRESS] = archive({"train": 2, "test": 361, "detection": 80}, [label])
    msrs = open_dataset("msrs")
    said = capsys.readouterr().err
    assert "several hundred MB" in said and "No hash is known" in said and "Tang" in said
    assert [pair.split for pair in msrs.pairs] == ["test"] * 361
    assert (msrs.title, msrs.task) == ("MSRS", "infrared-visible")
    assert msrs.notes[1:] == ("No hash is known for msrs, so its files are not checked.",)
    assert len(open_dataset("msrs", "detection").pairs) == 80
    assert datasets()["msrs"].labels == tmp_path / "data/msrs/detection/labels"
    assert mirror.requests == [ADDRESS]
    assert [path.name for path in (tmp_path / "data").iterdir()] == ["msrs"]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (archive({"test": 3}), "should have 361 pairs, but has 3"),
        (archive({}, ["MSRS/README.md"]), "but has 0"),
        (archive({"test": 1}, [f"MSRS-{COMMIT}/../../out.txt"]), "not all within one folder"),
        (archive({}, ["/out.txt"]), "not all within one folder"),
        (archive({"test": 60}), "unpacks to more than"),
        (b"<html>Sign in</html>", "not the expected archive"),
    ],
    ids=["few pairs", "no pairs", "leads out", "absolute", "too large", "a page"],
)
def test_a_wrong_archive_leaves_nothing(content, message, mirror, tmp_path, monkeypatch):
    monkeypatch.setattr(downloads, "LARGEST_UNPACKED", 10_000)
    mirror.files[ADDRESS] = content
    with pytest.raises(InputError, match=message):
        open_dataset("msrs")
    assert list(tmp_path.rglob("*")) == [tmp_path / "data"]


def test_msrs_is_not_downloaded_in_vain(mirror, monkeypatch):
    with pytest.raises(InputError, match="no split 'dev'"):
        open_dataset("msrs", "dev")
    monkeypatch.setenv("FUSIONMETRICS_OFFLINE", "1")
    with pytest.raises(InputError, match=r"OFFLINE.*unpack that file into .*msrs"):
        open_dataset("msrs")
    assert not mirror.requests


def test_a_part_of_msrs_that_was_unpacked_by_hand_is_named_as_a_part(mirror, tmp_path):
    names = ("ir/1N", "vi/1N", "ir/2N", "Segmentation_labels/1N")
    save_all(tmp_path / "data/msrs/MSRS-main/test", [f"{name}.png" for name in names])
    assert open_dataset("msrs").notes[1:] == (
        "The test split of msrs should have 361 pairs, but has 1.",
        "Left out, as they have no partner: test/ir/2N.png.",
    )
    assert not mirror.requests


@pytest.mark.parametrize(
    ("name", "a", "b", "others"),
    [
        ("m3fd", "Ir/00000.png", "Vis/00000.png", []),
        ("m3fd", "M3FD_Detection/ir/00000.png", "M3FD_Detection/vi/00000.png", []),
        (
            "llvip",
            "infrared/test/190001.jpg",
            "visible/test/190001.jpg",
            ["infrared/train/010001.jpg", "visible/train/010001.jpg"],
        ),
    ],
)
def test_a_dataset_to_fetch_by_hand_says_where_from_and_where_to(name, a, b, others, tmp_path):
    folder = tmp_path / "data" / name
    with pytest.raises(InputError) as refusal:
        open_dataset(name)
    assert datasets()[name].home in str(refusal.value) and str(folder) in str(refusal.value)
    save_all(folder, [a, b, *others])
    dataset = open_dataset(name)
    assert [(pair.a.path, pair.b.path) for pair in dataset.pairs] == [(folder / a, folder / b)]
    assert dataset.title == name.upper()


def test_a_folder_of_that_name_is_used_while_the_cache_has_none(mirror, tmp_path):
    save_all(tmp_path / "msrs", ["ir/1.png", "vi/1.png"])
    assert open_dataset("msrs").pairs[0].a.path == tmp_path / "msrs/ir/1.png"
    assert not mirror.requests
