"""A folder of runs that grows for years, and is published."""

import shutil
from dataclasses import replace
from pathlib import Path

import pytest
from command_line import call, refusal
from made_runs import made_run, saved

from fusionmetrics.benchmark.storage.run_folder import Failure, load_run
from fusionmetrics.errors import InputError, InputWarning
from fusionmetrics.reports.merging import find_runs, merge_by_dataset
from fusionmetrics.reports.page import page

FORMAT_1 = Path(__file__).parents[1] / "benchmark/whole_run_format_1"


def test_every_run_under_a_folder_is_found_and_nothing_that_a_run_replaced(tmp_path):
    wanted = ["2026/tno", "earlier", "run-2", "run-2/inner", "run-10"]
    for name in [*wanted, "run-2/earlier/1", ".git/copy", "stopped/earlier/1"]:
        saved(made_run({"en": {"a": [1]}}, folder=tmp_path / name))
    for name in (".fusionmetrics", "site/.fusionmetrics", "stopped/.fusionmetrics", "other"):
        (tmp_path / name).mkdir(parents=True)
    (tmp_path / "stopped/.fusionmetrics/withdrawn").write_text("earlier/1")
    (tmp_path / "other/run.json").write_text("{}")
    shutil.copytree(tmp_path / "run-10", tmp_path / "cut-short")
    (tmp_path / "cut-short/run.json").write_text("{")
    with pytest.warns(InputWarning, match="unfinished or damaged") as warned:
        assert find_runs(tmp_path) == [tmp_path / name for name in wanted]
    assert ["cut-short" in str(warned[0].message), "stopped" in str(warned[1].message)] == [1, 1]
    assert find_runs(tmp_path / "run-2/earlier/1") == [tmp_path / "run-2/earlier/1"]
    for name in ("site", "missing"):
        with pytest.raises(InputError, match="holds no finished run"):
            find_runs(tmp_path / name)


@pytest.mark.parametrize(
    ("private", "public"),
    [
        ("OSError: '/home/li/w/a.pt' (at /home/li/net.py:12)", "OSError: 'a.pt' (at net.py:12)"),
        (r"Cannot read C:\Users\Li Wei\My Data\1.png: cut short", "Cannot read 1.png: cut short"),
        (r"No file 'C:\\Users\\O'Neil\\a.pt'", "No file 'a.pt'"),
        (r"\\server\李伟\a.png and /Users/李伟/b.png, /tmp/x/ differ", "a.png and b.png, x differ"),
        ("IR/VIS/NIR, 1 / 2 / 3, ir/a/1.png, https://example.org/a/b", None),
    ],
)
def test_notes_and_failures_name_no_folder_of_the_users(private, public):
    run = made_run({"en": {"a": [1]}}, notes=[private], failures=[Failure("a", "01", private)])
    (shown,) = merge_by_dataset([run])
    assert shown.notes == [shown.failures[0].reason] == [public or private]


def test_labels_lose_their_paths_and_stay_distinct():
    runs = [
        made_run({"en": {f"net[weights=/home/li/{name}/best.pt]": [i]}})
        for i, name in enumerate(["small", "large"])
    ]
    (shown,) = merge_by_dataset(runs)
    labels = ["net[weights=small-best.pt]", "net[weights=large-best.pt]"]
    assert list(shown.methods) == list(shown.scores["method"]) == labels
    assert [info.title for info in shown.methods.values()] == labels


def test_a_board_grows_from_a_run_of_the_first_release(tmp_path, monkeypatch):
    monkeypatch.setattr(page, "ONE_FILE_BYTES", 0)
    lab = tmp_path / "lab"
    old = load_run(shutil.copytree(FORMAT_1, lab / "2025"))
    report = "report", lab, "--out", lab / "site", "--dpi", 50
    assert call(*report, "--only", "tables").status == 0

    # Its dataset was a copy of the demo set, which is gone, and it has a metric more.
    new = made_run(
        {"en": {"Mine": [1, 2]}, "sd": {"Mine": [3, 4]}},
        folder=lab / "2027",
        pairs=list(old.pairs),
        info={"Mine": {"date": "2027-01-31", "hardware": "Abacus 3000"}},
        options={"dataset": str(tmp_path / "gone")},
        signature=old.signature.replace("qabf", "sd").replace("0.1.0", "0.2.0"),
        fingerprint=old.fingerprint,
        notes=[f"Could not read {tmp_path / 'gone/notes.txt'}."],
    )
    saved(replace(new, pairs=old.pairs), shape=(192, 256))
    assert '--rename "2027:Mine=NEW LABEL"' in refusal(*report)
    status, out, err = call(*report, "--rename", "2027:Mine=Mine again")
    assert status == 0 and "Mine again" in out and "moved" not in err, err

    files = {it: it.read_bytes() for it in (lab / "site").rglob("*") if it.is_file()}
    html = files[lab / "site/report.html"].decode()
    facts = "2027-01-31", "Abacus 3000", "not recorded", old.fingerprint[:12], "0.1.0,0.2.0"
    assert [fact for fact in (*facts, "every run: Qabf, SD") if fact not in html] == []
    assert old.image_path("Mine", "forest").read_bytes() in files.values()
    assert [path for path, content in files.items() if tmp_path.name.encode() in content] == []
    assert call("report", lab, "--only", "tables", "--rename", "2025:Mine=Old").status == 0
    assert (lab / "tables/leaderboard.md").exists()
