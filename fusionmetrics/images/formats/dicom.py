# OLD NAME
# ruff: noqa: F401
from fusionmetrics.images.medical.dicom import are_one_series, series
