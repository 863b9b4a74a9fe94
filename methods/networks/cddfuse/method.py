from pathlib import Path
from typing import Literal

import numpy as np

from fusionmetrics._support.downloads import GITHUB
from fusionmetrics.citations import Citation
from fusionmetrics.methods.registry import declare
from fusionmetrics.methods.weights import WeightFile


def _file(name: str, git_blob: str, trained_on: tuple[str, ...]) -> WeightFile:
    return WeightFile(
        folder="CDDFuse",
        name=name,
        url=GITHUB + "Zhaozixiang1228/MMIF-CDDFuse/fd8da1f39d8d403b7343e577bd5a30cba38c7b7b/"
        f"models/{name}",
        git_blob=git_blob,
        terms="They are Zixiang Zhao's and carry no licence: cite the paper, and do not pass them "
        "on. We have not tried this file.",
        trained_on=trained_on,
    )


IVF = _file("CDDFuse_IVF.pth", "d2794226bd48961132111bceff89ce3c955b3985", ("msrs:train",))
# Its training program is unreleased, so it may have seen any of the slices.
MIF = _file("CDDFuse_MIF.pth", "072e39abce5979c0568ee510713c123c28160f12", ("whole-brain-atlas",))


@declare(
    "cddfuse",
    label="CDDFuse",
    citation=Citation(
        "Zhao, Z. and others",
        2023,
        "CDDFuse: Correlation-Driven Dual-Branch Feature Decomposition for Multi-Modality Image "
        "Fusion",
        "Proc. IEEE/CVF Conference on Computer Vision and Pattern Recognition (CVPR)",
        pages="5906-5916",
    ),
    tasks=("infrared-visible", "medical"),
    options_by_task={"medical": {"model": "mif"}},
    output="stretch",
    min_size=2,
    bytes_per_pixel=2000,
    licence="none",
    training_data="MSRS; the medical file probably The Whole Brain Atlas",
    trained_on=IVF.trained_on,
    parameters=1_188_272,
    note="checked on synthetic weights only: the authors' files are untried",
    weights=IVF,
    weights_for=lambda options: MIF if options["model"] == "mif" else IVF,
)
def cddfuse(
    a: np.ndarray,
    b: np.ndarray,
    *,
    weights: Path,
    model: Literal["ivf", "ivf-medical", "mif"] = "ivf",
) -> np.ndarray:
    """Base features from a transformer and details from an invertible network, fused apart.

    `model` chooses the authors' file, and what their program adds to the decoder's result: B for
    `ivf`, both sources for `ivf-medical`, which is the same file, and nothing for `mif`.
    """
    from fusionmetrics.methods.networks import runtime
    from fusionmetrics.methods.networks.cddfuse.network import build

    residual = {"ivf": b, "ivf-medical": a + b, "mif": np.zeros_like(b)}[model]
    return runtime.run(build, weights, a, b, residual)
