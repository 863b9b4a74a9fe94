"""DICOM, NIfTI and multi-page TIFF."""

import gzip
import pickle

import imagecodecs
import numpy as np
import pytest
from pictures import save, scene
from scans import (
    AFFINE,
    WINDOW,
    in_units,
    nibabel,
    pydicom,
    save_dicom,
    save_nifti,
    save_series,
    stack,
)

from fusionmetrics.benchmark.pairing import ReadOptions, find_results, pair_sources, read_dataset
from fusionmetrics.errors import InputError
from fusionmetrics.images import load_image
from fusionmetrics.images.formats import open_images
from fusionmetrics.images.medical.volumes import encode_volume
from fusionmetrics.images.stored import OpenedFile

PLAIN, WINDOWED = ReadOptions(), ReadOptions(window=tuple(WINDOW.values()))
CT, MRI = stack(1, 5), stack(2, 5)
CORONAL = {"ImageOrientationPatient": [1, 0, 0, 0, 0, -1]}


def levels(dataset, role="a"):
    pairs = pickle.loads(pickle.dumps(dataset.pairs))
    return np.stack([getattr(pair, role).read().pixels for pair in pairs])


@pytest.fixture
def mri(tmp_path):
    return save_series(tmp_path / "mri", MRI)


def test_a_series_is_rescaled_windowed_and_ordered_by_position(tmp_path, mri):
    dataset = pair_sources([save_series(tmp_path / "p1_ct", CT), mri], PLAIN)
    assert [(p.id, p.group) for p in dataset.pairs] == [(f"p1_00{n}", "p1") for n in range(1, 6)]
    np.testing.assert_array_equal(levels(dataset), CT)
    np.testing.assert_array_equal(levels(dataset, "b"), MRI)
    assert dataset.settings["window"]["a"] == {"p1": (-100, 410)}
    assert "centre 155.5, width 511" in dataset.notes[0]


def test_the_window_is_pydicoms(tmp_path):
    stored = scene(1).astype(np.int16) * 7 - 300
    tags = {"RescaleSlope": 1.5, "RescaleIntercept": -1024, "WindowWidth": [400, 2000]}
    path = save_dicom(tmp_path / "x.dcm", stored, WindowCenter=[40, 300], **tags)
    file = pydicom.dcmread(path)
    shown = pydicom.pixels.apply_windowing(pydicom.pixels.apply_rescale(stored, file), file)
    expected = 255 * (shown - shown.min()) / np.ptp(shown)
    np.testing.assert_allclose(load_image(path).pixels, expected, atol=1e-4)


def test_monochrome1_is_inverted(tmp_path, mri):
    ct = save_series(tmp_path / "ct", 255 - CT, colours="MONOCHROME1")
    np.testing.assert_array_equal(levels(pair_sources([ct, mri], PLAIN)), CT)


def test_one_window_serves_the_whole_volume(tmp_path, mri):
    ct = save_series(tmp_path / "ct", CT, tags_of=lambda index: {"WindowWidth": 511 - 100 * index})
    np.testing.assert_array_equal(levels(pair_sources([ct, mri], PLAIN)), CT)


def test_a_given_window_replaces_the_files(tmp_path, mri):
    ct = save_series(tmp_path / "ct", CT, WindowCenter=0, WindowWidth=9)
    for window in (WINDOWED.window, {"a": WINDOWED.window}):
        np.testing.assert_array_equal(
            levels(pair_sources([ct, mri], ReadOptions(window=window))), CT
        )


def test_without_positions_the_instance_number_orders(tmp_path, mri):
    ct = save_series(tmp_path / "ct", CT, ImagePositionPatient=None)
    np.testing.assert_array_equal(levels(pair_sources([ct, mri], PLAIN)), CT[::-1])


def test_frames_of_one_file(tmp_path, mri):
    def group(**sequences):
        holder = pydicom.Dataset()
        for name, tags in sequences.items():
            item = pydicom.Dataset()
            item.update(tags)
            setattr(holder, name, [item])
        return holder

    shared = group(
        FrameVOILUTSequence=WINDOW,
        PixelValueTransformationSequence={"RescaleSlope": 2, "RescaleIntercept": -100},
    )
    frames = [
        group(PlanePositionSequence={"ImagePositionPatient": [-10, -20, 5 - 2 * index]})
        for index in range(5)
    ]
    ct = save_dicom(
        tmp_path / "ct.dcm",
        CT[::-1].astype(np.uint16),
        SharedFunctionalGroupsSequence=[shared],
        PerFrameFunctionalGroupsSequence=frames,
    )
    np.testing.assert_array_equal(levels(pair_sources([ct, mri], PLAIN)), CT)


def test_colour_dicom(tmp_path):
    colour = scene(1, colour=True)
    np.testing.assert_array_equal(
        load_image(save_dicom(tmp_path / "x", colour, "RGB")).pixels, colour
    )


@pytest.mark.parametrize("name", ["ct.nii", "ct.nii.gz"])
def test_nifti_lies_on_the_same_grid_as_dicom(name, tmp_path, mri):
    ct = save_nifti(tmp_path / name, CT, scl_slope=2, scl_inter=-100, cal_min=-100, cal_max=410)
    assert nibabel.load(ct).get_fdata().max() == in_units(CT).max()
    np.testing.assert_array_equal(levels(pair_sources([ct, mri], PLAIN)), CT)


@pytest.mark.parametrize("name", ["ct.nii", "ct.tif"])
def test_a_volume_without_a_window_asks_for_one(name, tmp_path, mri):
    ct = (save if name == "ct.tif" else save_nifti)(tmp_path / name, in_units(CT))
    with pytest.raises(InputError, match=r"--data-range.*--window"):
        pair_sources([ct, mri], PLAIN)
    for options in (WINDOWED, ReadOptions(data_range=(-100, 410))):
        np.testing.assert_array_equal(levels(pair_sources([ct, mri], options)), CT)


def test_the_sixteen_bit_rule_is_judged_over_the_volume(tmp_path, mri):
    values = CT.astype(np.uint16) * 16
    with pytest.raises(InputError, match="reaches only"):
        pair_sources([save(tmp_path / "ct.tif", values), mri], PLAIN)
    values[-1] *= 16
    dataset = pair_sources([save(tmp_path / "ct.tif", values), mri], PLAIN)
    np.testing.assert_allclose(levels(dataset), values / 257, rtol=1e-7)
    assert len({pair.a.digest() for pair in dataset.pairs}) == 5


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda p: save_series(p, CT[:4]), "4 and 5 slices"),
        (lambda p: save_series(p, CT[:, :40]), "64×40 and 64×48"),
        (lambda p: save_series(p, CT, x=-8.0), "differ by 2 mm"),
        (lambda p: save_series(p, CT, PixelSpacing=[0.75, 0.51]), "spacing or orientation"),
        (lambda p: save_nifti(p / "x.nii", CT, AFFINE * [-1, 1, 1, 1]), "spacing or orientation"),
        (lambda p: save_nifti(p / "x.nii", CT, AFFINE * [1, 1, 2, 1]), "positions"),
    ],
)
def test_other_grids_are_refused_even_with_fit(make, message, tmp_path, mri):
    with pytest.raises(InputError, match=f"different grids.*{message}"):
        pair_sources([make(tmp_path / "ct"), mri], ReadOptions(fit="resize"))


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda p: save_series(p, CT, ImagePositionPatient=[0, 0, 0]), "two lie at one position"),
        (
            lambda p: save_series(p, CT, tags_of=lambda i: {"SeriesInstanceUID": f"1.{i % 2}"}),
            "more than one DICOM series",
        ),
        (
            lambda p: save_series(p, CT, tags_of=lambda i: CORONAL if i == 2 else {}),
            "mixed orientations.*IM0003",
        ),
        (lambda p: save_nifti(p / "x.nii", np.stack([CT, CT])), "several volumes"),
    ],
)
def test_what_is_not_one_volume_is_refused(make, message, tmp_path, mri):
    with pytest.raises(InputError, match=message):
        pair_sources([make(tmp_path / "ct"), mri], PLAIN)


@pytest.mark.parametrize("name", ["ct.nii", "ct.nii.gz", "ct.tif", "ct.dcm"])
def test_a_truncated_volume_is_named(name, tmp_path):
    writer = {"ct.tif": save, "ct.dcm": save_dicom}.get(name, save_nifti)
    path = writer(tmp_path / name, CT)
    path.write_bytes(path.read_bytes()[: path.stat().st_size * 2 // 3])
    with pytest.raises(InputError, match=f"{name}.*truncated"):
        levels(pair_sources([path, path], PLAIN))


def test_a_packed_volume_is_unpacked_once_and_again_when_it_changes(tmp_path, mri, monkeypatch):
    for volume in (CT, MRI):
        dataset = pair_sources([save_nifti(tmp_path / "ct.nii.gz", volume), mri], PLAIN)
        opened = []
        with monkeypatch.context() as patch:
            patch.setattr(
                gzip, "open", lambda path, o=opened: o.append(path) or gzip.GzipFile(path)
            )
            np.testing.assert_array_equal(levels(dataset), volume)
        assert len(opened) == 1


@pytest.mark.parametrize("pattern", ["{modality}/{patient}", "{patient}/{modality}"])
def test_a_dataset_of_series_is_grouped_by_volume(pattern, tmp_path):
    for patient in ("p1", "p2"):
        for modality, volume in (("CT", CT), ("MRI", MRI)):
            save_series(tmp_path / pattern.format(modality=modality, patient=patient), volume)
    dataset = read_dataset(tmp_path, PLAIN)
    assert [pair.group for pair in dataset.pairs] == ["p1"] * 5 + ["p2"] * 5
    np.testing.assert_array_equal(levels(dataset, "b"), [*MRI, *MRI])


def test_results_come_as_volumes_or_as_slices(tmp_path, mri):
    dataset = pair_sources([save_series(tmp_path / "p1_ct", CT), mri], WINDOWED)
    save_nifti(tmp_path / "results/volume/p1.nii", in_units(CT))
    for number, one in enumerate(CT, 1):
        save(tmp_path / f"results/slices/p1_{number}.png", one.astype(np.uint16) * 257)
    for label in ("slices", "volume"):
        (results,) = find_results(tmp_path / "results", dataset, WINDOWED, label)
        np.testing.assert_array_equal([ref.read().pixels for ref in results.images.values()], CT)
    save(tmp_path / "results/slices/p1_0.png", CT[0])
    with pytest.raises(InputError, match="numbers slices from 0"):
        find_results(tmp_path / "results", dataset, WINDOWED)


@pytest.mark.parametrize("name", ["ct.nii", "ct.nii.gz"])
def test_a_rewritten_volume_is_new_though_its_time_stamps_are_not(name, tmp_path, mri, monkeypatch):
    monkeypatch.setattr(OpenedFile, "stamp", lambda file: ())
    digests = set()
    for volume in (CT, MRI):
        dataset = pair_sources([save_nifti(tmp_path / name, volume), mri], PLAIN)
        np.testing.assert_array_equal(levels(dataset), volume)
        digests.add(dataset.pairs[0].a.digest())
    assert len(digests) == 2


def spect(path, step, x=-10):
    detector = pydicom.Dataset()
    detector.ImagePositionPatient = [x, -20, -3 if step > 0 else 5]
    detector.ImageOrientationPatient = [1, 0, 0, 0, 1, 0]
    tags = {
        "SpacingBetweenSlices": step,
        "SliceVector": [1, 2, 3, 4, 5],
        "PixelSpacing": [0.75, 0.5],
    }
    frames = CT if step > 0 else CT[::-1]
    return save_dicom(path, frames, DetectorInformationSequence=[detector], **tags)


@pytest.mark.parametrize("step", [2, -2])
def test_spect_slices_lie_where_the_detector_says(step, tmp_path, mri):
    dataset = pair_sources([spect(tmp_path / "nm.dcm", step), mri], PLAIN)
    np.testing.assert_array_equal(levels(dataset), CT)
    written = encode_volume(tmp_path / "f.nii", list(CT), [pair.a.stored for pair in dataset.pairs])
    np.testing.assert_allclose(nibabel.Nifti1Image.from_bytes(written).affine, AFFINE)
    with pytest.raises(InputError, match="differ by 3 mm"):
        pair_sources([spect(tmp_path / "nm.dcm", step, x=-7), mri], PLAIN)


@pytest.mark.parametrize(("unit", "per_mm"), [("micron", 1000), ("meter", 0.001)])
def test_nifti_keeps_its_unit_and_is_compared_in_millimetres(unit, per_mm, tmp_path, mri):
    affine = np.diag([per_mm] * 3 + [1]) @ AFFINE
    code = nibabel.nifti1.unit_codes.code[unit]
    dataset = pair_sources(
        [save_nifti(tmp_path / "x.nii", CT, affine, xyzt_units=code), mri], PLAIN
    )
    content = encode_volume(tmp_path / "f.nii", list(CT), [pair.a.stored for pair in dataset.pairs])
    written = nibabel.Nifti1Image.from_bytes(content)
    assert written.header.get_xyzt_units()[0] == unit
    np.testing.assert_allclose(written.affine, affine, rtol=1e-6)


@pytest.mark.parametrize(("bits", "widen"), [(8, 1), (16, 257)])
def test_a_palette_has_the_depth_that_its_descriptor_says(bits, widen, tmp_path):
    palette = np.random.default_rng(0).integers(0, 256, (256, 3))
    tags = {}
    for colour, entries in zip(("Red", "Green", "Blue"), palette.T, strict=True):
        tags[f"{colour}PaletteColorLookupTableDescriptor"] = [256, 0, bits]
        tags[f"{colour}PaletteColorLookupTableData"] = (entries * widen).astype("<u2").tobytes()
    path = save_dicom(tmp_path / "x.dcm", CT[0], "PALETTE COLOR", **tags)
    np.testing.assert_array_equal(load_image(path).pixels, palette[CT[0]])


@pytest.mark.parametrize("padding", [-2000, 30000])
def test_padding_is_black_and_no_data(padding, tmp_path):
    stored, expected = in_units(CT[0]) + 1024, CT[0].copy()
    stored[:9], expected[:9] = padding, 0
    path = save_dicom(tmp_path / "x.dcm", stored, RescaleIntercept=-1024, **WINDOW)
    file = pydicom.dcmread(path)
    file.add_new("PixelPaddingValue", "SS", padding)
    file.save_as(path)
    for data_range in (None, (-100, 410)):
        np.testing.assert_array_equal(load_image(path, data_range).pixels, expected)


def test_a_sigmoid_window_is_not_applied_as_a_linear_one(tmp_path, mri):
    with pytest.raises(InputError, match="no linear window"):
        pair_sources([save_series(tmp_path / "ct", CT, VOILUTFunction="SIGMOID"), mri], PLAIN)


def lossless_jpeg(frame):
    return imagecodecs.jpeg8_encode(frame, lossless=True, bitspersample=16)


@pytest.mark.parametrize(
    ("syntax", "encode", "offset", "error"),
    [
        ("JPEGLosslessSV1", lossless_jpeg, 0, 0),
        ("JPEGLossless", lossless_jpeg, -1000, 0),
        ("JPEGLSLossless", imagecodecs.jpegls_encode, 0, 0),
        ("JPEGLSLossless", imagecodecs.jpegls_encode, -1000, 0),
        ("JPEGExtended12Bit", lambda x: imagecodecs.jpeg8_encode(x, 100, bitspersample=12), 0, 2),
        ("JPEG2000Lossless", lambda x: imagecodecs.jpeg2k_encode(x, codecformat="j2k"), 0, 0),
        ("DeflatedExplicitVRLittleEndian", None, 0, 0),
    ],
)
def test_compressed_dicom(syntax, encode, offset, error, tmp_path):
    values = (CT.astype(int) * 16 + offset).astype(np.int16 if offset else np.uint16)
    path = save_dicom(tmp_path / "x.dcm", values)
    file = pydicom.dcmread(path)
    file.file_meta.TransferSyntaxUID = getattr(pydicom.uid, syntax)
    if encode:
        frames = [bytes(encode(frame)) for frame in values.view(np.uint16)]
        file.PixelData = pydicom.encaps.encapsulate(frames)
    file.save_as(path)
    decoded = np.stack([one.values() for one in open_images(path)])
    np.testing.assert_allclose(decoded.astype(int), values, atol=error, rtol=0)
