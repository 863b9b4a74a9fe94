"""Entropy, and the information that the fused image shares with its sources."""

import math

import numpy as np

from fusionmetrics.catalogue import UNBOUNDED
from fusionmetrics.citations import Citation
from fusionmetrics.declaring import metric, variant
from fusionmetrics.metrics.literature import LIU, VIFB
from fusionmetrics.numerics.histograms import (
    entropy,
    histogram,
    joint_histogram,
    mutual_information,
    source_joint_histograms,
    stretch,
)
from fusionmetrics.numerics.triple import GreyImage, Sources, Triple, Undefined, shared, transformed

ROBERTS = Citation(
    "Roberts, J. W. and van Aardt, J. A. and Ahmed, F. B.",
    2008,
    "Assessment of image fusion procedures using entropy, image quality, and multispectral "
    "classification",
    "Journal of Applied Remote Sensing",
    "10.1117/1.2945910",
)
QU = Citation(
    "Qu, G. and Zhang, D. and Yan, P.",
    2002,
    "Information measure for performance of image fusion",
    "Electronics Letters",
    "10.1049/el:20020212",
)
HOSSNY = Citation(
    "Hossny, M. and Nahavandi, S. and Creighton, D.",
    2008,
    "Comments on 'Information measure for performance of image fusion'",
    "Electronics Letters",
    "10.1049/el:20081754",
)
WANG = Citation(
    "Wang, Q. and Shen, Y. and Jin, J.",
    2008,
    "Performance evaluation of image fusion techniques",
    "Image Fusion: Algorithms and Applications",
)
CVEJIC = Citation(
    "Cvejic, N. and Canagarajah, C. N. and Bull, D. R.",
    2006,
    "Image fusion metric based on mutual information and Tsallis entropy",
    "Electronics Letters",
    "10.1049/el:20060693",
)
TSALLIS_ORDER = 1.85


@metric("EN", "Entropy", citation=ROBERTS, range=(0, 8), aliases=("entropy",))
def en(fused: GreyImage) -> float:
    """Entropy in bits of the fused image's 256-bin histogram.

    Noise raises it, and so does stretching the contrast before rounding to 8 bits.
    """
    return entropy(histogram(fused))


@metric("MI", "Mutual information", citation=QU, range=(0, 16))
def mi(triple: Triple) -> float:
    """I(A,F) + I(B,F) in bits, from 256-bin histograms. Copying one source scores high."""
    return sum(_informations(triple))


@variant(mi, "nats")
def _mi_nats(triple: Triple) -> float:
    """In nats: × ln 2. CDDFuse's evaluator does this."""
    return sum(_informations(triple)) * math.log(2)


@variant(mi, "vifb", citation=VIFB)
def _mi_vifb(triple: Triple) -> float:
    """In nats, on images stretched to 0..255, as in VIFB."""
    return _mi_nats(transformed(triple, stretch))


@variant(mi, "saturated")
def _mi_saturated(triple: Triple) -> float:
    """Counts 255 as 254 in the joint histogram only, as Tang's script does."""
    total = 0.0
    for source, joint in zip(triple.sources, source_joint_histograms(triple), strict=True):
        merged = np.add.reduceat(np.add.reduceat(joint, range(255), 0), range(255), 1)
        total += entropy(histogram(source)) + entropy(histogram(triple.fused)) - entropy(merged)
    return total


@metric("CE", "Cross entropy", citation=VIFB, range=UNBOUNDED, direction="lower")
def ce(triple: Triple) -> float:
    """The mean over the sources of Σ pS log₂(pS / pF), over the bins where both are positive.

    Leaving the other bins out can make it negative.
    """
    fused, total = histogram(triple.fused), 0.0
    for source in map(histogram, triple.sources):
        both = (source > 0) & (fused > 0)
        total += np.sum(source[both] * np.log2(source[both] / fused[both]))
    return total / 2


@metric("Qmi", "Normalised mutual information", citation=HOSSNY, range=(0, 2))
def qmi(triple: Triple) -> float:
    """2 Σ I(S,F) / (H(S) + H(F)) over the sources, on images stretched to 0..255."""
    stretched = transformed(triple, stretch)
    *sources, fused = (entropy(histogram(plane)) for plane in stretched.planes)
    if fused == min(sources) == 0:
        raise Undefined("a source and the fused image are both constant")
    return 2 * sum(i / (h + fused) for i, h in zip(_informations(stretched), sources, strict=True))


@metric("Qncie", "Nonlinear correlation information entropy", citation=WANG, range=(0, 1))
def qncie(triple: Triple) -> float:
    """1 + Σ (λ/3) log₂(λ/3) / 8 over the eigenvalues of the three images' matrix of I / 8.

    The images are stretched to 0..255. Values crowd just above 0.8.
    """
    stretched = transformed(triple, stretch)
    ab, (af, bf) = _information_between(stretched.sources), _informations(stretched)
    matrix = np.array([[8, ab, af], [ab, 8, bf], [af, bf, 8]]) / 8
    return 1 - entropy(np.linalg.eigvalsh(matrix)) / 8


@metric("Qte", "Tsallis mutual information", citation=CVEJIC, range=(0, math.inf))
def qte(triple: Triple) -> float:
    """Σ over the sources of (1 − Σ p(s,f)^q / (p(s) p(f))^(q−1)) / (1 − q), with q = 1.85.

    The images are stretched to 0..255.
    """
    return _tsallis(triple, swapped=False)


@variant(qte, "liu", range=UNBOUNDED, citation=LIU)
def _qte_liu(triple: Triple) -> float:
    """Looks each level up in the other image's histogram, as Liu's toolbox does."""
    return _tsallis(triple, swapped=True)


def _tsallis(triple: Triple, swapped: bool) -> float:
    stretched, total = transformed(triple, stretch), 0.0
    for source, counts in zip(stretched.sources, source_joint_histograms(stretched), strict=True):
        s, f = np.nonzero(counts.T if swapped else counts)
        joint = (counts[f, s] if swapped else counts[s, f]) / source.pixels.size
        independent = histogram(source)[s] * histogram(stretched.fused)[f]
        joint, independent = joint[independent > 0], independent[independent > 0]
        total += np.sum(joint * (joint / independent) ** (TSALLIS_ORDER - 1)) - 1
    return total / (TSALLIS_ORDER - 1)


@shared
def _informations(triple: Triple) -> list[float]:
    return [mutual_information(joint) for joint in source_joint_histograms(triple)]


@shared
def _information_between(sources: Sources) -> float:
    return mutual_information(joint_histogram(sources.a, sources.b))
