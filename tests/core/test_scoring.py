import multiprocessing
import pickle
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import cloudpickle
import numpy as np
import pytest
import torch
from PIL import Image
from triples import KEYS, everything, photographs

import fusionmetrics as fm
from fusionmetrics import catalogue, profiles, scoring
from fusionmetrics.errors import InputWarning
from fusionmetrics.images import grey, load_image, result_notes
from fusionmetrics.numerics import meyer

A, B, F = photographs()


@pytest.fixture
def own_registry(monkeypatch):
    monkeypatch.setattr(catalogue, "_metrics", catalogue.metrics())
    monkeypatch.setattr(profiles, "_registered", {})


def test_the_default_is_the_ten_with_a_signature():
    scores = fm.score(A, B, fused=F)
    ten = "en,sf,ag,qabf,fmi_pixel,fmi_dct,fmi_w,ms_ssim,crr,nabf"
    assert ",".join(scores) == ten
    assert scores.signature == (
        f"profile:standard|metrics:{ten}|colour:luma|range:0..255|fusionmetrics:{fm.__version__}"
    )


def test_the_signature_follows_the_settings_used():
    signature = fm.score(A, B, fused=F / 255, metrics="ag:central", data_range=1).signature
    assert signature.startswith("profile:custom|metrics:ag:central|colour:luma|range:0..255,0..1|")


@pytest.mark.filterwarnings("ignore:A tensor is recording")
def test_arrays_tensors_pictures_and_paths_mix(tmp_path):
    Image.fromarray(A).save(tmp_path / "a.png")
    tensor = (torch.tensor(F)[None] / 255).requires_grad_()
    mixed = fm.score(tmp_path / "a.png", Image.fromarray(B), fused=tensor, data_range=1.0)
    assert dict(mixed) == dict(fm.score(A, B, fused=F))


@pytest.mark.parametrize(
    "call",
    [
        lambda x: fm.sf(x, data_range=1),
        lambda x: fm.mse(A, B, fused=x[0], data_range=1),
        lambda x: fm.score(list(x), [B] * 8, fused=[F] * 8, metrics="mse", data_range=1),
    ],
)
def test_a_tensor_that_records_gradients_is_warned_of_once(call, monkeypatch, recwarn):
    monkeypatch.setattr(scoring, "_warned_of_gradients", False)
    batch = (torch.tensor(np.maximum(A, B)) / 255).expand(8, 1, -1, -1).requires_grad_()
    call(batch.detach())
    with torch.no_grad():
        call(batch)
    assert not recwarn
    for _ in range(2):
        call(batch)
    (warning,) = recwarn
    assert "fusionmetrics.differentiable" in str(warning.message) and warning.filename == __file__


def test_what_fuse_makes_of_floats_is_scored_with_their_range():
    from fusionmetrics.methods import fuse

    fused = fuse("average", A / 255, B / 255, data_range=1)
    assert dict(fm.score(A / 255, B / 255, fused=fused, data_range=1)) == dict(
        fm.score(A, B, fused=F)
    )
    with pytest.raises(fm.InputError, match="contradicts"):
        fm.score(fused, fused, fused=fused, data_range=1)


def test_names_are_forgiving():
    scores = fm.score(A, B, fused=F, metrics=["Q_AB/F", "CC", "MS-SSIM", "AG:Central", "Qabf"])
    assert list(scores) == ["qabf", "crr", "ms_ssim", "ag:central"]
    assert scores["CC"] == fm.cc(A, B, fused=F)
    assert "ag:kumar" not in scores


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"metrics": ["qabff"]}, "Did you mean 'qabf'"),
        ({"metrics": ["ag:centrl"]}, "Did you mean 'central'"),
        ({"metrics": ["en:unit"]}, "no variants"),
        ({"metrics": []}, "No metric"),
        ({"metrics": [fm.en]}, "by name"),
        ({"profile": "vifbb"}, "Did you mean 'vifb'"),
        ({"fused": F[:-1]}, "sizes differ"),
        ({"fused": F / 255}, "data_range"),
        ({"fused": [F, F]}, "1 in sources and 2 in fused"),
    ],
)
def test_mistakes_are_named(options, message):
    with pytest.raises(fm.InputError, match=message):
        fm.score(A, B, **{"fused": F} | options)


def test_all_is_every_default():
    assert list(fm.score(A, B, fused=F, metrics="all")) == [key for key in KEYS if ":" not in key]


def test_a_profile_lends_its_variants_to_a_list_of_metrics():
    assert list(fm.score(A, B, fused=F, metrics="sf,viff", profile="grpafusion")) == [
        "sf:unit",
        "viff",
    ]


def test_colour_rules():
    colour = np.dstack([A, B, F])
    rounded = np.floor(colour.astype(float) @ [299, 587, 114] / 1000 + 0.5)
    sd = {
        p: fm.score(A, B, fused=colour, metrics="sd", profile=p)["sd"] for p in ("cddfuse", "vifb")
    }
    assert sd["cddfuse"] == pytest.approx(rounded.std(), rel=1e-4)
    assert sd["vifb"] == pytest.approx(np.mean([A.std(), B.std(), F.std()]))


@pytest.mark.parametrize("count", [1, 5])
def test_a_batch_with_gradients_gives_one_row_for_each_image(count):
    results = [np.roll(F, n, axis=0) for n in range(count)]
    a, b, fused = (
        torch.tensor(np.stack(x))[:, None] / 255 for x in ([A] * count, [B] * count, results)
    )
    rows = fm.score(a, b, fused=fused.requires_grad_(), data_range=1)
    assert [dict(row) for row in rows] == [dict(fm.score(A, B, fused=f)) for f in results]
    assert np.array_equal(rows["qabf"], fm.qabf(a, b, fused=fused, data_range=1))
    assert np.array_equal(rows["en"], fm.en(fused, data_range=1))
    assert rows.mean()["sf"] == pytest.approx(rows["sf"].mean())


@pytest.mark.parametrize("memory", [0, 10**6, 10**9])
def test_a_scorer_gives_the_same_scores_whatever_it_keeps(memory):
    a, b = [A, A[:165]], [B, B[:165]]
    scorer = fm.Scorer(a, b, truth=a, metrics=KEYS, memory=memory)
    for fused in (F, np.maximum(A, B)):
        expected = [everything(A[:n], B[:n], fused[:n]) for n in (170, 165)]
        assert list(map(dict, scorer([fused, fused[:165]]))) == list(map(dict, expected))


def test_a_scorer_transforms_the_sources_once(monkeypatch):
    calls, transform = [], meyer.meyer_transform
    monkeypatch.setattr(
        "fusionmetrics.metrics.feature_information.meyer_transform",
        lambda pixels: calls.append(pixels) or transform(pixels),
    )
    scorer = fm.Scorer(A, B, metrics="fmi_w")
    for _ in range(3):
        scorer(F)
    assert len(calls) == 2 + 3


@pytest.mark.parametrize("memory", [0, 10**9])
def test_a_scorer_is_safe_from_later_changes_to_its_sources(memory):
    buffer = A.copy()
    scorer = fm.Scorer(buffer, B, memory=memory)
    buffer[:] = 0
    assert dict(scorer(F)) == dict(fm.score(A, B, fused=F))


@pytest.mark.parametrize(
    ("fused", "note"),
    [(np.full_like(F, 9), "is constant"), (A, "equals source A"), (B / 255, "equals source B")],
)
def test_a_result_that_is_no_fusion_is_noted_by_every_entry(fused, note):
    for entry in (
        lambda: fm.score(A, B, fused=fused, metrics="en", data_range=1),
        lambda: fm.score([A, A], [B, B], fused=[F, fused], metrics="en", data_range=1),
        lambda: fm.Scorer(A, B, metrics="en", data_range=1)(fused),
        lambda: fm.qabf(A, B, fused=fused, data_range=1),
    ):
        with pytest.warns(InputWarning, match=note):
            entry()
    assert note in fm.Scorer(A, B, metrics="en", data_range=1).quietly(fused).notes[0]


@pytest.mark.parametrize("channels", [(), (3,)])
def test_any_one_pixel_tells_a_result_from_a_constant_and_from_a_source(channels):
    """Only a few pixels are looked at first."""
    source, other = np.random.default_rng(0).integers(0, 200, (2, 3, 19, *channels), np.uint8)
    sources = [load_image(source), load_image(other)]
    for like in (source, np.full_like(source, (5, 9, 7) if channels else 5)):
        assert result_notes(load_image(like.copy()), sources)
        for place in np.ndindex(like.shape):
            result = like.copy()
            result[place] += 1
            assert not result_notes(load_image(result), sources), place


def test_what_is_noted():
    a, b, flat, colour = map(load_image, (A, B, 0 * A, np.dstack([A, B, F])))
    almost = A.copy()
    almost[0, 0] ^= 1
    assert (
        result_notes(load_image(grey(colour.pixels)), [a, colour]) == result_notes(b, [a, b]) != []
    )
    assert not result_notes(load_image(almost), [a, b])
    assert not result_notes(a, [a, b], may_equal_source=True)
    assert not result_notes(a, [a, a])
    assert not result_notes(flat, [flat, flat])


def test_a_result_file_of_another_scene_is_refused_unless_trusted(tmp_path):
    path = tmp_path / "mirrored.png"
    Image.fromarray(F[:, ::-1]).save(path)
    with pytest.raises(fm.InputError, match="mirrored left to right"):
        fm.score(A, B, fused=path, metrics="qabf")
    trusted = fm.score(A, B, fused=path, metrics="qabf", trust_results=True)
    assert trusted["qabf"] == fm.qabf(A, B, fused=F[:, ::-1])


def standard_scores(_=None):
    return dict(fm.score(A, B, fused=F))


def test_concurrent_callers_agree(monkeypatch):
    monkeypatch.setenv("FUSIONMETRICS_THREADS", "2")
    expected = standard_scores()
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(standard_scores, range(8))) == [expected] * 8


@pytest.mark.skipif("fork" not in multiprocessing.get_all_start_methods(), reason="needs fork")
def test_a_forked_child_agrees(monkeypatch):
    monkeypatch.setenv("FUSIONMETRICS_THREADS", "2")
    expected = standard_scores()
    context = multiprocessing.get_context("fork")
    results = context.Queue()
    child = context.Process(target=lambda: results.put(standard_scores()), daemon=True)
    child.start()
    assert results.get(timeout=300) == expected


@pytest.mark.usefixtures("own_registry")
def test_a_users_metric_and_profile():
    @fm.register_metric("Peak", direction="higher")
    def peak(a, b, fused):
        fused[0, 0] = 0  # its own copy
        return fused.max()

    profile = fm.register_profile("mine", ["peak", "en"])
    scores = fm.score(A, B, fused=F, profile="mine")
    assert dict(scores) == {"Peak": F.max(), "en": fm.en(F)}
    assert scores.signature.startswith("profile:mine|metrics:Peak@")
    travelled = pickle.loads(cloudpickle.dumps(profile))
    assert dict(fm.score(A, B, fused=F, profile=travelled)) == dict(scores)
    fm.register_metric("Peak", direction="higher")(lambda a, b, fused: fused.min())
    assert (
        fm.score(A, B, fused=F, metrics="peak,en").signature.split("|")[1] not in scores.signature
    )


@pytest.mark.usefixtures("own_registry")
def test_a_users_metric_loads_from_a_file(tmp_path):
    (tmp_path / "own.py").write_text(
        "import fusionmetrics as fm\n"
        "fm.register_metric('floor', direction='lower')(lambda a, b, fused: fused.min())\n"
    )
    assert dict(fm.score(A, B, fused=F, metrics=f"{tmp_path}/own.py:floor")) == {"floor": F.min()}


def test_built_in_names_cannot_be_replaced():
    with pytest.raises(fm.InputError, match="built in"):
        fm.register_metric("Q_ABF", direction="higher")
    with pytest.raises(fm.InputError, match="built in"):
        fm.register_profile("VIFB", ["en"])


def test_importing_and_listing_load_nothing_heavy():
    program = (
        "import sys, fusionmetrics as fm\n"
        "assert 'numpy' not in sys.modules\n"
        "assert 'qabf' in dir(fm)\n"
        "assert not {'numba', 'scipy', 'torch', 'pandas', 'matplotlib'} & set(sys.modules)\n"
    )
    assert subprocess.run([sys.executable, "-c", program]).returncode == 0
