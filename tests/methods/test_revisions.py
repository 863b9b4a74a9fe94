"""A built-in method's results change only together with its `revision`.

The files in `pins/` are a pin of our own output on synthetic images. They show that nothing has
changed, not that anything is right. Those of revision 1 were made with version 0.1.0, where it had
the method and the option. A method whose weights are not shipped runs on substitute weights, so
its pinned images mean nothing.

After a change that is meant, raise the method's `revision`. Then, as for a new method, run

    RENEW_PINS=1 pytest tests/methods/test_revisions.py

which adds what is missing, and never replaces an image of the present revision.
"""

import os
from pathlib import Path

import numpy as np
import pytest
from substitute_weights import substitute_weights

from fusionmetrics.methods import fuse, methods

PINS = Path(__file__).with_name("pins")
BUILT_IN = {id: method for id, method in methods().items() if method.builtin}

# Options that lead through other code. The signs of msvd[signs=raw] depend on the machine.
OPTIONS = {
    "cddfuse": ["model=ivf-medical", "model=mif"],
    "cnn": ["pyramid=contrast"],
    "csr": ["mode=multifocus"],
    "dct": ["rule=block"],
    "densefuse": ["output=stretch"],  # its substitute weights give much that is clipped
    "dwt": ["rule=max", "wavelet=db2"],
    "grpafusion": ["variant=no-gradient-residual", "variant=no-psa", "variant=global-average"],
    "ifcnn": ["model=mean,normalise=true", "model=sum"],
    "lp": ["rule=max"],
    "lsist-cnn": ["cnn=false,pca=false,inverse=false,energy=false", "shearlet=false,guided=false"],
    "msvd": ["signs=matlab,odd=enlarge,output=stretch"],
    "swinfusion": ["output=stretch"],  # likewise
    "u2fusion": ["order=ir-first"],
}


def read(file):
    with np.load(file) as images:
        return dict(images)


def results_of(id, folder):
    """From a grey 8-bit pair, and from a 16-bit pair of which one is in colour."""
    cases = [(id, "8-bit"), (id, "16-bit")]
    cases += [(f"{id}[{options}]", "16-bit") for options in OPTIONS.get(id, [])]
    sources, common = read(PINS / "sources.npz"), substitute_weights(id, folder)
    if BUILT_IN[id].min_size > min(sources["a 8-bit"].shape):
        common["pad"] = BUILT_IN[id].min_size
    return {
        f"{spec} {depth}": fuse(spec, sources[f"a {depth}"], sources[f"b {depth}"], **common)
        for spec, depth in cases
    }


def agree(fused, pinned):
    """Whether they differ by no more than another processor's or library's rounding explains.

    That moves a 16-bit value by a few levels, and now and then tips an 8-bit value over a half.
    """
    if (fused.shape, fused.dtype) != (pinned.shape, pinned.dtype):
        return False
    noise = 0 if pinned.dtype == np.uint8 else 8
    return np.mean(np.abs(fused.astype(int) - pinned) > noise) <= 0.005


@pytest.mark.parametrize("id", BUILT_IN)
def test_results_are_those_of_the_declared_revision(id, tmp_path):
    file = PINS / f"{id}.revision-{BUILT_IN[id].revision}.npz"
    results, pinned = results_of(id, tmp_path), read(file) if file.exists() else {}
    if os.environ.get("RENEW_PINS") and results.keys() - pinned.keys():
        for older in PINS.glob(f"{id}.revision-*.npz"):
            older.unlink()
        pinned = results | pinned
        np.savez_compressed(file, **pinned)
    assert results.keys() <= pinned.keys(), "Not pinned yet. Run this test with RENEW_PINS=1."
    changed = [case for case, fused in results.items() if not agree(fused, pinned[case])]
    assert not changed, "If that is meant, raise the method's revision and use RENEW_PINS=1."


@pytest.mark.parametrize(
    ("id", "constant", "value"),
    [("adf", "_RATE", 0.151), ("gtf", "_TV_WEIGHT", 4.02), ("cnn", "_MATCH_THRESHOLD", 0.61)],
)
def test_a_small_change_is_noticed(id, constant, value, monkeypatch, tmp_path):
    monkeypatch.setattr(f"fusionmetrics.methods.classical.{id}.{constant}", value)
    monkeypatch.delenv("RENEW_PINS", raising=False)
    with pytest.raises(AssertionError, match="raise the method's revision"):
        test_results_are_those_of_the_declared_revision(id, tmp_path)
