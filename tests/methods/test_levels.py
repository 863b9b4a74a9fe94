import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from fusionmetrics.methods.levels import to_levels


def test_the_stretches_round_as_their_names_say():
    values = np.array([0.25, 0.3, 0.5, 0.75])  # 0, 25.5, 127.5 and 255 once stretched
    assert to_levels(values + 1e-4 * (values == 0.3), 1, "stretch").tolist() == [0, 26, 128, 255]
    assert to_levels(values, 1, "stretch-floor").tolist() == [0, 25, 127, 255]
    assert to_levels(values, 1, "stretch-floor-eps").tolist() == [0, 25, 127, 254]


@given(st.floats(-1, 1), st.floats(1e-3, 2), st.sampled_from([255, 4095, 65535]))
def test_stretch_floor_reaches_black_and_white(low, spread, top):
    assert to_levels(np.array([low, low + spread]), 1, "stretch-floor", top).tolist() == [0, top]
