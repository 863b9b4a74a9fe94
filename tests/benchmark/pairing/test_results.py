"""Finding each method's results."""

from dataclasses import replace

import numpy as np
import pytest
from pictures import save, save_all, scene

from fusionmetrics.benchmark.pairing import ReadOptions, crop_alike, find_results, read_dataset
from fusionmetrics.errors import InputError

PLAIN = ReadOptions()
IDS = ["1", "2", "man", "man_walking"]


@pytest.fixture(scope="module")
def dataset(tmp_path_factory):
    folder = tmp_path_factory.mktemp("data") / "TNO"
    return read_dataset(
        save_all(folder, [f"{m}/{i}.png" for m in ("ir", "vi") for i in IDS]), PLAIN
    )


@pytest.mark.parametrize(
    "patterns",
    [
        {"mine": "{}.bmp"},
        {"mine": "IR_{}.png"},
        {"mine": "{}_fused.png"},
        {"mine": "F_{}.png"},
        {"mine": "mine_{}.png"},
        {"mine": "test/{}.png"},
        {"ADF": "{}_ADF.jpg"},
        {"ADF": "{}_ADF.jpg", "Hybrid_MSD": "{}_Hybrid_MSD.jpg", "MSD": "{}_MSD.jpg"},
        {"ADF": "ADF/{}.png", "Hybrid_MSD": "Hybrid_MSD/{}.png", "fused": "fused/{}.png"},
        {"ADF": "ADF_TNO/{}.png", "Hybrid_MSD": "Hybrid_MSD_TNO/{}.png"},
        {"ADF": "ADF/TNO/{}.png", "GFF": "GFF/{}_GFF.png"},
        {"ADF": "TNO/ADF/{}.png", "GFF": "TNO/GFF/GFF_{}.png"},
    ],
    ids=lambda patterns: " ".join(patterns.values()),
)
def test_layouts(patterns, dataset, tmp_path):
    folder = tmp_path / "mine"
    save_all(folder, [pattern.format(i) for pattern in patterns.values() for i in IDS])
    (folder / "Thumbs.db").write_bytes(b"x")
    found = find_results(folder, dataset, PLAIN)
    assert {r.label: {i: image.path for i, image in r.images.items()} for r in found} == {
        label: {i: folder / pattern.format(i) for i in IDS} for label, pattern in patterns.items()
    }
    assert not any(results.notes for results in found)


def test_results_for_other_datasets_are_left_alone(dataset, tmp_path):
    save_all(tmp_path, [f"{name}/1.png" for name in ("ADF_TNO", "ADF_MSRS", "GFF_MSRS", "LP")])
    found = find_results(tmp_path, dataset, PLAIN)
    assert [r.images["1"].path.parent.name for r in found] == ["ADF_TNO", "LP"]


def test_a_label_names_one_method_or_picks_one_of_several(dataset, tmp_path):
    save_all(tmp_path, ["1_ADF.png"])
    assert [r.label for r in find_results(tmp_path, dataset, PLAIN, "a/b")] == ["a/b"]
    save_all(tmp_path, ["1_GFF.png"])
    (picked,) = find_results(tmp_path, dataset, PLAIN, "gff")
    assert (picked.label, picked.images["1"].path.name) == ("gff", "1_GFF.png")
    assert [r.label for r in find_results(tmp_path, dataset, PLAIN, "all")] == ["ADF", "GFF"]


@pytest.mark.parametrize("ending", [".png", "_Hybrid_MSD.png"])
def test_missing_and_surplus_files_are_named(ending, dataset, tmp_path):
    save_all(tmp_path, [name + ending for name in ("001", "3", "4", "man", "man_walking")])
    (results,) = find_results(tmp_path, dataset, PLAIN)
    assert (results.missing, results.surplus) == (("2",), ("3" + ending, "4" + ending))
    assert "missing for 1 of 4 pairs: 2." in results.notes[0]
    assert "3" + ending in results.notes[1]


def test_results_for_pairs_beyond_a_limit_are_neither_surplus_nor_methods(dataset, tmp_path):
    save_all(tmp_path, [f"{name}_ADF.png" for name in IDS])
    (results,) = find_results(tmp_path, replace(dataset, pairs=dataset.pairs[:3]), PLAIN)
    assert (results.label, list(results.images), results.notes) == ("ADF", IDS[:3], ())


@pytest.mark.parametrize(
    ("names", "message"),
    [
        (["1.png", "1.jpg"], "more than one candidate"),
        (["1.png", "01.png"], "more than one candidate"),
        (["1.png", "2.png", "1_fused.png"], "more than one candidate"),
        (["1_ADF.png", "01_ADF.png"], "more than one candidate"),
        (["FLIR_00001.png", "FLIR_00002.png"], "named after a pair"),
    ],
)
def test_doubtful_results_are_refused(names, message, dataset, tmp_path):
    with pytest.raises(InputError, match=message):
        find_results(save_all(tmp_path, names), dataset, PLAIN)


def test_a_manifest_settles_irregular_results(dataset, tmp_path):
    save_all(tmp_path, ["x.png", "y.png"])
    (tmp_path / "manifest.csv").write_text("pair,method,fused\n2,M,x.png\nman,N,y.png\n")
    found = find_results(tmp_path, dataset, PLAIN)
    named = [(r.label, i, image.path.name) for r in found for i, image in r.images.items()]
    assert named == [("M", "2", "x.png"), ("N", "man", "y.png")]


def test_cropping_gives_every_method_the_same_part(dataset, tmp_path):
    save(tmp_path / "short/1.png", scene(1, (12, 16)))
    save(tmp_path / "wide/1.png", scene(2, (16, 20)))
    with pytest.raises(InputError, match=r"short.1\.png is 16×12"):
        find_results(tmp_path, dataset, PLAIN)
    asked = replace(dataset, settings={"fit": "crop"})
    cut, (short, wide) = crop_alike(asked, find_results(tmp_path, asked, ReadOptions(fit="crop")))
    assert [pair.b.size for pair in cut.pairs[:2]] == [(12, 16), (16, 16)]
    np.testing.assert_array_equal(wide.images["1"].read().pixels, scene(2, (16, 20))[:12, :16])
    assert short.images["1"].fit is None
    assert "1 from 16×16 to 16×12" in cut.notes[-1]
    assert "1 from 20×16 to 16×12" in wide.notes[-1]
