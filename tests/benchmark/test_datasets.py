import hashlib
import shutil
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from mirror import serving
from shared_files import SHARED, needs

from fusionmetrics._support.downloads import GITHUB
from fusionmetrics.benchmark.datasets import datasets, open_dataset
from fusionmetrics.errors import InputError
from fusionmetrics.images import load_image
from fusionmetrics.methods.tasks import FUSION_TASKS

DEMO = datasets()["demo"]
SPLITS = {
    "cddfuse-ct-mri": {"test": 21},
    "cddfuse-pet-mri": {"test": 42},
    "cddfuse-roadscene": {"test": 50},
    "cddfuse-spect-mri": {"test": 73},
    "cddfuse-tno": {"test": 25},
    "exposure-stacks": {"test": 6},
    "lytro": {"test": 20},
    "lytro-triples": {"test": 4},
    "mefb": {"test": 100},
    "mffw": {"test": 13},
    "harvard-ct-mri": {"test": 24, "extra": 160},
    "harvard-pet-mri": {"test": 24},
    "harvard-spect-mri": {"test": 24},
    "roadscene": {"train": 180, "validation": 21, "test": 20},
    "tno21": {"test": 21},
    "vifb": {"test": 21},
}


@pytest.fixture
def mirror(monkeypatch, tmp_path):
    with serving(monkeypatch, tmp_path) as server:
        yield server


def serve(mirror, name):
    for path in (SHARED / "data" / name).rglob("*.*"):
        address = path.relative_to(SHARED / "data" / name).as_posix().replace(" ", "%20")
        mirror.files[datasets()[name].url + address] = path.read_bytes()


def test_the_public_datasets_are_declared():
    assert {name: each.splits for name, each in datasets().items() if each.url} == SPLITS


def test_each_dataset_of_one_kind_says_what_it_is():
    for each in (each for each in datasets().values() if each is not DEMO):
        sources = [key for key in (each.rows or [dict.fromkeys("ab")])[0] if len(key) == 1]
        assert each.title and each.task in FUSION_TASKS
        assert len(set(each.source_names)) == len(sources)


@needs("data/mefb")
def test_the_mefb_pairs_that_we_hold_match_their_hashes():
    files = {r[s]: r[f"{s}_sha256"] for r in datasets()["mefb"].rows for s in "ab"}
    held = list((SHARED / "data/mefb").glob("input/*/*"))
    assert len(held) >= 10
    for file in held:
        path = file.relative_to(SHARED / "data/mefb").as_posix()
        assert hashlib.sha256(file.read_bytes()).hexdigest() == files[path]


@needs("data/lytro-triples", "data/exposure-stacks")
def test_stacks_are_downloaded_whole_from_addresses_with_spaces(mirror):
    serve(mirror, "lytro-triples")
    assert len(open_dataset("lytro-triples", limit=1).pairs[0].sources) == len(mirror.requests) == 3
    serve(mirror, "exposure-stacks")
    stacks = open_dataset("exposure-stacks").pairs
    assert [len(pair.sources) for pair in stacks] == [5, 5, 6, 4, 6, 5]


def test_the_demo_stacks_are_sharp_in_turn():
    stacks = open_dataset("demo-stacks")
    assert (stacks.title, stacks.task) == ("Synthetic stacks", "multi-focus")
    assert stacks.source_names == ("Near focus", "Middle focus", "Far focus")
    for pair in stacks.pairs:
        sharp = [(it.read().pixels == pair.truth.read().pixels).all(axis=1) for it in pair.sources]
        assert np.array_equal(np.array(sharp)[:, [170, 96, 20]], np.eye(3))


@pytest.mark.parametrize(
    "name", [pytest.param(n, marks=needs(f"data/{n}")) for n in SPLITS if n != "mefb"]
)
def test_the_published_files_match_their_hashes(name):
    assert len(open_dataset(name, "all").pairs) == sum(SPLITS[name].values())
    default = open_dataset(name)
    assert [pair.split for pair in default.pairs] == ["test"] * SPLITS[name]["test"]
    assert default.credit == datasets()[name].credit != ""


@needs("data/harvard-ct-mri")
def test_slices_are_grouped_by_patient():
    pairs = open_dataset("Harvard_CT_MRI", "all").pairs
    assert all(pair.group == pair.id[:-3] for pair in pairs)


@needs("data/tno21")
def test_only_the_pairs_in_use_are_downloaded(mirror, tmp_path, capsys):
    serve(mirror, "tno21")
    assert [pair.id for pair in open_dataset("tno21", limit=2).pairs] == ["01", "02"]
    assert "Toet" in capsys.readouterr().err
    cached = sorted(path.name for path in (tmp_path / "data/tno21/IV_images").iterdir())
    assert cached == ["IR1.png", "IR2.png", "VIS1.png", "VIS2.png"]
    open_dataset("tno21", limit=3)
    assert len(mirror.requests) == 6


@needs("data/tno21")
def test_a_broken_download_is_taken_up_again(mirror, tmp_path):
    serve(mirror, "tno21")
    mirror.broken.add(datasets()["tno21"].url + "IV_images/VIS2.png")
    with pytest.raises(InputError, match=r"VIS2\.png"):
        open_dataset("tno21", limit=3)
    assert not list(tmp_path.rglob("*VIS2*"))
    mirror.broken.clear()
    assert len(open_dataset("tno21", limit=3).pairs) == 3


def test_a_busy_server_does_not_end_a_download(mirror, monkeypatch):
    public = replace(DEMO, name="drawn", url=GITHUB + "owner/drawn/")
    monkeypatch.setitem(datasets(), "drawn", public)
    for path in (row[source] for row in DEMO.rows for source in "ab"):
        mirror.files[public.url + path] = (DEMO.folder / path).read_bytes()
    mirror.busy.update(list(mirror.files))
    assert len(open_dataset("drawn").pairs) == 6
    assert len(mirror.requests) == 2 * 12


def test_each_public_dataset_says_what_to_cite():
    cited = {name: [*map(str, each.citation)] for name, each in datasets().items()}
    assert cited["tno21"] == ["Toet 2014", "Li et al. 2018"]
    assert [name for name, citations in cited.items() if not citations] == ["demo", "demo-stacks"]


def test_an_unreachable_dataset_is_one_message(mirror, tmp_path, capsys):
    with pytest.raises(InputError, match="Cannot download"):
        open_dataset("vifb")
    assert len(mirror.requests) == 1
    assert capsys.readouterr() == ("", "")
    assert not list(tmp_path.iterdir())


def test_demo_needs_no_network_and_writes_nothing(mirror, tmp_path):
    demo = open_dataset("demo")
    assert len(demo.pairs) == 6
    assert "Synthetic" in demo.credit
    assert all(min(pair.a.size) >= 161 for pair in demo.pairs)
    assert not mirror.requests
    assert not list(tmp_path.iterdir())


def test_the_demo_sets_are_what_the_code_draws(tmp_path):
    tool = Path(__file__).parents[2] / "tools" / "draw_demo"
    subprocess.run([sys.executable, tool, tmp_path], check=True)
    for name, row in ((n, row) for n in ("demo", "demo-stacks") for row in datasets()[n].rows):
        for source in row.keys() & {"a", "b", "c", "truth"}:
            shipped = datasets()[name].folder / row[source]
            assert hashlib.sha256(shipped.read_bytes()).hexdigest() == row[f"{source}_sha256"]
            drawn = load_image(tmp_path / name / row[source]).pixels
            # Another release of Pillow may move the edge of a shape by a pixel.
            assert np.abs(drawn.astype(int) - load_image(shipped).pixels).mean() < 0.5


def test_a_built_in_name_wins_over_a_folder_and_says_so(tmp_path, monkeypatch):
    shutil.copytree(DEMO.folder, tmp_path / "demo")
    monkeypatch.chdir(tmp_path)
    assert "./demo" in open_dataset("demo").notes[0]
    for path in ("./demo", Path("demo")):
        (pair,) = open_dataset(path, limit=1).pairs
        assert pair.a.path.is_relative_to(tmp_path)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["tno"], "Did you mean 'tno21'"),
        ([""], "Unknown dataset"),
        (["demo", "train"], "no split 'train'"),
        (["demo", None, 0], "limit"),
        (["no/such/folder"], r"no[/\\]such[/\\]folder"),
    ],
)
def test_mistakes_are_named(arguments, message):
    with pytest.raises(InputError, match=message):
        open_dataset(*arguments)
