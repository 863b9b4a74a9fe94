"""Networks on formula weights, against their plain statements in `plain_networks.py`."""

import numpy as np
import pytest
import torch
from pictures import scene
from plain_networks import PLAIN, tardal, tensors_of

from fusionmetrics.methods import methods


def assert_same(method, plain, weights, **options):
    declared = methods()[method]
    a, b = (scene(seed, (21, 30)) / 255 * declared.scale for seed in (0, 1))
    expected = plain(tensors_of(method), *(torch.tensor(x).float()[None, None] for x in (a, b)))
    fused = declared.function(a, b, weights=weights, **options)
    assert expected.std() > 0.01
    assert np.abs(fused - expected[0, 0].numpy()).max() < 1e-4 * np.ptp(fused)


@pytest.mark.parametrize("method", PLAIN)
def test_a_network_equals_its_plain_statement(method, checkpoint):
    assert_same(method, PLAIN[method], checkpoint(method))


def test_tardal_with_stored_statistics(checkpoint):
    def plain(*arguments):
        return tardal(*arguments, stored=True)

    assert_same("tardal", plain, checkpoint("tardal"), model="tardal+")
