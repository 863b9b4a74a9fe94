"""The sentence above the leaderboard, on scores whose answer is plain."""

import numpy as np
import pytest
from made_runs import made_run

from fusionmetrics import reports
from fusionmetrics.reports.page.verdict import verdict

SCENES = np.arange(30.0)
IN_TURN = np.resize([1.0, -1.0], 30)
ONCE = 100.0 * (SCENES == 0)


@pytest.mark.parametrize(
    ("leads", "sentence"),
    [
        ({"a": 3, "b": 2, "c": 1}, "a has the best mean rank, and its lead over every other"),
        ({"a": 0.1 + IN_TURN, "b": 0, "c": -5}, "but its lead over b could be chance."),
        (
            {"a": ONCE, "b": 1, "c": -1},
            "but b leads when the methods are ranked pair by pair, and that gap is more than",
        ),
        ({"a": 1, "b": 0}, "it beats b on 1 of 1 metrics and loses on none."),
        ({"a": ONCE, "b": 1}, "it beats b on 0 of 1 metrics and loses on 1."),
        ({"a": IN_TURN + ONCE / 99, "b": 0}, "could be chance"),
        ({"a": 1, "b": 1, "c": 0}, "no single leader: a and b share the best mean rank."),
        ({"a": 1, "control": 2}, "fewer than two methods are ranked."),
    ],
)
def test_the_verdict(leads, sentence):
    run = made_run({"en": {name: SCENES + lead for name, lead in leads.items()}})
    assert sentence in verdict(reports.compare(run))


def test_many_slices_of_few_patients_prove_nothing():
    run = made_run({"en": {"a": SCENES + 1, "b": SCENES}}, groups=list(SCENES // 10))
    assert "with only 3 groups no test can tell" in verdict(reports.compare(run))
