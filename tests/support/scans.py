"""Generated DICOM and NIfTI files. The patient is made up."""

import numpy as np
import pytest
from pictures import scene

pydicom = pytest.importorskip("pydicom", reason="needs the extra 'medical'")
nibabel = pytest.importorskip("nibabel", reason="needs the extra 'medical'")

PATIENT = {
    "PatientName": "Testperson^Zebedee",
    "PatientID": "PID4711X",
    "PatientBirthDate": "19470203",
    "InstitutionName": "Nowhere Infirmary",
    "SeriesDescription": "Zebedee head",
}
SERIES = "1.2.826.0.1.3680043.8.498.4711"
# This window shows -100..410 as 0..255, so that level k is the value 2k - 100.
WINDOW = {"WindowCenter": 155.5, "WindowWidth": 511}
# The grid of `save_series`, in NIfTI's terms.
AFFINE = np.array([[-0.5, 0, 0, 10], [0, -0.75, 0, 20], [0, 0, 2.0, -3], [0, 0, 0, 1]])


def stack(seed, count=3):
    return np.stack([scene(10 * seed + index) for index in range(count)])


def in_units(levels):
    return 2 * levels.astype(np.int16) - 100


def save_dicom(path, stored, colours="MONOCHROME2", **tags):
    file = pydicom.Dataset()
    file.SOPClassUID = pydicom.uid.CTImageStorage
    file.set_pixel_data(stored, colours, 8 * stored.itemsize)
    file.update({**PATIENT, "SeriesInstanceUID": SERIES, **tags})
    path.parent.mkdir(parents=True, exist_ok=True)
    file.save_as(path, enforce_file_format=True)
    return path


def save_series(folder, levels, *, x=-10.0, tags_of=lambda index: {}, **tags):
    """Names and instance numbers run against position, and each slice has its own rescaling."""
    for index, one in enumerate(levels):
        slope, intercept = (0.5, -1024) if index % 2 else (2, -100)
        own = {
            "RescaleSlope": slope,
            "RescaleIntercept": intercept,
            "InstanceNumber": len(levels) - index,
            "ImagePositionPatient": [x, -20.0, 2.0 * index - 3],
            "ImageOrientationPatient": [1, 0, 0, 0, 1, 0],
            "PixelSpacing": [0.75, 0.5],
        }
        stored = ((in_units(one) - intercept) / slope).astype(np.uint16)
        name = f"IM{len(levels) - index:04}"
        save_dicom(folder / name, stored, **own | WINDOW | tags | tags_of(index))
    return folder


def save_nifti(path, values, affine=AFFINE, **fields):
    volume = nibabel.Nifti1Image(values.T, affine)
    for name, value in fields.items():
        volume.header[name] = value
    path.parent.mkdir(parents=True, exist_ok=True)
    nibabel.save(volume, path)
    return path
