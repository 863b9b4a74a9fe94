from dataclasses import replace
from pathlib import Path

import pytest
from made_runs import made_run, saved

from fusionmetrics import benchmark, reports
from fusionmetrics.benchmark.storage.run_folder import MetricInfo
from fusionmetrics.errors import InputError
from fusionmetrics.version import VERSION

OLD_RUN = Path(__file__).parents[1] / "benchmark/run_format_1"
SCORES = {
    "en": {"full": [6, 8], "no-x": [5, 6], "other": [9, 9], "control": [1, 1]},
    "nabf": {"full": [0.1, 0.1], "no-x": [0.2, 0.3], "other": [0.5, 0.5], "control": [1, 1]},
}


def only(*methods, **fields):
    return made_run({k: {m: row[m] for m in methods} for k, row in SCORES.items()}, **fields)


def test_merged_runs_equal_one_run_and_keep_their_images(tmp_path):
    saved(only("full", "control", folder=tmp_path / "1"))
    saved(only("no-x", "other", "control", folder=tmp_path / "2"))
    merged = reports.compare([tmp_path / "1", tmp_path / "2"])
    expected = reports.leaderboard_table(saved(made_run(SCORES, folder=tmp_path / "all")).folder)
    assert reports.leaderboard_table(merged).render("csv") == expected.render("csv")
    assert merged.run.image_path("other", "02") == tmp_path / "2/fused/1/1.png"


def changed_image(run):
    pairs = run.pairs | {"02": run.pairs["02"]._replace(digest="new")}
    return replace(run, pairs=pairs, fingerprint="another")


@pytest.mark.parametrize(
    ("other", "message"),
    [
        (only("other", pairs=["01", "07"]), "first has pair 02; only the second has pair 07"),
        (changed_image(only("other")), "fingerprints differ.*images.* differ in pair 02"),
        (
            only("other", signature="profile:custom|colour:channels|range:0..255"),
            "signatures differ: only the first has colour:luma; .* second has colour:channels",
        ),
        (made_run({"en": {"other": [1, 2]}}), "only the first has nabf"),
        (
            replace(only("other"), metrics={k: MetricInfo(k, "higher", "edited") for k in SCORES}),
            r"the revision of en \(1 and edited\), nabf",
        ),
        (
            replace(only("other"), metrics={k: MetricInfo(k, "higher") for k in SCORES}),
            r"the direction of nabf \(lower and higher\)",
        ),
        (made_run({k: {"full": [0, 0]} for k in SCORES}), "both have a method 'full'"),
    ],
)
def test_a_refusal_to_merge_names_the_difference(other, message):
    with pytest.raises(InputError, match=message):
        reports.compare([only("full"), other])


def scored(value, **info):
    return made_run({"en": {"row": [value]}}, info={"row": info})


DWT = {"id": "dwt", "revision": 1, "weights": None}


@pytest.mark.parametrize(
    ("one", "other"),
    [
        (scored(1, origin=DWT), scored(1.0001, origin=DWT, options={"levels": 4})),
        (scored(1), scored(1 + 1e-9)),
    ],
    ids=["one revision of a built-in method", "any row with the same scores"],
)
def test_a_repeated_method_counts_once_despite_rounding(one, other):
    assert reports.compare([one, other]).means.to_dict() == {"en": {"row": 1}}


@pytest.mark.parametrize(
    ("other", "message"),
    [
        (scored(1, origin=DWT | {"revision": 2}), r"revision of the method 'row' .*1 and 2"),
        (scored(1.0001, origin=DWT, options={"levels": 2}), "different scores"),
        (scored(1.0001, origin=DWT | {"weights": {"sha256": "new"}}), "different scores"),
        (scored(1.0001, origin={"id": "dwt", "citation": ""}), "different scores"),
    ],
    ids=["revision", "options", "weights", "a user's function of that name"],
)
def test_another_method_under_the_same_label_is_refused(other, message):
    with pytest.raises(InputError, match=message):
        reports.compare([scored(1, origin=DWT), other])


def test_a_run_of_the_first_release_merges_with_a_new_one(tmp_path):
    old = benchmark.load_run(OLD_RUN)
    new = benchmark.run(
        "demo",
        {"lp": "lp", "=1+1": "dwt"},
        metrics=list(old.metrics),
        limit=2,
        out=tmp_path,
        jobs=1,
    )
    merged = reports.compare([OLD_RUN, tmp_path])
    assert merged.run.methods.keys() == old.methods.keys() | new.methods.keys()
    assert merged.means["en"]["lp"] == reports.compare(new).means["en"]["lp"]
    assert merged.means["crr"]["=1+1"] == reports.compare(old).means["crr"]["=1+1"]
    assert f"fusionmetrics:0.1.0,{VERSION}" in merged.run.signature


def called_test(place, content, method="a"):
    options = {"dataset": str(place)}
    return made_run({"en": {method: [1]}}, dataset="test", fingerprint=content, options=options)


def test_two_folders_of_one_name_stay_two_datasets(tmp_path):
    runs = [
        called_test(tmp_path / "MSRS/test", "one"),
        called_test(tmp_path / "M3FD/test", "two"),
        called_test(tmp_path / "copy/test", "one", "b"),
        made_run({"en": {"a": [1]}}, dataset="tno"),
    ]
    found = {each.run.dataset: each.ranked for each in reports.compare_datasets(runs)}
    assert found == {"MSRS-test": ["a", "b"], "M3FD-test": ["a"], "tno": ["a"]}


@pytest.mark.parametrize("spelling", ["test", "other/../test"])
def test_one_folder_whose_images_have_changed_is_refused(tmp_path, spelling):
    runs = [called_test(tmp_path / "test", "one"), called_test(tmp_path / spelling, "two", "b")]
    with pytest.raises(InputError, match="fingerprints differ"):
        reports.compare_datasets(runs)
