"""Weights for every method that does not ship its own. What they give means nothing."""

import numpy as np
import scipy.io
from formula_weights import checkpoint_for, filling

from fusionmetrics.methods import methods
from fusionmetrics.methods.networks.siamese import SHIPPED_WEIGHTS
from fusionmetrics.methods.weights import WeightFile


def substitute_atoms(count=32):
    """In place of CSR's dictionary, and of unit length as its atoms are."""
    atoms = filling(0, (count, 8, 8), 1).astype(np.float32)
    return atoms / np.linalg.norm(atoms, axis=(1, 2), keepdims=True)


def substitute_weights(method, folder):
    """The options that make a method run without a download. Files are written in `folder`."""
    if not isinstance(methods()[method].weights, WeightFile):
        return {}
    if method == "cnn":
        return {"weights": SHIPPED_WEIGHTS}
    if method == "csr":
        scipy.io.savemat(folder / "dict.mat", {"D": substitute_atoms().transpose(1, 2, 0)})
        return {"weights": folder / "dict.mat"}
    return {"weights": checkpoint_for(method, folder)}
