# OLD NAME
# ruff: noqa: F401
from fusionmetrics.images.medical.grids import check_grids
