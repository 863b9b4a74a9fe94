"""Against the images that the authors' MATLAB programs made under GNU Octave 7."""

import json

import numpy as np
import plain_fusion as plain
import pytest
from reference_pairs import HARVARD, needs_references, needs_sources, reference, sources
from shared_files import SHARED, needs

from fusionmetrics.methods import fuse, methods
from fusionmetrics.methods.classical import adf, csr, msvd
from fusionmetrics.methods.transforms.sparse_coding import encode
from fusionmetrics.methods.transforms.tikhonov import tikhonov_split

pytestmark = needs_sources

EVERY_PAIR = [*range(1, 22), HARVARD]
OPPOSITE_SIGNS = {4, 5, 6, 12, 18, 21}


def slow(*values):
    return pytest.param(*values, marks=pytest.mark.slow)


@needs_references
@pytest.mark.parametrize(
    ("method", "folder", "pairs"),
    [
        ("adf", "ADF", EVERY_PAIR),
        ("msvd[signs=raw]", "MSVD", EVERY_PAIR),
        ("msvd[signs=raw,output=stretch]", "MSVD-stretch", EVERY_PAIR),
        ("msvd", "MSVD", sorted(set(EVERY_PAIR) - OPPOSITE_SIGNS)),
        ("lp", "LP", [1, 11, HARVARD]),
        ("gff", "GFF", [1, HARVARD]),
        ("gtf", "GTF", [1, HARVARD]),
    ],
)
def test_every_pixel_is_equal(method, folder, pairs):
    for pair in pairs:
        np.testing.assert_array_equal(fuse(method, *sources(pair)), reference(folder, pair))


@needs_references
@pytest.mark.parametrize(
    ("folder", "statement"),
    [
        ("ADF", plain.adf),
        ("MSVD", lambda a, b: 255 * plain.msvd(a / 255, b / 255, aligned=False)),
        ("LP", lambda a, b: plain.lp(a, b, 4, plain.consistency)),
        ("GFF", plain.gff),
        ("GTF", plain.gtf),
    ],
)
def test_the_plain_statements_give_the_authors_images_too(folder, statement):
    """They stand in for those images wherever these cannot be had."""
    fused = statement(*(x.astype(float) for x in sources(1)))
    np.testing.assert_array_equal(plain.quantise(fused), reference(folder, 1))


@needs_references
@needs("weights/CNN/cnnmodel.mat", "weights/CSR/dict.mat")
@pytest.mark.parametrize(
    ("method", "folder", "pair"),
    [
        ("cnn", "CNN", 1),
        ("cnn", "CNN", HARVARD),
        ("csr", "CSR", 1),
        slow("csr", "CSR", HARVARD),
        slow("csr[mode=multifocus]", "CSR-multifocus", 1),
        ("csr[mode=multifocus]", "CSR-multifocus", HARVARD),
    ],
)
def test_float32_methods_agree_but_for_rounding(method, folder, pair):
    difference = np.abs(fuse(method, *sources(pair)).astype(int) - reference(folder, pair))
    assert np.mean(difference > 0) <= 0.002
    assert difference.mean() < 0.01


@needs("weights/CSR/dict.mat")
@pytest.mark.slow
@pytest.mark.parametrize(("pair", "steps"), [(1, [105, 111]), (HARVARD, [210, 132])])
def test_csr_takes_the_authors_number_of_steps(pair, steps):
    atoms = csr.read_dictionary(methods()["csr"].weights.path())
    assert [encode(atoms, tikhonov_split(x / 255)[1])[1] for x in sources(pair)] == steps


@pytest.mark.parametrize(("pair", "first"), [(1, 0.0137), (11, -0.3710), (HARVARD, -0.0576)])
def test_adf_keeps_negative_weights(pair, first):
    details = [x - adf.base_layer(x.astype(float)) for x in sources(pair)]
    np.testing.assert_allclose(adf.detail_weights(*details), [first, 1 - first], atol=5e-5)


@needs("reference/classical/msvd-bases.json")
@pytest.mark.parametrize("pair", [1, 4, 12])
def test_lapack_here_picks_the_signs_that_octave_did(pair):
    stored = json.loads((SHARED / "reference/classical/msvd-bases.json").read_text())[f"{pair:02}"]
    bases = msvd.bases(*(msvd.block_vectors(x / 255) for x in sources(pair)), "raw")
    np.testing.assert_allclose(bases, [stored["U_A"], stored["U_B"]], atol=1e-8)


@needs_references
def test_aligned_msvd_departs_from_the_reference_where_it_lost_a_band():
    difference = np.abs(fuse("msvd", *sources(5)).astype(int) - reference("MSVD", 5))
    assert 1 < difference.mean() < 5
