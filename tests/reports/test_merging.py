from dataclasses import replace
from pathlib import Path

import pytest
from made_runs import made_run, saved

from fusionmetrics import benchmark, reports
from fusionmetrics.benchmark.storage.run_folder import MetricInfo
from fusionmetrics.errors import InputError, InputWarning
from fusionmetrics.reports.merging import merge_by_dataset, stored_at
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
        (
            made_run({"sd": {"other": [1, 2]}}),
            "no metric is shared.*not scored in every run: EN, NABF, SD",
        ),
        (
            replace(only("other"), metrics={k: MetricInfo(k, "higher", "edited") for k in SCORES}),
            r"the revision differs between runs \(1 and edited\): en, nabf",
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
    run = made_run({"en": {method: [1]}}, dataset="test", fingerprint=content, options=options)
    return replace(run, pairs={"01": run.pairs["01"]._replace(digest=content)})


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


def merged(*runs, **choices):
    (run,) = merge_by_dataset(runs, **choices)
    return run


def values(run):
    return {(m, p, k): value for _, m, p, k, value in run.scores.itertuples(index=False)}


def test_runs_merge_on_the_metrics_that_they_share():
    signed = "profile:{}|metrics:{}|colour:luma|fusionmetrics:{}".format
    old = made_run({"en": {"old": [1]}, "ag": {"old": [2]}}, signature=signed("p", "en,ag", 1))
    new = made_run(
        {"ag:central": {"new": [4]}, "en": {"new": [3]}}, signature=signed("q", "ag:central,en", 2)
    )
    with pytest.warns(InputWarning, match="lab.new lacks ag"):
        run = merged(old, replace(new, folder=Path("lab/new")))
    assert values(run) == {("old", "01", "en"): 1, ("new", "01", "en"): 3}
    assert run.signature == signed("custom", "en", "1,2")
    assert run.notes == ["Left out, as not scored in every run: AG, AG:CENTRAL."]


@pytest.mark.parametrize(
    ("nabf", "why"),
    [
        (MetricInfo("NABF", "lower", "2"), "revision differs between runs (1 and 2)"),
        (MetricInfo("NABF", "higher"), "direction differs between runs (lower and higher)"),
    ],
)
def test_a_metric_that_has_changed_is_left_out(nabf, why):
    new = only("other")
    run = merged(only("full"), replace(new, metrics=new.metrics | {"nabf": nabf}))
    assert set(run.scores["metric"]) == set(run.metrics) == {"en"}
    assert run.notes == [f"Left out, as the {why}: NABF."]


def test_scores_against_another_ground_truth_are_left_out():
    def against(truth):
        run = made_run({"en": {truth: [1]}, "psnr:truth": {truth: [2]}})
        return replace(run, pairs={"01": run.pairs["01"]._replace(truth=truth)})

    assert list(merged(against("one"), against("two")).metrics) == ["en"]


def test_common_pairs_are_those_with_the_same_images_in_every_run():
    one = made_run({"en": {"a": [1, 2, 3]}}, pairs=["01", "02", "03"])
    other = changed_image(made_run({"en": {"b": [4, 5, 6]}}, pairs=["01", "02", "04"]))
    with pytest.raises(InputError, match="Add --common-pairs"):
        merged(one, other)
    run = merged(one, other, common_pairs=True)
    assert values(run) == {("a", "01", "en"): 1, ("b", "01", "en"): 4}
    assert set(run.times["pair"]) == set(run.pairs) == {"01"}
    assert run.notes == [
        "Left out of every row, as the images, or how they were read, differ between runs: "
        "pair 02.",
        "Left out of every row, as not in every run: 2 pairs (03, 04).",
    ]
    with pytest.raises(InputError, match="No pair is the same"):
        merged(made_run({"en": {"a": [2]}}, pairs=["02"]), other, common_pairs=True)


def test_a_trial_run_costs_the_board_nothing_once_it_is_run_in_full():
    trial = made_run({"en": {"full": [6]}})
    run = merged(trial, only("full", "other"))
    assert (values(run), run.notes) == (values(only("full", "other")), [])
    with pytest.raises(InputError, match="different scores"):
        merged(made_run({"en": {"full": [7]}}), only("full", "other"))


def test_two_splits_of_one_dataset_are_two_tables(tmp_path):
    def on(split):
        options = {"dataset": str(tmp_path / "roads"), "split": split}
        return made_run({"en": {"a": [1]}}, pairs=[split], dataset="roads", options=options)

    names = [run.dataset for run in merge_by_dataset([on("test"), on("train")])]
    assert names == ["roads-test", "roads-train"]


def test_a_dataset_that_has_moved_is_read_from_where_it_is_now(tmp_path):
    here, gone = ({"dataset": str(place)} for place in (tmp_path, tmp_path / "gone"))
    grown = made_run({k: {"new": [1, 2, 3]} for k in SCORES}, options=here)
    run = merged(only("full", options=gone), grown, common_pairs=True)
    assert run.options == here


def ours(folder, value, label="Ours"):
    return made_run({"en": {label: [value], "control": [0]}}, folder=folder)


@pytest.mark.parametrize("place", ["2026", "lab/2026", "2026/tno", "{}/lab/2026/"])
def test_a_row_of_one_run_is_renamed(tmp_path, place):
    runs = ours(tmp_path / "lab/2026/tno", 1), ours(tmp_path / "lab/20267/tno", 2)
    run = merged(*runs, rename=[f"{place.format(tmp_path)}:Ours=Ours: n=1", "Ours=New"])
    assert {m: v for (m, _, _), v in values(run).items()} == {
        "Ours: n=1": 1,
        "control": 0,
        "New": 2,
    }
    assert stored_at(run, "Ours: n=1") == (runs[0].folder, "Ours")
    assert run.image_path("New", "01") == runs[1].image_path("Ours", "01")


@pytest.mark.parametrize("folders", [("2026", "2027"), ("2026/tno", "2027/tno")])
def test_the_refusal_of_one_label_for_two_methods_says_how_to_rename(tmp_path, folders):
    runs = [ours(tmp_path / name, i, "a[n=1]") for i, name in enumerate(folders)]
    with pytest.raises(InputError) as refusal:
        merged(*runs)
    advice = str(refusal.value).split('"')[1]
    assert list(merged(*runs, rename=advice).methods) == ["a[n=1]", "control", "NEW LABEL"]


@pytest.mark.parametrize(
    ("rename", "message"),
    [
        ("Our=X", "names no row.*The rows are: Ours, control"),
        ("elsewhere:Ours=X", "names no row"),
        ("Ours=", "names no row"),
        ({"Ours": "control"}, "two rows called 'control'"),
    ],
)
def test_a_wrong_rename_is_refused(tmp_path, rename, message):
    with pytest.raises(InputError, match=message):
        merged(ours(tmp_path, 1), rename=rename)
