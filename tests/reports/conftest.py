import pytest
from fonts import only_matplotlibs_fonts


@pytest.fixture(scope="module", autouse=True)
def same_fonts_on_every_machine():
    with only_matplotlibs_fonts():
        yield
