from functools import cache

import pytest
from formula_weights import checkpoint_for


@pytest.fixture(scope="session")
def checkpoint(tmp_path_factory):
    folder = tmp_path_factory.mktemp("checkpoints")
    return cache(lambda method: checkpoint_for(method, folder))
