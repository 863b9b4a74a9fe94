"""More than two sources."""

import math

import numpy as np
import pytest
from shared_files import REPOSITORY, SHARED, needs
from skimage import data
from triples import CONVENTIONS, KEYS, cases, disagreements, everything, photographs

import fusionmetrics as fm
from fusionmetrics import catalogue, profiles

# From Ma's own script, under Octave.
MEF_SSIM = cases(REPOSITORY / "tests/reference/metrics-stacks.csv")
A, B, F = photographs()
C = photographs(a="brick")[0]
WITHOUT_A_FORM = {"scd", "qy", "qc", "qp", "nabf", "labf"}


def keys_with(*forms):
    return [c.key for c in CONVENTIONS if c.stacks in forms]


def stack(name):
    def exposures(picture, *gains):
        return [np.minimum(255, (n * picture().astype(int) + 4) // 8) for n in gains]

    greys = data.camera, data.moon, data.brick, data.grass
    images = {
        "coffee3": lambda: exposures(data.coffee, 2, 8, 24),
        "astronaut4": lambda: exposures(data.astronaut, 1, 4, 12, 32),
        "grey3": lambda: [picture() for picture in greys[:3]],
        "grey4": lambda: [picture() for picture in greys],
    }[name]()
    rows, columns = (151, 173) if len(images) == 3 else (128, 160)
    return [image[100 : 100 + rows, 100 : 100 + columns].astype(np.uint8) for image in images]


@pytest.fixture(scope="module")
def of_three():
    return everything(A, B, C, F)


@pytest.mark.parametrize("name", ["coffee3", "astronaut4", "grey3", "grey4"])
def test_mef_ssim_of_the_mean_is_the_authors(name):
    sources = stack(name)
    mean = (np.sum(sources, axis=0) + len(sources) // 2) // len(sources)
    scores = fm.score(*sources, fused=mean.astype(np.uint8), metrics="ms_ssim")
    assert disagreements(scores, MEF_SSIM[name, "mean"]) == {}


@needs("reference/more")
@pytest.mark.parametrize("name", ["coffee3", "astronaut4"])
def test_mef_ssim_of_mertens_result_is_the_authors(name):
    fused = SHARED / f"reference/more/mertens-{name}.png"
    scores = fm.score(*stack(name), fused=fused, metrics="ms_ssim")
    assert disagreements(scores, MEF_SSIM[name, "mertens"]) == {}


def test_a_pair_given_twice_scores_as_the_pair_and_its_sums_double():
    once, twice = everything(A, B, F), everything(A, B, A, B, F)
    same = [*keys_with("unchanged", "authors", "mean", "extension"), "viff", "qcv"]
    expected = {key: once[key] for key in same} | {key: 2 * once[key] for key in keys_with("sum")}
    assert disagreements(twice, expected) == {}


def test_the_order_of_a_stack_does_not_matter(of_three):
    expected = {c.key: of_three[c.key] for c in CONVENTIONS if c.symmetric}
    expected = {key: value for key, value in expected.items() if not key.endswith(":truth")}
    assert disagreements(everything(C, A, B, F), expected) == {}


def test_a_metric_with_no_form_says_so_and_the_others_have_a_value(of_three):
    lacking = [key for key in KEYS if key.partition(":")[0] in WITHOUT_A_FORM]
    assert [key for key in KEYS if math.isnan(of_three[key])] == lacking
    assert of_three.undefined == dict.fromkeys(lacking, "it has no form for more than two sources")
    with pytest.warns(fm.UndefinedWarning, match="nabf is NaN: it has no form"):
        assert math.isnan(fm.nabf(A, B, C, fused=F))
    with pytest.raises(fm.InputError, match="no nabf map: it has no form"):
        fm.quality_map("nabf", A, B, C, fused=F)


def test_a_users_metric_is_not_given_a_part_of_a_stack(monkeypatch):
    monkeypatch.setattr(catalogue, "_metrics", catalogue.metrics())
    fm.register_metric("peak", direction="higher")(lambda a, b, fused: fused.max())
    with pytest.warns(fm.UndefinedWarning, match="peak is NaN: .*more than two sources"):
        assert math.isnan(fm.score(A, B, C, fused=F, metrics="peak")["peak"])


@pytest.mark.filterwarnings("error")
def test_our_own_extensions_are_labelled_for_stacks_alone():
    ours = {key.partition(":")[0] for key in keys_with("extension")}
    assert ours == {"qabf", "qg", "qs", "qw", "qe", "qcb", "qm", "qsf"}
    scores = fm.score(A, B, C, fused=F, metrics="qabf,ssim,qw")
    (note,) = scores.notes
    assert note.startswith("qabf, qw: ") and "our own extension" in note
    assert "|sources:3|" in scores.signature
    assert fm.score(A, B, fused=F, metrics="qabf,ssim,qw").notes == ()
    assert "More than two sources: our own extension" in fm.qabf.__doc__


def test_sums_over_unequal_stacks_are_noted():
    chosen = profiles.select("mi,ssim")
    assert chosen.notes([4, 4]) == []
    (note,) = chosen.notes([4, 6])
    assert note.startswith("mi: ") and "4 to 6" in note


@pytest.mark.parametrize("key", ["qabf", "ssim", "qcb", "fmi_pixel"])
def test_the_map_of_a_stack_gives_its_score(of_three, key):
    assert fm.quality_map(key, A, B, C, fused=F).mean() == pytest.approx(of_three[key])


def test_each_source_has_a_role():
    expected = fm.mse(A, B, C, fused=F)
    assert fm.mse(A, B, C / 255, fused=F, data_range={"c": 1}) == expected
    assert fm.mse(A, B, C / 255, fused=F * 1.0, data_range=(255, 255, 1, 255)) == expected
    with pytest.raises(fm.InputError, match=r"names 'd'\. It may name: a, b, c, fused"):
        fm.mse(A, B, C, fused=F, data_range={"d": 1})
    with pytest.raises(fm.InputError, match="image 'c' is 181×100"):
        fm.mse(A, B, C[:100], fused=F)
    with pytest.warns(fm.UndefinedWarning, match="source C is constant"):
        fm.crr(A, B, np.zeros_like(C), fused=F)
    with pytest.warns(fm.InputWarning, match="equals source C"):
        fm.mse(A, B, C, fused=C)


def test_a_scorer_takes_batches_of_stacks(of_three):
    scorer = fm.Scorer([A, C], [B, A], [C, B], metrics="ms_ssim,qabf")
    for _ in range(2):
        assert scorer([F, F])["ms_ssim"] == pytest.approx([of_three["ms_ssim"]] * 2)
    with pytest.raises(fm.InputError, match="2 in b and 1 in c"):
        fm.Scorer([A, C], [B, A], [C])
