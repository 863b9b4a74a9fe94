from pages import check_tables

from fusionmetrics.benchmark import run
from fusionmetrics.benchmark.leaderboard import leaderboard


def test_the_readmes_leaderboard_is_what_a_run_gives(tmp_path):
    metrics = "en,qabf,fmi_pixel,ms_ssim,nabf"
    finished = run("demo", "adf,dwt,lp,gff", metrics=metrics, controls=False, out=tmp_path)
    check_tables("README.md", {"demo": leaderboard(finished).render("markdown") + "\n"})
