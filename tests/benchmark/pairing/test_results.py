"""Finding each method's results."""

import zlib
from dataclasses import replace

import numpy as np
import pytest
from pictures import mean_of, save, scene

from fusionmetrics.benchmark.pairing import ReadOptions, crop_alike, find_results, read_dataset
from fusionmetrics.errors import InputError

PLAIN = ReadOptions()
IDS = ["1", "2", "man", "man_walking"]


def save_all(folder, names):
    """Pictures that differ by their path, so that no result is a copy of a source."""
    for name in names:
        save(folder / name, scene(zlib.crc32(f"{folder.name}/{name}".encode()), (16, 16)))
    return folder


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
        {"mine": "IFCNN-MAX-IV-{}.png"},
        {"mine": "epoch_2_{}_x1.png"},
        {"mine": "{}/fused.png"},
        {"ADF": "{}/ADF.png", "GFF": "{}/GFF.png"},
        {"Net-max": "Net-max-{}.png", "Net-sum": "Net-sum-{}.png"},
        {"ADF": "ADF/out_v2_{}.png", "GFF": "GFF/{}.png"},
        {"1": "1/{}.png", "2": "2/{}.png"},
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
    assert found[0].notes[0].endswith("no results for TNO: ADF_MSRS, GFF_MSRS.")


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
        (["A/1.png", "A/1.jpg", "B/2.png", "B/02.png"], r"each of 2 pairs:\n.*1\.jpg.*\n.*02\.png"),
        (["1_ADF.png", "01_ADF.png"], "more than one candidate"),
        (["FLIR_00005.png", "FLIR_00006.png"], "named after a pair"),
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


@pytest.mark.parametrize(
    ("pairs", "results"),
    [
        (["1", "2", "700"], [f"fused_rfnnest_700_IR{n}" for n in (1, 2, 700)]),
        (["lytro-01", "lytro-02", "lytro-03"], ["Net-1", None, "Net-3"]),
        (["Camp", "Road"], ["oursCamp", "oursRoad"]),
        (["Camp", "Road"], [None, "IFCNN-MAX-IV-Road"]),
    ],
)
def test_shared_beginnings_and_endings_are_dropped(pairs, results, tmp_path):
    names = [f"{source}/{pair}.png" for source in ("ir", "vi") for pair in pairs]
    dataset = read_dataset(save_all(tmp_path / "data", names), PLAIN)
    folder = save_all(tmp_path / "out", [f"{name}.png" for name in results if name])
    (found,) = find_results(folder, dataset, PLAIN)
    stems = {pair: image.path.stem for pair, image in found.images.items()}
    assert [stems.get(pair) for pair in pairs] == results


@pytest.mark.parametrize("pattern", ["{}_ADF.png", "ADF/{}.png", "ADF-v2-{}.png"])
def test_a_stray_with_an_id_in_its_name_is_no_method(pattern, dataset, tmp_path):
    save_all(tmp_path, ["figure_1.png", *map(pattern.format, IDS)])
    (results,) = find_results(tmp_path, dataset, PLAIN)
    assert [image.path for image in results.images.values()] == [
        tmp_path / pattern.format(i) for i in IDS
    ]


@pytest.mark.parametrize(
    "patterns",
    [
        ("{}_ir.png", "{}_vis.png", "{}_gt.png", "{}_fused.png"),
        ("{}_A.png", "{}_B.png", "{}_GT.png", "{}.png"),
        ("IR_{}.png", "VIS_{}.png", "truth_{}.png", "F_{}.png"),
        ("input1/{}.png", "input2/{}.png", "ground_truth/{}.png", "CT/{}.png"),
    ],
)
def test_copies_of_the_sources_and_ground_truth_are_no_methods(patterns, dataset, tmp_path):
    for pair in dataset.pairs:
        a, b = pair.a.read().pixels, pair.b.read().pixels
        for pattern, pixels in zip(patterns, (a, b, np.maximum(a, b), mean_of(a, b)), strict=True):
            save(tmp_path / pattern.format(pair.id), pixels)
    (results,) = find_results(tmp_path, dataset, PLAIN, "Ours")
    assert results.label == "Ours"
    assert [i.path for i in results.images.values()] == [
        tmp_path / patterns[-1].format(i) for i in IDS
    ]
    assert "copies of a source" in results.notes[0]


def test_the_sources_alone_are_no_results_unless_one_is_asked_for(dataset):
    folder = dataset.pairs[0].a.path.parents[1]
    with pytest.raises(InputError, match="copies of a source or as ground truth: ir, vi"):
        find_results(folder, dataset, PLAIN)
    assert [results.label for results in find_results(folder, dataset, PLAIN, "ir")] == ["ir"]
