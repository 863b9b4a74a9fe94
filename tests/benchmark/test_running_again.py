"""A second run in a folder does only what is new, and never serves a stale result."""

import shutil

import numpy as np
import pytest
from PIL import Image
from projects import METHOD, Project, scores_of
from running import make_pairs, picture, run, save

import fusionmetrics as fm
from fusionmetrics.benchmark.reuse import gives_the_same
from fusionmetrics.benchmark.workers.messages import Fused, Making
from fusionmetrics.images.writing import encode_image
from fusionmetrics.methods import register, registry

ALL = {1, 2, 3}


@pytest.fixture
def project(tmp_path):
    return Project(tmp_path)


def test_a_finished_run_costs_one_check_and_is_left_as_it_is(project):
    before = project.files()
    for _ in range(2):
        assert scores_of(project.run()) == scores_of(project.first)
        assert len(project.log()) == 1
    assert project.files() == before
    assert project.run(force=True) and project.calls() == ALL


def test_a_copied_run_folder_needs_no_work(project):
    shutil.copytree(project.out, project.folder / "copy", copy_function=shutil.copyfile)
    run(project.data, [project.method], project.folder / "copy")
    assert len(project.calls()) == 1


@pytest.mark.parametrize("options", [{"metrics": "qabf,en", "controls": True}, {"jpeg": 50}])
def test_other_scores_come_from_the_stored_images(project, options):
    again = project.run(**options)
    assert len(project.calls()) == 1
    assert scores_of(again) == project.fresh_scores(**options) != scores_of(project.first)


def test_only_changed_and_new_pairs_are_fused(project):
    save(project.data / "vi" / "2.png", picture(77))
    for role in ("ir", "vi"):
        save(project.data / role / "4.png", picture(4))
    assert project.first.source("2", "a") is None
    again = project.run()
    assert project.calls() in ({1, 2, 4}, {2, 3, 4})
    assert scores_of(again) == project.fresh_scores()
    assert again.fingerprint != project.first.fingerprint


def test_an_edit_to_an_imported_file_counts_even_if_the_checks_would_miss_it(project):
    (project.folder / "unused.py").write_text("# Never imported.\n")
    project.run()
    assert len(project.calls()) == 1
    for name, text in (("helper.py", "WEIGHT = 0.5  # Again.\n"), ("mine.py", METHOD + "#")):
        (project.folder / name).write_text(text)
        project.run()
        assert project.calls() == ALL


def test_other_options_are_never_served_the_old_scores(project):
    assert scores_of(project.run([f"blend={project.method}[gain=0.5]"])) != scores_of(project.first)


def test_weights_that_nobody_declared_are_noticed_wherever_they_are(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "m.py").write_text(
        "import os\nfrom pathlib import Path\n"
        "def level(a, text): return 0 * a + float(text)\n"
        "def newest(a, b): return level(a, max(Path().glob('epoch-*.model')).read_text())\n"
        "def configured(a, b): return level(a, Path(Path('net.cfg').read_text()).read_text())\n"
        "def variable(a, b): return level(a, os.environ['LEVEL'])\n"
    )
    data, methods = make_pairs(tmp_path / "data"), "m.py:newest,m.py:configured,m.py:variable"
    for epoch, level in enumerate(("0.2", "0.4")):
        (tmp_path / f"epoch-{epoch}.model").write_text(level)
        (tmp_path / "net.cfg").write_text(f"epoch-{epoch}.model")
        monkeypatch.setenv("LEVEL", level)
        finished = run(data, methods, "out", metrics="mse")
    images = [finished.image_path(label, pair) for label in finished.methods for pair in "123"]
    assert {np.array(Image.open(image))[0, 0] for image in images} == {102}
    assert finished.scores.groupby("pair").value.nunique().max() == 1


def test_declared_weights_count_by_their_content(tmp_path, monkeypatch):
    monkeypatch.setattr(registry, "_registered", {})
    data, weights = make_pairs(tmp_path / "data"), tmp_path / "weights"

    def one_pair_differs(a, b, weights):
        return a * (float(weights.read_text()) if round(float(a[0, 0]) * 255) == 3 else 1)

    for gain in ("0.5", "0.25"):
        weights.write_text(gain)
        finished = run(data, register(one_pair_differs, weights=weights), tmp_path / "out")
    assert np.array(Image.open(finished.image_path("one_pair_differs", "3"))).max() <= 64


def test_a_model_in_memory_that_has_learned_is_fused_again(tmp_path):
    data, state = make_pairs(tmp_path / "data"), {"gain": 1}
    before = run(data, {"mine": (mine := lambda a, b: a * state["gain"])}, tmp_path / "out")
    state["gain"] = 0.5
    after = run(data, {"mine": mine}, tmp_path / "out")
    assert not set(before.scores.value) & set(after.scores.value)


@pytest.mark.parametrize(("pixels", "by", "same"), [(10, 1, True), (11, 1, False), (1, 2, False)])
def test_a_check_allows_one_level_on_a_thousandth_of_the_pixels(tmp_path, pixels, by, same):
    stored = np.full((100, 100), 7, np.uint8)
    save(tmp_path / "1.png", stored)
    stored[0, :pixels] -= by
    again = [Fused("1", "mine", encode_image(stored, ".png"), Making([]), {})]
    assert gives_the_same({"1": tmp_path / "1.png"}, lambda pairs: again) is same


def test_the_checks_take_the_richest_pair_of_each_size_and_kind_up_to_five(tmp_path):
    def checked(images):
        asked, stored = [], {name: tmp_path / f"{name}.png" for name in images}
        for name, image in images.items():
            save(stored[name], image)
        gives_the_same(stored, lambda pairs: asked.extend(pairs) or [])
        return set(asked)

    grey = picture(1)
    images = {"black": 0 * grey, "grey": grey, "small": grey[1:], "colour": np.dstack([grey] * 3)}
    assert checked(images) == {"grey", "small", "colour"}
    assert len(checked({str(rows): grey[rows:] for rows in range(9)})) == 5


def test_a_users_metric_is_computed_anew_and_its_direction_is_never_cached(project, monkeypatch):
    monkeypatch.setattr("fusionmetrics.catalogue._metrics", fm.catalogue.metrics())
    for direction, value in (("higher", 1), ("lower", 2)):
        fm.register_metric("own", direction=direction)(lambda a, b, fused, value=value: value)
        finished = project.run(["max"], metrics="own")
        assert set(finished.scores.value) == {value}
        assert finished.metrics["own"].direction == direction


def test_a_changed_result_file_is_scored_again(project):
    results = {"Theirs": shutil.copytree(project.data / "vi", project.folder / "theirs")}
    before = project.run([], results=results)
    shutil.copyfile(project.data / "ir" / "1.png", results["Theirs"] / "1.png")
    after = project.run([], results=results)
    assert scores_of(after) == project.fresh_scores([], results=results) != scores_of(before)
    assert np.array_equal(Image.open(after.image_path("Theirs", "1")), picture(1))


def test_a_failure_is_tried_again(project):
    shutil.rmtree(project.out)
    (project.folder / "broken").touch()
    reason = "blend raised RuntimeError: not today (mine.py, line 9)."
    assert project.run().failures == [("blend", "3", reason)]
    project.calls()
    (project.folder / "broken").unlink()
    assert scores_of(project.run()) == scores_of(project.first)
    assert project.calls() in ({1, 3}, {2, 3})
