from pathlib import Path
from typing import Literal

import numpy as np

from fusionmetrics.citations import Citation
from fusionmetrics.errors import InputError
from fusionmetrics.methods.registry import declare

Variant = Literal["full", "no-gradient-residual", "no-psa", "global-average"]


def shipped_weights(variant: str) -> Path:
    return Path(__file__).with_name("weights") / f"{variant}.safetensors"


@declare(
    "grpafusion",
    label="GRPAFusion",
    citation=Citation(
        "Wang, J. and Xi, X. and Li, D. and Li, F. and Zhang, G.",
        2023,
        "GRPAFusion: A Gradient Residual and Pyramid Attention-Based Multiscale Network for "
        "Multimodal Image Fusion",
        "Entropy",
        "10.3390/e25010169",
        volume=25,
        number=1,
        pages="169",
    ),
    revision=2,
    tasks=("infrared-visible",),
    scale=1,
    trained_on=("roadscene:train",),
    training_data="the 180 training pairs of our split of RoadScene",
    licence="MIT",
    weights=shipped_weights("full"),
    weights_for=lambda options: shipped_weights(options["variant"]),
    parameters=56_718,
    note="reconstruction, without the authors' weights",
)
def grpafusion(
    a: np.ndarray, b: np.ndarray, *, weights: Path, variant: Variant = "full"
) -> np.ndarray:
    """Gradient-residual encoders, pyramid attention and a decoder, trained without supervision.

    The other variants are the paper's ablations, trained for as many steps. A file given as
    `weights` brings its own architecture.
    """
    from fusionmetrics.methods.networks.grpafusion.inference import fuse

    if variant != "full" and weights != shipped_weights(variant):
        raise InputError(
            "grpafusion's variant chooses a weight file. Give variant or weights, not both."
        )
    return fuse(a, b, weights)
