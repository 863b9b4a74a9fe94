import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from shared_files import SHARED, needs

from fusionmetrics.benchmark.datasets import datasets, open_dataset
from fusionmetrics.images import load_image, through_jpeg
from fusionmetrics.methods import methods
from fusionmetrics.methods.levels import to_levels
from fusionmetrics.methods.transforms.matlab_svd import right_singular_vectors


@settings(max_examples=200)
@given(arrays(float, (6, 4), elements=st.sampled_from([0, 1 / 255, 0.5, 254 / 255, 1])))
def test_they_are_singular_vectors_whatever_the_rank(tall):
    vectors = right_singular_vectors(tall)
    np.testing.assert_allclose(vectors.T @ vectors, np.eye(4), atol=1e-12)
    lengths = np.linalg.norm(tall @ vectors, axis=0)
    np.testing.assert_allclose(lengths, np.linalg.svdvals(tall), atol=1e-12)


@needs("data/vifb", "published/vifb/fused")
@pytest.mark.parametrize("index", range(len(datasets()["vifb"].rows)))
def test_msvd_gives_what_matlab_gave_on_vifb(index):
    """One wrong sign costs 0.4 to 10 grey levels. VIFB fuses each colour channel on its own."""
    pair = open_dataset("vifb").pairs[index]
    a, b = np.broadcast_arrays(
        *(np.atleast_3d(ref.read().pixels) / 255 for ref in (pair.a, pair.b))
    )
    msvd = methods()["msvd"].function
    fused = np.dstack([msvd(a[..., c], b[..., c], signs="matlab") for c in range(a.shape[2])])
    published = load_image(SHARED / f"published/vifb/fused/{pair.id}_MSVD.jpg").pixels
    ours = np.atleast_3d(through_jpeg(to_levels(fused.squeeze(), 1, "plain")))
    assert np.abs(ours.astype(int) - np.atleast_3d(published)).mean() < 0.01
