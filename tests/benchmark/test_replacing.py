"""A run takes the place of the last one in its folder, or adds to it, and loses nothing."""

import shutil
from pathlib import Path

import pytest
from projects import Project, scores_of
from running import picture, save

from fusionmetrics import benchmark, reports
from fusionmetrics._support.written_files import writing_into
from fusionmetrics.benchmark import load_run
from fusionmetrics.benchmark.pipeline import Pipeline
from fusionmetrics.errors import InputError, InputWarning

# All that release 0.1.0 wrote for two pairs of the demo set. It must stay as it is.
FORMAT_1 = Path(__file__).with_name("whole_run_format_1")


@pytest.fixture
def project(tmp_path):
    return Project(tmp_path)


def test_only_our_unchanged_files_are_set_aside_and_their_work_is_used_again(project):
    with writing_into(project.out, "report") as files:
        files.write("figures/radar.pdf", b"ours")
        files.write("tables/edited.tex", b"ours")
    theirs = ["notes.txt", "figures/mine.pdf", "tables/edited.tex", "fused/data/blend/crop.png"]
    for name in theirs:
        (project.out / name).write_text("the user's")
    with pytest.warns(InputWarning, match="left the table: blend.*--add"):
        second = benchmark.run(project.data, "max", metrics="en", controls=False, out=project.out)

    earlier = load_run(project.out / "earlier" / "1")
    assert set(second.scores.method) == {"max"}
    assert scores_of(earlier) == scores_of(project.first)
    assert earlier.image_path("blend", "1").is_file()
    assert (earlier.folder / "figures" / "radar.pdf").read_text() == "ours"
    assert not (project.out / "figures" / "radar.pdf").exists()
    assert {(project.out / name).read_text() for name in theirs} == {"the user's"}

    relabelled = project.run([f"New={project.method}"])
    assert len(project.calls()) == 1
    assert list(relabelled.scores.value) == list(project.first.scores.value)


def test_a_deleted_file_is_made_again_and_an_edited_one_needs_force(project):
    image, table = project.first.image_path("blend", "2"), project.out / "leaderboard.md"
    image.unlink()
    assert scores_of(project.run()) == scores_of(project.first)
    save(image, picture(8))
    table.write_text("edited")
    before = project.files()
    with pytest.raises(InputError, match=r"leaderboard\.md, .*2\.png were edited.*--force"):
        project.run()
    assert project.files() == before
    assert scores_of(project.run(force=True)) == scores_of(project.first)
    assert (project.out / "earlier" / "2" / "leaderboard.md").read_text() == "edited"


def test_a_damaged_record_loses_no_file(project):
    for file in (project.out / ".fusionmetrics").glob("*.sqlite"):
        file.write_bytes(file.read_bytes()[:5000])
    with pytest.raises(InputError, match="--force"):
        project.run()
    assert scores_of(project.run(force=True)) == scores_of(project.first)


@pytest.mark.parametrize(
    ("table", "refused"),
    [
        ("leaderboard.csv", "open"),
        ("leaderboard.csv", "unlink"),
        ("tables/cost.csv", "open"),
        ("tables/cost.csv", "replace"),
    ],
)
def test_a_table_that_is_open_in_excel_costs_no_other_file(project, monkeypatch, table, refused):
    with writing_into(project.out, "report") as files:
        if table != "leaderboard.csv":
            files.write(table, b"ours")
    real = getattr(Path, refused)

    def as_on_windows(path, *arguments, **keywords):
        if path == project.out / table and "rb" not in (*arguments, *keywords.values()):
            target = str(arguments[0]) if refused == "replace" else None
            raise PermissionError(13, "Permission denied", str(path), None, target)
        return real(path, *arguments, **keywords)

    monkeypatch.setattr(Path, refused, as_on_windows)
    with pytest.raises(InputError, match="open in another program") as refusal:
        project.run(["max"])
    assert str(project.out / table) in str(refusal.value)
    assert scores_of(load_run(project.out)) == scores_of(project.first)


def test_a_second_command_on_a_busy_folder_is_refused(project):
    before = project.files()
    with writing_into(project.out, "run"), pytest.raises(InputError, match="Another command"):
        project.run(["max"])
    assert project.files() == before


def test_add_keeps_rows_and_settings_without_their_method(project):
    together = project.fresh_scores([project.method, "max"])
    (project.folder / "mine.py").unlink()
    added = benchmark.run(methods="max", out=project.out, add=True, jobs=1)
    assert scores_of(added) == together
    assert added.methods["blend"] == project.first.methods["blend"]
    assert added.times[:3].equals(project.first.times)

    wider = project.run(["blend=average"], add=True, metrics="en,ag")
    assert scores_of(wider) == project.fresh_scores(["blend=average", "max"], metrics="en,ag")


def test_add_survives_an_interruption(project, monkeypatch):
    project.run(["other=max"], add=True)
    with monkeypatch.context() as patch, pytest.raises(ZeroDivisionError):
        patch.setattr(Pipeline, "_score", lambda self: 1 / 0)
        project.run(["other=average"], add=True)
    assert not (project.out / "scores.csv").exists()
    with pytest.raises(InputError, match="cannot keep the row other"):
        project.run(["dct"], add=True)
    assert list(project.run(["other=average"], add=True).methods) == ["blend", "other"]


def test_add_refuses_rows_that_were_made_on_other_images(project):
    save(project.data / "vi" / "2.png", picture(77))
    with pytest.raises(InputError, match="other pairs or images"):
        project.run(["max"], add=True)


def test_a_run_of_format_1_merges_with_a_new_one_and_takes_new_rows(tmp_path):
    old = load_run(shutil.copytree(FORMAT_1, tmp_path / "old"))
    options = {"limit": 2, "metrics": "en,qabf", "controls": False, "jobs": 1}
    new = benchmark.run("demo", "dwt,max", out=tmp_path / "new", **options)
    assert list(reports.compare([old, new]).run.methods) == ["dwt", "Mine", "max"]

    added = benchmark.run(methods="max", out=old.folder, add=True, controls=False, jobs=1)
    assert list(added.methods) == ["dwt", "Mine", "max"]
    assert list(added.scores.value[:8]) == pytest.approx(list(old.scores.value), rel=1e-6)
    assert scores_of(load_run(old.folder / "earlier" / "1")) == scores_of(old)
