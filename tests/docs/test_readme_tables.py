import re
import shlex

from command_line import call
from pages import check_tables, text_of
from shared_files import needs


@needs("data/tno21")
def test_the_readmes_leaderboard_is_what_its_command_gives(tmp_path):
    (command,) = re.findall(r"\$ python -m fusionmetrics (.*)", text_of("README.md"))
    assert call(*shlex.split(command), "--out", tmp_path).status == 0
    table = (tmp_path / "leaderboard.md").read_text(encoding="utf-8")
    check_tables("README.md", {"tno21": table + "\n"})
