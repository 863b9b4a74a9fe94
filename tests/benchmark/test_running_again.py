"""A second run in a folder does only what is new, shows nothing stale and loses nothing."""

import shutil

import numpy as np
import pytest
from PIL import Image
from running import calls, make_pairs, picture, run, save

from fusionmetrics.benchmark import load_run
from fusionmetrics.benchmark.output import claim
from fusionmetrics.errors import InputError

METHOD = """
from pathlib import Path
from helper import WEIGHT

def blend(a, b, gain=1.0):
    with Path(__file__).with_name("calls.log").open("a") as log:
        print(round(float(a[0, 0]) * 255), file=log)
    if Path(__file__).with_name("broken").exists() and a[0, 0] * 255 > 2.5:
        raise RuntimeError("not today")
    return gain * (WEIGHT * a + (1 - WEIGHT) * b)
"""


class Project:
    def __init__(self, folder):
        self.folder, self.out, self.data = folder, folder / "out", make_pairs(folder / "data")
        self.method = f"{folder / 'mine.py'}:blend"
        (folder / "mine.py").write_text(METHOD)
        (folder / "helper.py").write_text("WEIGHT = 0.5\n")
        self.first = self.run()
        assert self.calls() == {1, 2, 3}

    def run(self, methods=None, **options):
        return run(self.data, methods or [self.method], self.out, **options)

    def calls(self):
        return calls(self.folder / "calls.log")

    def fresh_scores(self, methods=None, **options):
        fresh = run(self.data, methods or [self.method], self.folder / "fresh", **options)
        shutil.rmtree(fresh.folder)
        self.calls()
        return fresh.files()["scores.csv"]

    def files(self):
        files = (file for file in self.out.rglob("*") if ".fusionmetrics" not in file.parts)
        return {file: file.stat().st_mtime_ns for file in files if file.is_file()}


@pytest.fixture
def project(tmp_path):
    return Project(tmp_path)


def test_a_finished_run_is_left_as_it_is(project):
    before = project.files()
    assert project.run().files()["scores.csv"] == project.first.files()["scores.csv"]
    assert project.calls() == set()
    assert project.files() == before


def test_a_copied_run_folder_needs_no_work(project):
    shutil.copytree(project.out, project.folder / "copy", copy_function=shutil.copyfile)
    run(project.data, [project.method], project.folder / "copy")
    assert project.calls() == set()


@pytest.mark.parametrize("options", [{"metrics": "qabf,en"}, {"jpeg": 50}, {"controls": True}])
def test_other_scores_come_from_the_stored_images(project, options):
    again = project.run(**options)
    assert project.calls() == set()
    assert (
        again.files()["scores.csv"]
        == project.fresh_scores(**options)
        != project.first.files()["scores.csv"]
    )


def test_only_changed_and_new_pairs_are_fused(project):
    save(project.data / "vi" / "2.png", picture(77))
    for role in ("ir", "vi"):
        save(project.data / role / "4.png", picture(4))
    assert project.first.source("2", "a") is None
    again = project.run()
    assert project.calls() == {2, 4}
    assert again.files()["scores.csv"] == project.fresh_scores()
    assert again.fingerprint != project.first.fingerprint


def test_changed_code_or_options_are_never_served_old_scores(project):
    (project.folder / "helper.py").write_text("WEIGHT = 0.9\n")
    edited = project.run()
    assert (
        edited.files()["scores.csv"]
        == project.fresh_scores()
        != project.first.files()["scores.csv"]
    )
    assert (
        project.run([f"blend={project.method}[gain=0.5]"]).files()["scores.csv"]
        != edited.files()["scores.csv"]
    )


def test_a_changed_result_file_is_scored_again(project):
    results = {"Theirs": shutil.copytree(project.data / "vi", project.folder / "theirs")}
    before = project.run(results=results)
    save(results["Theirs"] / "1.png", picture(9))
    after = project.run(results=results)
    assert (
        after.files()["scores.csv"]
        == project.fresh_scores(results=results)
        != before.files()["scores.csv"]
    )
    assert np.array_equal(Image.open(after.image_path("Theirs", "1")), picture(9))


def test_a_module_edited_between_two_runs_is_not_remembered_by_a_worker(project, monkeypatch):
    def late(a, b):
        from helper import WEIGHT

        return a * WEIGHT

    monkeypatch.syspath_prepend(project.folder)
    before = project.run([late])
    (project.folder / "helper.py").write_text("WEIGHT = 0.125\n")
    assert (
        run(project.data, [late], project.folder / "other").files()["scores.csv"]
        != before.files()["scores.csv"]
    )


def test_a_replaced_run_is_kept_aside_and_its_work_is_used_again(project):
    (project.out / "notes.txt").write_text("mine")
    (project.out / "figures").mkdir()
    (project.out / "figures" / "radar.pdf").write_text("old")
    second = project.run(["max"])

    earlier = load_run(project.out / "earlier" / "1")
    assert set(second.scores.method) == {"max"}
    assert set(project.first.scores.method) == {"blend"}
    assert earlier.files()["scores.csv"] == project.first.files()["scores.csv"]
    assert earlier.image_path("blend", "1").is_file()
    assert (earlier.folder / "figures" / "radar.pdf").read_text() == "old"
    assert not (project.out / "figures").exists()
    assert [folder.name for folder in (project.out / "fused" / "data").iterdir()] == ["max"]
    assert (project.out / "notes.txt").read_text() == "mine"

    relabelled = project.run([f"New={project.method}"])
    assert project.calls() == set()
    assert list(relabelled.scores.value) == list(project.first.scores.value)


def test_deleted_or_edited_files_are_made_again(project):
    first = project.first
    image = first.image_path("blend", "2").read_bytes()
    first.image_path("blend", "1").unlink()
    save(first.image_path("blend", "2"), picture(8))
    (project.out / "scores.csv").write_text("edited")
    project.run()
    assert project.calls() == {1, 2}
    assert first.image_path("blend", "2").read_bytes() == image
    assert (project.out / "scores.csv").read_bytes() == first.files()["scores.csv"]
    assert (project.out / "earlier" / "1" / "scores.csv").read_text() == "edited"


def test_a_damaged_store_costs_only_the_work(project):
    for file in (project.out / ".fusionmetrics").glob("*.sqlite"):
        file.write_bytes(file.read_bytes()[:5000])
    assert project.run().files()["scores.csv"] == project.first.files()["scores.csv"]


def test_a_failure_is_tried_again(project):
    shutil.rmtree(project.out)
    (project.folder / "broken").touch()
    reason = "blend raised RuntimeError: not today (mine.py, line 9)."
    assert project.run().failures == [("blend", "3", reason)]
    project.calls()
    (project.folder / "broken").unlink()
    assert project.run().files()["scores.csv"] == project.first.files()["scores.csv"]
    assert project.calls() == {3}


def test_a_second_run_on_a_busy_folder_is_refused(project):
    before = project.files()
    with claim(project.out), pytest.raises(InputError, match="Another run is writing"):
        project.run(["max"])
    assert project.files() == before
