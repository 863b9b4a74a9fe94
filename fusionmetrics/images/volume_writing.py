# OLD NAME
# ruff: noqa: F401
from fusionmetrics._support.files import write_atomically
from fusionmetrics.images.medical.volumes import VOLUME_SUFFIXES, encode_volume


def write_volume(path, slices, like):  # type: ignore[no-untyped-def]
    write_atomically(path, encode_volume(path, slices, like))
