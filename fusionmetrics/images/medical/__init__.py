"""Scans and volumes: DICOM, NIfTI, windows, and the grid on which slices lie."""
