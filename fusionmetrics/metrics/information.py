"""Entropy, and the information that the fused image shares with its sources."""

import math
from itertools import combinations

import numpy as np

from fusionmetrics.catalogue.declaring import metric, variant
from fusionmetrics.catalogue.entries import UNBOUNDED
from fusionmetrics.citations import Citation
from fusionmetrics.metrics.literature import LIU, VIFB
from fusionmetrics.numerics.fusion import Fusion, GreyImage, Sources, Undefined, cached, transformed
from fusionmetrics.numerics.histograms import (
    LEVELS,
    histogram,
    joint_histogram,
    mutual_information,
    shannon_entropy,
    source_joint_histograms,
    stretch,
)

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
    editor="Stathaki, T.",
    publisher="Academic Press",
    pages="469-492",
)
CVEJIC = Citation(
    "Cvejic, N. and Canagarajah, C. N. and Bull, D. R.",
    2006,
    "Image fusion metric based on mutual information and Tsallis entropy",
    "Electronics Letters",
    "10.1049/el:20060693",
)
TSALLIS_ORDER = 1.85
BITS = math.log2(LEVELS)  # the largest entropy of one image


@metric(
    "EN",
    "Entropy",
    citations=[ROBERTS],
    compares_with="nothing",
    range=(0, 8),
    aliases=("entropy",),
)
def en(fused: GreyImage) -> float:
    """Entropy: the information in the image's histogram, in bits.

        EN = −Σ p(f) log₂ p(f)

    p(f) is the share of the pixels that round to the level f, one of 256. Noise raises it, and so
    does stretching the contrast before rounding to 8 bits.

    >>> import fusionmetrics as fm
    >>> from skimage import data
    >>> a, b = data.camera(), data.moon()
    >>> round(fm.en(a // 2 + b // 2), 4)
    6.5536
    """
    return shannon_entropy(histogram(fused))


entropy = en


@metric("MI", "Mutual information", citations=[QU], stacks="sum", range=(0, 16))
def mi(fusion: Fusion) -> float:
    """Mutual information: what F tells about each source, summed, in bits.

        MI = I(A, F) + I(B, F)
        I(S, F) = Σ p(s, f) log₂(p(s, f) / (p(s) p(f)))

    The probabilities come from histograms of 256 levels. A copy of one source scores high.

    >>> import fusionmetrics as fm
    >>> from skimage import data
    >>> a, b = data.camera(), data.moon()
    >>> round(fm.mi(a, b, fused=a // 2 + b // 2), 4)
    3.5947
    """
    return sum(_informations(fusion))


@variant(mi, "nats")
def _mi_nats(fusion: Fusion) -> float:
    """In nats: × ln 2. CDDFuse's evaluator does this."""
    return sum(_informations(fusion)) * math.log(2)


@variant(mi, "vifb", citations=[VIFB])
def _mi_vifb(fusion: Fusion) -> float:
    """In nats, on images stretched to 0..255, as in VIFB."""
    return _mi_nats(transformed(fusion, stretch))


@variant(mi, "saturated")
def _mi_saturated(fusion: Fusion) -> float:
    """Counts 255 as 254 in the joint histogram only, as Tang's script does."""
    total = 0.0
    for source, joint in zip(fusion.sources, source_joint_histograms(fusion), strict=True):
        merged = np.add.reduceat(np.add.reduceat(joint, range(255), 0), range(255), 1)
        apart = shannon_entropy(histogram(source)) + shannon_entropy(histogram(fusion.fused))
        total += apart - shannon_entropy(merged)
    return total


@variant(mi, "nestfuse", compares_with="nothing")
def _mi_nestfuse(fused: GreyImage) -> float:
    """Twice the entropy of F: the sources play no part. The NestFuse line of papers prints this."""
    return 2 * shannon_entropy(histogram(fused))


@metric("CE", "Cross entropy", citations=[VIFB], stacks="mean", range=UNBOUNDED, direction="lower")
def ce(fusion: Fusion) -> float:
    """Cross entropy: how far the histogram of F is from each source's, averaged, in bits.

        CE = (D(A, F) + D(B, F)) / 2
        D(S, F) = Σ pS log₂(pS / pF)

    pS and pF are histograms of 256 levels. The sum leaves out the levels that either image lacks,
    so it can be negative.

    >>> import fusionmetrics as fm
    >>> from skimage import data
    >>> a, b = data.camera(), data.moon()
    >>> round(fm.ce(a, b, fused=a // 2 + b // 2), 4)
    3.5986
    """
    fused, total = histogram(fusion.fused), 0.0
    for source in map(histogram, fusion.sources):
        both = (source > 0) & (fused > 0)
        total += np.sum(source[both] * np.log2(source[both] / fused[both]))
    return total / len(fusion.sources)


@metric(
    "Qmi",
    "Normalised mutual information",
    citations=[HOSSNY],
    stacks="sum",
    range=(0, 2),
    aliases=("nmi",),
)
def qmi(fusion: Fusion) -> float:
    """Normalised mutual information: each source's term of `mi`, divided by the entropies.

        Qmi = 2 (I(A, F) / (H(A) + H(F)) + I(B, F) / (H(B) + H(F)))

    H is entropy and I is mutual information, from histograms of 256 levels. Each image is first
    stretched to fill 0..255.

    >>> import fusionmetrics as fm
    >>> from skimage import data
    >>> a, b = data.camera(), data.moon()
    >>> round(fm.qmi(a, b, fused=a // 2 + b // 2), 4)
    0.5405
    """
    stretched = transformed(fusion, stretch)
    *sources, fused = (shannon_entropy(histogram(image)) for image in stretched.images)
    if fused == min(sources) == 0:
        raise Undefined("a source and the fused image are both constant")
    return 2 * sum(i / (h + fused) for i, h in zip(_informations(stretched), sources, strict=True))


nmi = qmi


@metric(
    "Qncie",
    "Nonlinear correlation information entropy",
    citations=[WANG],
    stacks="published",
    range=(0, 1),
)
def qncie(fusion: Fusion) -> float:
    """Nonlinear correlation information entropy: how much the three images have in common.

        Qncie = 1 + Σ (λ / 3) log₂(λ / 3) / 8

    λ are the eigenvalues of a 3×3 matrix over A, B and F. Its diagonal is 1, and its other entries
    are I(X, Y) / 8, where I is mutual information in bits. Each image is first stretched to fill
    0..255. Values crowd just above 0.8. For K sources, K + 1 replaces 3.

    >>> import fusionmetrics as fm
    >>> from skimage import data
    >>> a, b = data.camera(), data.moon()
    >>> round(fm.qncie(a, b, fused=a // 2 + b // 2), 4)
    0.8107
    """
    stretched = transformed(fusion, stretch)
    matrix = np.eye(len(fusion.images))  # only its lower triangle is read
    matrix[:-1, :-1] += _informations_between(stretched.sources) / BITS
    matrix[-1, :-1] = np.divide(_informations(stretched), BITS)
    return 1 - shannon_entropy(np.linalg.eigvalsh(matrix)) / BITS


@metric(
    "Qte",
    "Tsallis mutual information",
    citations=[CVEJIC],
    stacks="sum",
    range=(0, math.inf),
    aliases=("te",),
)
def qte(fusion: Fusion) -> float:
    """Tsallis mutual information between F and each source, summed.

        Qte = T(A, F) + T(B, F)
        T(S, F) = (1 − Σ p(s, f)^q / (p(s) p(f))^(q − 1)) / (1 − q),  q = 1.85

    The probabilities come from histograms of 256 levels. Each image is first stretched to fill
    0..255.

    >>> import fusionmetrics as fm
    >>> from skimage import data
    >>> a, b = data.camera(), data.moon()
    >>> round(fm.qte(a, b, fused=a // 2 + b // 2), 2)
    15.45
    """
    return _tsallis(fusion, swapped=False)


te = qte


@variant(qte, "liu", range=UNBOUNDED, citations=[LIU])
def _qte_liu(fusion: Fusion) -> float:
    """Looks each level up in the other image's histogram, as Liu's toolbox does."""
    return _tsallis(fusion, swapped=True)


def _tsallis(fusion: Fusion, swapped: bool) -> float:
    stretched, total = transformed(fusion, stretch), 0.0
    for source, counts in zip(stretched.sources, source_joint_histograms(stretched), strict=True):
        s, f = np.nonzero(counts.T if swapped else counts)
        joint = (counts[f, s] if swapped else counts[s, f]) / source.pixels.size
        independent = histogram(source)[s] * histogram(stretched.fused)[f]
        joint, independent = joint[independent > 0], independent[independent > 0]
        total += np.sum(joint * (joint / independent) ** (TSALLIS_ORDER - 1)) - 1
    return total / (TSALLIS_ORDER - 1)


@cached
def _informations(fusion: Fusion) -> list[float]:
    return [mutual_information(joint) for joint in source_joint_histograms(fusion)]


@cached
def _informations_between(sources: Sources) -> np.ndarray:
    """Of every two sources, below the diagonal of a matrix."""
    matrix = np.zeros((len(sources), len(sources)))
    for (column, first), (row, second) in combinations(enumerate(sources), 2):
        matrix[row, column] = mutual_information(joint_histogram(first, second))
    return matrix
