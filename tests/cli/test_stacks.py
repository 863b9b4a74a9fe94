import csv
import io

import numpy as np
import pytest
from command_line import call, refusal
from pictures import scene
from PIL import Image
from running import run, save
from skimage.metrics import peak_signal_noise_ratio

import fusionmetrics as fm
from fusionmetrics.errors import InputError
from fusionmetrics.methods import fuse


@pytest.fixture
def data(tmp_path):
    """Three exposures of two scenes, and each scene itself as the ground truth."""
    for number in (1, 2):
        truth = scene(number, (48, 56))
        save(tmp_path / "data" / "GT" / f"{number}.png", truth)
        for role, gain in zip("ABC", (0.3, 1.1, 2.5), strict=True):
            exposure = np.minimum(truth * gain, 255).astype(np.uint8)
            save(tmp_path / "data" / role / f"{number}.png", exposure)
    return tmp_path / "data"


def pixels(path):
    return np.array(Image.open(path))


def test_fuse_and_score_take_a_stack_and_its_truth(data, tmp_path):
    folders, out = [data / role for role in "ABC"], tmp_path / "fused"
    assert call("fuse", "mertens", *folders, "-o", out).status == 0
    sources, fused = [folder / "2.png" for folder in folders], pixels(out / "2.png")
    assert np.array_equal(fused, fuse("mertens", *sources))

    options = "--truth", data / "GT", "--metrics", "qabf,psnr:truth", "--format", "csv"
    status, printed, said = call("score", *folders, out, *options)
    rows = csv.DictReader(io.StringIO(printed))
    values = {row["metric"]: float(row["value"]) for row in rows if row["pair"] == "2"}
    assert (status, "sources:3" in said, "extension" in said) == (0, True, True)
    assert values["psnr:truth"] == pytest.approx(
        peak_signal_noise_ratio(pixels(data / "GT" / "2.png"), fused)
    )
    assert values["qabf"] == fm.qabf(*sources, fused=fused)

    assert "ground truth is needed" in refusal("score", *folders, out, "--metrics", "psnr:truth")
    assert "dwt fuses two sources" in refusal("fuse", "dwt", *folders, "-o", tmp_path / "other")


def test_a_run_scores_against_todays_truth(data, tmp_path):
    def psnr():
        finished = run(data, ["mertens"], tmp_path / "out", metrics="scd,psnr:truth")
        values = finished.scores.set_index(["pair", "metric"]).value
        assert np.isnan(values["1", "scd"])
        assert len(finished.sources("1")) == 3
        return values["1", "psnr:truth"], pixels(finished.image_path("mertens", "1"))

    before, fused = psnr()
    save(data / "GT" / "1.png", truth := pixels(data / "GT" / "1.png") // 2)
    assert psnr()[0] == pytest.approx(peak_signal_noise_ratio(truth, fused)) != before

    (data / "GT" / "2.png").unlink()
    with pytest.raises(InputError, match=r"no ground truth for .*2"):
        psnr()


def test_a_users_file_for_two_sources_is_refused_before_any_work(data, tmp_path):
    (tmp_path / "mine.py").write_text("def blend(a, b): return a")
    options = "--methods", f"{tmp_path / 'mine.py'}:blend", "--out", tmp_path / "out"
    assert "blend fuses two sources" in refusal("run", "--dataset", data, *options)
    assert not (tmp_path / "out").exists()
