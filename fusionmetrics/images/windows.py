# OLD NAME
# ruff: noqa: F401
from fusionmetrics.images.medical.windows import Window
