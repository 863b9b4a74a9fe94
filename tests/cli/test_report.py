import csv

from command_line import call, refusal
from made_runs import made_run, saved


def test_a_run_and_its_report(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    cheap = "--limit", 2, "--metrics", "en", "--no-controls", "--jobs", 1
    for out, method in (("one", "a=max"), ("two", "dwt[levels=2,rule=max]")):
        assert call("run", "--methods", method, "--out", out, *cheap).status == 0
    options = "--ablation", "dwt[levels=2,rule=max]", "--region", "10,10,40,30", "--digits", 2
    status, out, _ = call("report", "one", "two", "--out", "paper", "--dpi", 50, *options)

    assert status == 0
    assert "DWT" in out and "report.html" in out
    with (tmp_path / "paper/tables/leaderboard.csv").open(encoding="utf-8-sig") as file:
        assert {row["Method"] for row in csv.DictReader(file)} == {"a", "dwt[levels=2,rule=max]"}
    assert (tmp_path / "paper/tables/ablation.tex").exists()
    assert "data:image/png" in (tmp_path / "paper/report.html").read_text(encoding="utf-8")

    (tmp_path / "paper/report.md").write_text("my edit")
    again = "report", "one", "--out", "paper", "--dpi", 50
    assert "--force" in refusal(*again)
    assert call(*again, "--force").status == 0


def test_mistakes_get_one_message(tmp_path):
    scores = {"en": {"a": [1], "b": [2]}}
    one = saved(made_run(scores, folder=tmp_path / "one")).folder
    other = saved(made_run(scores, folder=tmp_path / "other", signature="profile:vifb")).folder
    assert "no finished run" in refusal("report", tmp_path / "none")
    assert "Cannot merge" in refusal("report", one, other)
    assert "Unknown metric 'sf'" in refusal("report", one, "--metrics", "sf")
    assert "Cannot write the report" in refusal("report", one, "--out", one / "run.json")
