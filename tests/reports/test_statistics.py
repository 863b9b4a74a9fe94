import gc
import weakref
from math import inf

import numpy as np
import pytest
import scikit_posthocs
from made_runs import cells_of, made_run, noisy_scores
from scipy import stats as scipy_stats

from fusionmetrics import reports
from fusionmetrics.errors import InputError
from fusionmetrics.reports.figures.critical_difference import cliques
from fusionmetrics.reports.statistics.bootstrap import bootstrap_intervals
from fusionmetrics.reports.statistics.friedman import critical_difference, rank_test
from fusionmetrics.reports.statistics.wilcoxon import holm, paired_tests, wilcoxon

METHODS = list("abcde")
GROUPS = [0, 0, 0, 0, 1, 2, 2, 3, 4, 4, 4, 5, 6, 7, 7, 8, 9, 9, 10, 11]
SCORES = noisy_scores(METHODS, len(GROUPS), seed=3)
RUN = made_run(SCORES, groups=GROUPS)


def group_means(key):
    """Groups × methods."""
    return np.array([np.bincount(GROUPS, SCORES[key][m]) / np.bincount(GROUPS) for m in METHODS]).T


@pytest.mark.parametrize(("count", "percentiles"), [(12, 0.9785), (24, 0.95)])
def test_intervals_agree_with_scipy_resampling_whole_groups(count, percentiles):
    """Student's t for 12 groups is 2.201; times √(12/11), it spans 97.85% of a normal curve."""
    groups = [group + start for start in range(0, count, 12) for group in GROUPS]
    scores = noisy_scores(METHODS, len(groups), seed=3)
    sums, sizes = np.bincount(groups, scores["en"]["a"]), np.bincount(groups)
    expected = scipy_stats.bootstrap(
        (sums, sizes),
        lambda sums, sizes, axis: sums.sum(axis) / sizes.sum(axis),
        paired=True,
        method="percentile",
        confidence_level=percentiles,
        n_resamples=100_000,
        random_state=1,
    ).confidence_interval
    table = reports.leaderboard_table(made_run(scores, groups=groups), spread="interval")
    cell = cells_of(table)["a"]["EN ↑"]
    # Two bootstraps differ by their draws: about 1% of the width at 10,000 of them.
    width = expected.high - expected.low
    assert list(dict(cell.parts).values()) == pytest.approx(list(expected), abs=0.025 * width)


@pytest.mark.parametrize("count", [6, 10, 19, 20])
def test_intervals_hold_the_true_mean_about_as_often_as_they_say(count):
    values = np.random.default_rng(count).normal(size=(count, 1000))
    low, high = bootstrap_intervals(values, np.arange(count)).T
    assert 0.91 <= np.mean((low < 0) & (high > 0)) <= 0.97


def test_intervals_follow_the_seed_and_repeated_slices_do_not_narrow_them():
    values, groups = np.random.default_rng(0).normal(size=(8, 1)), np.arange(8)
    once = bootstrap_intervals(values, groups, seed=5)
    repeated = bootstrap_intervals(values.repeat(30, axis=0), groups.repeat(30), seed=5)
    assert repeated == pytest.approx(once)
    assert bootstrap_intervals(values, groups, seed=6) != pytest.approx(once)


@pytest.mark.parametrize(("key", "better"), [("en", 1), ("nabf", -1)])
def test_the_significance_table_agrees_with_scipy_and_holm(key, better):
    means = group_means(key)
    raw = [scipy_stats.wilcoxon(means[:, i], means[:, 0]).pvalue for i in range(1, 5)]
    corrected = holm(raw)
    rejected = corrected < 0.05
    assert rejected.any()
    rows = cells_of(reports.significance_table(RUN, "a"))
    for i, name in enumerate(METHODS[1:]):
        cell = rows[name][key.upper()]
        assert (dict(cell.parts)["uncorrected"], cell.value) == pytest.approx(
            (raw[i], corrected[i])
        )
        ahead = better * (means[:, i + 1] - means[:, 0]).mean() > 0
        assert cell.detail == (("better" if ahead else "worse") if rejected[i] else "n.s.")


@pytest.mark.parametrize("count", [7, 13, 14, 60])
def test_wilcoxon_agrees_with_scipy_when_some_groups_tie(count):
    first, second = np.random.default_rng(count).normal(size=(2, count))
    second[:2] = first[:2]
    expected = scipy_stats.wilcoxon(first, second).pvalue
    assert wilcoxon(first, second).p == pytest.approx(expected)


def test_wilcoxon_with_holm_agrees_with_scikit_posthocs():
    columns = group_means("qabf").T
    pairs = list(zip(*np.triu_indices(len(columns), 1), strict=True))
    ours = holm([wilcoxon(columns[i], columns[j]).p for i, j in pairs])
    theirs = scikit_posthocs.posthoc_wilcoxon(list(columns), p_adjust="holm").to_numpy()
    assert ours == pytest.approx([theirs[pair] for pair in pairs])


def test_friedman_and_nemenyi_agree_with_scipy_and_scikit_posthocs():
    means = group_means("en")
    test = rank_test(reports.compare(RUN), "en")
    assert (test.statistic, test.p) == pytest.approx(tuple(scipy_stats.friedmanchisquare(*means.T)))
    ranks = test.mean_ranks[METHODS].to_numpy()
    assert ranks == pytest.approx(scipy_stats.rankdata(-means, axis=1).mean(axis=0))
    differ = scikit_posthocs.posthoc_nemenyi_friedman(means).to_numpy() < 0.05
    assert differ.any() and not differ[np.triu_indices(5, 1)].all()
    assert ((abs(ranks[:, None] - ranks) > test.critical_difference) == differ).all()
    spans = cliques(test)
    for i, j in zip(*np.triu_indices(5, 1), strict=True):
        joined = any(
            low <= min(ranks[[i, j]]) and max(ranks[[i, j]]) <= high for low, high in spans
        )
        assert joined != differ[i, j]


def test_the_critical_difference_of_demsars_example():
    assert critical_difference(methods=4, groups=14) == pytest.approx(1.25, abs=0.005)


def test_equal_methods_with_grouped_noise_are_told_apart_at_the_nominal_rate():
    """Ten patients of twelve slices. Testing the slices instead finds leads that are not there."""
    random = np.random.default_rng(0)
    groups = np.arange(10).repeat(12)
    trials = 1000

    def draw():
        return random.normal(size=10)[groups] + random.normal(0, 0.3, len(groups))

    scores = {f"m{trial}": {"a": draw(), "b": draw()} for trial in range(trials)}
    ranking = reports.compare(made_run(scores, groups=list(groups)))
    by_group = [paired_tests(ranking, key, "a")["p_holm"].item() for key in scores]
    differences = np.array([each["a"] - each["b"] for each in scores.values()])
    by_slice = scipy_stats.wilcoxon(differences, axis=1).pvalue
    assert 0.03 <= np.mean(np.array(by_group) < 0.05) <= 0.07  # three standard errors
    assert np.mean(by_slice < 0.05) > 0.4


def test_equal_methods_are_seldom_called_worse_than_the_one_that_happens_to_lead():
    random = np.random.default_rng(0)
    scores = {f"m{i}": {name: random.normal(size=21) for name in "abcdefgh"} for i in range(200)}
    ranking = reports.compare(made_run(scores))

    def false_alarms(named):
        tests = (paired_tests(ranking, k, ranking.means[k].idxmax(), named) for k in scores)
        return np.mean([each["p_holm"].min() < 0.05 for each in tests])

    assert false_alarms(named=False) <= 0.05 < false_alarms(named=True)


def test_the_default_reference_is_corrected_for_every_two_methods():
    table = reports.significance_table(RUN)
    least = min((row["EN"] for row in cells_of(table).values()), key=lambda cell: cell.value)
    assert least.value == pytest.approx(10 * dict(least.parts)["uncorrected"])
    assert any("all 10 comparisons" in note for note in table.notes)


def test_statistics_do_not_keep_the_scores_in_memory():
    ranking = reports.compare(RUN)
    reports.friedman_table(ranking)
    reports.leaderboard_table(ranking, spread="interval")
    alive = weakref.ref(ranking)
    del ranking
    gc.collect()
    assert alive() is None


def test_too_few_groups_is_said_and_nothing_is_tested():
    run = made_run(SCORES, groups=[group % 5 for group in GROUPS])
    for table in (
        reports.significance_table(run),
        reports.friedman_table(run),
        reports.leaderboard_table(run, spread="interval"),
    ):
        assert "Too few groups to test: the pairs form 5" in table.render("markdown")
        assert not any(cell.detail for row in table.rows for cell in row)
    with pytest.raises(InputError, match="Too few groups"):
        reports.critical_difference_figure(run)


def test_a_correction_that_leaves_no_power_is_said():
    table = reports.significance_table(made_run(noisy_scores(METHODS, 6)), "a")
    assert any(note.startswith("Too few groups for 4 comparisons") for note in table.notes)


def test_identical_and_infinite_scores_are_ties():
    same = [inf, 1, 2, 3, 4, 5, 6]
    run = made_run({"psnr": dict.fromkeys("abc", same)})
    assert [row[1].value for row in reports.significance_table(run).rows] == [1, 1]
    assert cells_of(reports.friedman_table(run))["PSNR ↑"]["p"].value == 1


def test_agreement_is_kendalls_tau_with_each_metric_the_right_way_up():
    scores = {
        "en": {"a": [4], "b": [3], "c": [3], "d": [1]},
        "nabf": {"a": [1], "b": [2], "c": [4], "d": [3]},
        "flat": dict.fromkeys("abcd", (1,)),
    }
    row = cells_of(reports.agreement_table(made_run(scores)))["EN"]
    expected = scipy_stats.kendalltau([4, 3, 3, 1], [-1, -2, -4, -3]).statistic
    assert (row["NABF"].value, row["FLAT"].text) == (pytest.approx(expected), "n/a")


def test_each_metric_that_a_control_wins_is_flagged():
    scores = {
        "sf": {"a": [2], "b": [1], "control": [3]},
        "nabf": {"a": [2], "b": [4], "control": [3]},
    }
    rows = cells_of(reports.controls_table(made_run(scores)))
    assert [row["Beats every method"].text for row in rows.values()] == ["control", ""]


def test_the_reference_must_be_ranked():
    with pytest.raises(InputError, match="control takes no rank"):
        reports.significance_table(made_run(noisy_scores(["a", "b", "control"], 6)), "control")
