"""What a name means under a profile, and in the scores."""

import pickle

import pytest
from triples import everything, photographs

import fusionmetrics as fm
from fusionmetrics import profiles
from fusionmetrics.matching import explaining_profiles

A, B, F = photographs()
CDDFUSE = {
    "EN": "en",
    "SD": "sd",
    "SF": "sf:differences",
    "AG": "ag:central-mean",
    "MI": "mi:nats",
    "MSE": "mse",
    "CC": "crr",
    "PSNR": "psnr:peak",
    "SCD": "scd",
    "VIFF": "vif",
    "Qabf": "qabf:script",
    "SSIM": "ssim:cddfuse",
}


def score(metrics=None, profile=None):
    return fm.score(A, B, fused=F, metrics=metrics, profile=profile)


@pytest.fixture(autouse=True)
def own_profiles(monkeypatch):
    monkeypatch.setattr(profiles, "_registered", {})


def test_every_name_of_cddfuses_evaluator_has_its_meaning():
    scores, known = score(list(CDDFUSE), "cddfuse"), everything(A, B, F)
    assert list(scores) == list(CDDFUSE.values())
    for found in (scores, pickle.loads(pickle.dumps(scores))):
        assert {n: found[n] for n in CDDFUSE} == {n: known[key] for n, key in CDDFUSE.items()}


def test_vifbs_own_names_are_known_under_its_profile_alone():
    assert list(score("Variance,Mutinf,Avg_gradient", "vifb")) == ["sd", "mi:vifb", "ag:central"]
    with pytest.raises(fm.InputError, match="Unknown metric"):
        score("Variance")


@pytest.mark.parametrize("profile", profiles.profiles().values(), ids=lambda p: p.name)
def test_bare_names_give_the_profiles_own_variants(profile):
    names = [convention.metric.id for convention in profile.conventions]
    assert profiles.select(names, profile.name).metrics == profile.metrics
    assert profiles.select(names, profiles.select(names[0], profile)).metrics == profile.metrics


def test_the_usual_names_work_and_fmi_alone_asks_which():
    names = "NMI,TE,AVG,STD,VIFP,FMI_wavelet,Q_M,Q_P,UIQI"
    assert " ".join(profiles.select(names).metrics) == "qmi qte ag sd vif fmi_w qm qp q0"
    with pytest.raises(fm.InputError, match="Which do you mean: fmi_pixel, fmi_dct, fmi_w"):
        score("FMI")


def test_mefbs_own_names_have_its_meanings():
    names = (
        "Cross_entropy,Entropy,FMI,NMI,Psnr,Qncie,TE,Avg_gradient,Edge_intensity,Qabf,Qp,SD,"
        "Spatial_frequency,Qc,Qw,Qy,MEF_SSIM,Qcb,Qcv,VIF"
    )
    assert profiles.select(names, "mefb").metrics == profiles.profiles()["mefb"].metrics


def test_a_named_variant_outranks_the_profile():
    chosen = profiles.select("ag:kumar,ag:default,viff:default", "cddfuse")
    assert chosen.metrics == ("ag:kumar", "ag", "viff")


def test_all_is_every_metric_in_the_profiles_variant():
    chosen = profiles.select("all", "cddfuse").metrics
    assert len(chosen) == len(profiles.select("all").metrics)
    assert {"ag:central-mean", "psnr:peak", "vif", "viff"} <= set(chosen)


def test_a_bare_name_finds_the_one_variant_that_was_scored():
    scores = score(profile="vifb")
    assert scores["qabf"] == scores["Q_AB/F"] == scores["qabf:vifb"]
    assert "qabf:script" not in scores and "qabf:default" not in scores and "nabf" not in scores
    assert fm.score([A], [B], fused=[F], profile="vifb").mean()["qabf"] == scores["qabf"]


def test_a_bare_name_never_picks_one_of_several_variants():
    with pytest.raises(KeyError, match="qabf:script, qabf:vifb"):
        score("qabf:script,qabf:vifb")["qabf"]
    assert score("qabf,qabf:petrovic")["Qabf"] == fm.qabf(A, B, fused=F)
    assert profiles.select("ag", fm.register_profile("two", "ag:central,ag:kumar")).metrics == (
        "ag:central",
        "ag:kumar",
    )


def test_a_users_profile_may_give_more_meanings():
    fm.register_profile("lab", "en", meanings={"AG": "ag:kumar", "Sharpness": "sf:unit"})
    assert list(score(profile="lab")) == ["en"]
    assert list(score("ag,sharpness", "lab")) == ["ag:kumar", "sf:unit"]


def test_match_names_a_profile_for_a_metric_outside_its_table():
    published = {"ag": f"{fm.ag(F, variant='central-mean'):.6f}"}
    findings = fm.match(A, B, fused=F, published=published)
    assert explaining_profiles(findings) == [("cddfuse", None)]
