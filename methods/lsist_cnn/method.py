"""The method of Bhutto et al., stage by stage."""

from functools import partial
from pathlib import Path
from typing import Annotated, Literal

import numpy as np

from fusionmetrics.citations import Citation
from fusionmetrics.methods.networks.siamese import SHIPPED_WEIGHTS
from fusionmetrics.methods.options import Between
from fusionmetrics.methods.registry import declare


@declare(
    "lsist-cnn",
    label="LSIST-CNN",
    citation=Citation(
        "Bhutto, J. A. and Tian, L. and Du, Q. and Sun, Z. and Yu, L. and Tahir, M. F.",
        2022,
        "CT and MRI Medical Image Fusion Using Noise-Removal and Contrast Enhancement Scheme "
        "with Convolutional Neural Network",
        "Entropy",
        doi="10.3390/e24030393",
        volume=24,
        number=3,
        pages="393",
    ),
    tasks=("medical",),
    scale=1,
    colour="as-given",
    min_size=15,
    trained_on=("roadscene:train",),
    training_data="sharp and blurred patches of RoadScene's visible images and of ten photographs",
    licence="MIT (our own code and weights)",
    weights=SHIPPED_WEIGHTS,
    parameters=435_200,
    note="reconstruction, without the authors' weights; it sharpens and stretches its sources",
)
def lsist_cnn(
    a: np.ndarray,
    b: np.ndarray,
    *,
    weights: Path,
    morphology: bool = True,
    pca: bool = True,
    shearlet: bool = True,
    cnn: bool = True,
    segmentation: bool = True,
    consistency: bool = True,
    guided: bool = True,
    energy: bool = True,
    inverse: bool = True,
    radius: Annotated[int, Between(1, 15)] = 1,
    levels: Annotated[int, Between(1, 6)] = 3,
    directions: Literal[2, 4, 8, 16] = 4,
) -> np.ndarray:
    """Shearlet bands chosen by a Siamese network, over a low-pass image fused by local energy.

    Each switch turns one stage off. In its place come: luma for `pca`; the high-pass rule on the
    images themselves for `shearlet`; the larger local energy for `cnn`; the mean for `energy`;
    and the plain sum of the bands for `inverse`.
    """
    from fusionmetrics.methods.lsist_cnn import preparation, rules
    from fusionmetrics.methods.transforms.shearlet import Shearlet

    if morphology:
        a, b = (preparation.hat_sharpen(image, radius) for image in (a, b))
    a, b = map(preparation.grey_pca if pca else preparation.luma, (a, b))
    band_rule = partial(
        rules.fuse_bands,
        weights=weights if cnn else None,
        segmentation=segmentation,
        consistency=consistency,
        guided=guided,
    )
    if not shearlet:
        return band_rule(a, b)
    low_rule = rules.fuse_by_local_energy if energy else lambda x, y: (x + y) / 2
    transform = Shearlet(a.shape, [(directions, max(directions, 8))] * levels)
    if inverse:
        return transform.fuse(a, b, low_rule, band_rule)
    (low_a, levels_a), (low_b, levels_b) = transform.decompose(a), transform.decompose(b)
    bands = zip(levels_a, levels_b, strict=True)
    return low_rule(low_a, low_b) + sum(sum(map(band_rule, x, y)) for x, y in bands)
