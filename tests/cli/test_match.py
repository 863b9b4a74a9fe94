from functools import partial

import numpy as np
import pytest
from command_line import call, refusal
from PIL import Image
from shared_files import SHARED, needs
from triples import photographs

import fusionmetrics as fm


@pytest.fixture
def files(tmp_path):
    paths = [tmp_path / name for name in ("a.png", "b.png", "fused.png")]
    for path, pixels in zip(paths, photographs(), strict=True):
        Image.fromarray(pixels).save(path)
    return paths


def test_it_names_the_variant_or_says_that_none_fits(files):
    a, b, fused = (image.astype(float) for image in photographs())
    error = (np.mean((a - fused) ** 2) + np.mean((b - fused) ** 2)) / 2 / 255**2
    status, out, _ = call("match", *files, f"PSNR={10 * np.log10(255**2 / error):.2f}", "ssim=7.5")
    assert status == 0
    assert "\n  psnr:unit = " in out
    assert "psnr:vifb" not in out
    assert "ssim=7.5: no convention gives this" in out


@pytest.mark.parametrize(
    ("heading", "key"),
    [
        ("VIF", "viff"),
        ("VIFF", "vif"),
        ("QG", "qabf"),
        ("MI", "qmi"),
        ("NMI", "mi"),
        ("SSIM", "ms_ssim"),
        ("MEF-SSIM", "ms_ssim:wang"),
        ("FMI", "fmi_dct"),
        ("SD", "sd:uint8"),
        ("SD", "sd:nestfuse"),
        ("MI", "mi:nestfuse"),
        ("PSNR", "psnr:mean"),
    ],
)
def test_it_finds_what_a_paper_printed_under_another_heading(heading, key):
    a, b, fused = photographs(fused="max")
    value = fm.score(a, b, fused=fused, metrics=key)[key]
    (finding,) = fm.match(a, b, fused=fused, published={heading: f"{value:.5f}"})
    assert [procedure.metric for procedure in finding.matches] == [key]


def test_it_lists_every_metric_that_fits(files):
    out = call("match", *files, "SSIM=1").out
    assert all(f"\n  {key} = " in out for key in ("ssim", "ms_ssim", "ms_ssim:wang"))


def test_a_mean_that_lacks_results_is_matched_only_on_request(tmp_path):
    for folder, pixels in zip(("ir", "vi", "fused"), photographs(), strict=True):
        (tmp_path / folder).mkdir()
        for pair in "12" if folder == "fused" else "123":
            Image.fromarray(pixels).save(tmp_path / folder / f"{pair}.png")
    command = "match", tmp_path / "ir", tmp_path / "vi", tmp_path / "fused", "en=6"
    assert "no result for pair 3" in refusal(*command)
    assert "Means over 2 pairs" in call(*command, "--common-pairs").out


def test_a_result_file_of_another_scene_is_neither_matched_nor_mapped(files):
    a, b, fused = files
    Image.fromarray(photographs(a="brick")[0]).save(fused)
    for use in (partial(fm.match, published={"en": "6"}), partial(fm.quality_map, "qabf")):
        with pytest.raises(fm.InputError, match="trust"):
            use(a, b, fused=fused)
        assert use(a, b, fused=fused, trust_results=True)


def test_only_the_digits_typed_count():
    a, b, fused = photographs()
    exact = fm.en(fused)
    coarse, fine = f"{exact:.1f}", f"{exact:.1f}000"
    assert fm.match(a, b, fused=fused, published={"en": coarse})[0].matches
    assert not fm.match(a, b, fused=fused, published={"en": fine})[0].matches


def test_values_may_be_pasted_from_a_table(files):
    value = fm.fmi_pixel(*files[:2], fused=files[2])
    assert "is given by" in call("match", *files, "FMI", "pixel", "=", f"{value:.3f},", "en=1").out


@pytest.mark.parametrize(
    ("value", "message"),
    [("qabf", "METRIC=VALUE"), ("qabf=0,56", "with a point"), ("qabff=1", "Did you mean")],
)
def test_mistakes(files, value, message):
    assert message in refusal("match", *files, value)


@needs("data/tno21", "reference/fused/tno21/ADF")
def test_it_finds_the_jpeg_step_behind_the_grpafusion_papers_row():
    folder = SHARED / "data/tno21/IV_images"
    a, b = ([folder / f"{name}{n}.png" for n in range(1, 22)] for name in ("IR", "VIS"))
    fused = sorted((SHARED / "reference/fused/tno21/ADF").iterdir())
    findings = fm.match(a, b, fused=fused, published={"sf": "0.0345", "ag": "3.5217"})
    assert [list(map(str, finding.matches)) for finding in findings] == [
        ["sf:unit, after JPEG 75"],
        ["ag:central, after JPEG 75"],
    ]


@needs("data/vifb", "published/vifb")
def test_it_finds_vifbs_colour_rule():
    a, b = (SHARED / f"data/vifb/input/{source}/carLight.jpg" for source in ("IR", "VI"))
    fused = SHARED / "published/vifb/fused/carLight_ADF.jpg"
    out = call("match", a, b, fused, "ssim=1.626", "psnr=60.066", "qcv=899.75").out
    assert "ssim:sum, colour rule channels" in out
    assert out.endswith("The profile vifb gives every value.\n")
