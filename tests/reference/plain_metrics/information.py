"""Entropy, and the metrics that are made from histograms."""

import numpy as np

from plain_metrics.blocks import rounded, stretch


def histogram(*images):
    """The probability of each grey level, or of each pair of levels."""
    levels = [rounded(x).ravel() for x in images]
    return np.histogramdd(levels, [np.arange(257)] * len(images))[0] / images[0].size


def entropy(*images):
    p = histogram(*images)
    return -np.sum(p[p > 0] * np.log2(p[p > 0]))


def information(x, y):
    return entropy(x) + entropy(y) - entropy(x, y)


def en(f):
    return entropy(f)


def mi(sources, f):
    return sum(information(s, f) for s in sources)


def mi_nats(sources, f):
    return mi(sources, f) * np.log(2)


def mi_vifb(sources, f):
    return mi_nats([stretch(s) for s in sources], stretch(f))


def mi_saturated(sources, f):
    return sum(entropy(s) + entropy(f) - entropy(s.clip(0, 254), f.clip(0, 254)) for s in sources)


def mi_nestfuse(f):
    return 2 * entropy(f)


def ce(sources, f):
    def divergence(ps, pf):
        both = (ps > 0) & (pf > 0)
        return np.sum(ps[both] * np.log2(ps[both] / pf[both]))

    return np.mean([divergence(histogram(s), histogram(f)) for s in sources])


def qmi(sources, f):
    *sources, f = map(stretch, (*sources, f))
    return 2 * sum(information(s, f) / (entropy(s) + entropy(f)) for s in sources)


def qncie(sources, f):
    images = [stretch(x) for x in (*sources, f)]
    matrix = np.array([[information(x, y) / 8 for x in images] for y in images])
    np.fill_diagonal(matrix, 1)
    shares = np.linalg.eigvalsh(matrix) / len(images)
    return 1 + np.sum(shares * np.log2(shares)) / 8


def tsallis(joint, independent, q=1.85):
    both = independent > 0
    return (1 - np.sum(joint[both] ** q / independent[both] ** (q - 1))) / (1 - q)


def qte(sources, f):
    *sources, f = map(stretch, (*sources, f))
    return sum(tsallis(histogram(s, f), np.outer(histogram(s), histogram(f))) for s in sources)


def qte_liu(sources, f):
    *sources, f = map(stretch, (*sources, f))
    return sum(tsallis(histogram(s, f), np.outer(histogram(f), histogram(s))) for s in sources)
