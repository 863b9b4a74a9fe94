import unicodedata
from pathlib import PurePosixPath, PureWindowsPath

from hypothesis import example, given
from hypothesis import strategies as st

from fusionmetrics._support.file_names import file_names


def test_ordinary_names_stay_as_they_are():
    names = ["adf", "nsst-sf-pcnn", "dwt[levels=3]", "My method", "融合", "0.5"]
    assert list(file_names(names).values()) == names


@given(st.sets(st.text("aA./\\_~ é\u0301e\0:") | st.text(), max_size=12))
@example(
    {"..", ".", "", "CON", "nul.txt", "C:", "a/b", "a_b", "é", "e\u0301", "融" * 99, "融" * 98}
)
def test_every_name_is_one_safe_part_and_none_collide(names):
    found = list(file_names(names).values())
    assert len({unicodedata.normalize("NFC", name).lower() for name in found}) == len(names)
    for name in found:
        assert PurePosixPath(name).parts == PureWindowsPath(name).parts == (name,)
        assert name == name.strip(". ") and "\0" not in name
        assert name.partition(".")[0].upper() not in ("CON", "NUL")
        assert len(f"{name}.png".encode()) <= 143  # the limit of eCryptfs, the lowest in use
