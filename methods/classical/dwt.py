"""Fusion in the wavelet domain."""

from typing import TYPE_CHECKING, Annotated

import numpy as np

from fusionmetrics.citations import Citation
from fusionmetrics.errors import InputError
from fusionmetrics.methods.options import Levels
from fusionmetrics.methods.registry import declare
from fusionmetrics.methods.transforms.selection import Selection, select

if TYPE_CHECKING:
    from pywt import Wavelet


def wavelet_name(name: str) -> str:
    """The name of a discrete wavelet, as PyWavelets spells it."""
    import pywt

    spelled = str(name).lower()
    # The taps of dmey only approximate a wavelet: its inverse does not give an image back.
    if spelled == "dmey" or spelled not in pywt.wavelist(kind="discrete"):
        raise InputError(
            f"The option wavelet cannot be {name!r}. Give one such as haar, db2, sym4, coif1 or "
            "bior2.2: any in pywt.wavelist(kind='discrete') but dmey, which has no exact inverse."
        )
    return spelled


@declare(
    "dwt",
    label="DWT",
    citation=Citation(
        "Li, H. and Manjunath, B. S. and Mitra, S. K.",
        1995,
        "Multisensor Image Fusion Using the Wavelet Transform",
        "Graphical Models and Image Processing",
        volume=57,
        number=3,
        pages="235-245",
    ),
    scale=255,
)
def dwt(
    a: np.ndarray,
    b: np.ndarray,
    *,
    wavelet: Annotated[str, wavelet_name] = "haar",
    levels: Levels = 4,
    rule: Selection = "consistency",
) -> np.ndarray:
    """The mean of the wavelet approximations, with details selected by `rule`.

    Args:
        wavelet: Any discrete wavelet of PyWavelets but `dmey`, such as `db2`, `sym4` or `bior2.2`.
    """
    import pywt

    if levels == 0:
        return (a + b) / 2
    filters = _filter_bank(wavelet)
    (low_a, details_a), (low_b, details_b) = (pywt.dwt2(x, filters, "symmetric") for x in (a, b))
    low = dwt(low_a, low_b, wavelet=wavelet, levels=levels - 1, rule=rule)
    details = [select(x, y, rule) for x, y in zip(details_a, details_b, strict=True)]
    return pywt.idwt2((low, details), filters, "symmetric")[: a.shape[0], : a.shape[1]]


def _filter_bank(wavelet: str) -> "Wavelet":
    """The wavelet without its factors of 1/√2, whose rounding would decide Haar's many ties."""
    import pywt

    taps = np.array(pywt.Wavelet(wavelet_name(wavelet)).filter_bank) / np.sqrt(0.5)
    analysis, synthesis = taps[:2] / 2, taps[2:]
    return pywt.Wavelet(wavelet, filter_bank=[*analysis, *synthesis])
