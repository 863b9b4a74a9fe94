# OLD NAME
# ruff: noqa: F401
from fusionmetrics.images.stored import StoredImage as Plane
from fusionmetrics.images.stored import reading
