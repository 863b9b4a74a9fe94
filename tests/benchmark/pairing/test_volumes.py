"""DICOM, NIfTI and multi-page TIFF."""

import gzip
import pickle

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

PLAIN, WINDOWED = ReadOptions(), ReadOptions(window=tuple(WINDOW.values()))
CT, MRI = stack(1, 5), stack(2, 5)


def levels(dataset, role="a"):
    pairs = pickle.loads(pickle.dumps(dataset.pairs))
    return np.stack([getattr(pair, role).read().pixels for pair in pairs])


@pytest.fixture
def mri(tmp_path):
    return save_series(tmp_path / "mri", MRI)


def test_a_series_is_rescaled_windowed_and_ordered_by_position(tmp_path, mri):
    dataset = pair_sources(save_series(tmp_path / "p1_ct", CT), mri, PLAIN)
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
    np.testing.assert_array_equal(levels(pair_sources(ct, mri, PLAIN)), CT)


def test_one_window_serves_the_whole_volume(tmp_path, mri):
    ct = save_series(tmp_path / "ct", CT, tags_of=lambda index: {"WindowWidth": 511 - 100 * index})
    np.testing.assert_array_equal(levels(pair_sources(ct, mri, PLAIN)), CT)


def test_a_given_window_replaces_the_files(tmp_path, mri):
    ct = save_series(tmp_path / "ct", CT, WindowCenter=0, WindowWidth=9)
    for window in (WINDOWED.window, {"a": WINDOWED.window}):
        np.testing.assert_array_equal(levels(pair_sources(ct, mri, ReadOptions(window=window))), CT)


def test_without_positions_the_instance_number_orders(tmp_path, mri):
    ct = save_series(tmp_path / "ct", CT, ImagePositionPatient=None)
    np.testing.assert_array_equal(levels(pair_sources(ct, mri, PLAIN)), CT[::-1])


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
    np.testing.assert_array_equal(levels(pair_sources(ct, mri, PLAIN)), CT)


def test_colour_dicom(tmp_path):
    colour = scene(1, colour=True)
    np.testing.assert_array_equal(
        load_image(save_dicom(tmp_path / "x", colour, "RGB")).pixels, colour
    )


@pytest.mark.parametrize("name", ["ct.nii", "ct.nii.gz"])
def test_nifti_lies_on_the_same_grid_as_dicom(name, tmp_path, mri):
    ct = save_nifti(tmp_path / name, CT, scl_slope=2, scl_inter=-100, cal_min=-100, cal_max=410)
    assert nibabel.load(ct).get_fdata().max() == in_units(CT).max()
    np.testing.assert_array_equal(levels(pair_sources(ct, mri, PLAIN)), CT)


@pytest.mark.parametrize("name", ["ct.nii", "ct.tif"])
def test_a_volume_without_a_window_asks_for_one(name, tmp_path, mri):
    ct = (save if name == "ct.tif" else save_nifti)(tmp_path / name, in_units(CT))
    with pytest.raises(InputError, match=r"--data-range.*--window"):
        pair_sources(ct, mri, PLAIN)
    for options in (WINDOWED, ReadOptions(data_range=(-100, 410))):
        np.testing.assert_array_equal(levels(pair_sources(ct, mri, options)), CT)


def test_the_sixteen_bit_rule_is_judged_over_the_volume(tmp_path, mri):
    values = CT.astype(np.uint16) * 16
    with pytest.raises(InputError, match="reaches only"):
        pair_sources(save(tmp_path / "ct.tif", values), mri, PLAIN)
    values[-1] *= 16
    dataset = pair_sources(save(tmp_path / "ct.tif", values), mri, PLAIN)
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
        pair_sources(make(tmp_path / "ct"), mri, ReadOptions(fit="resize"))


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda p: save_series(p, CT, ImagePositionPatient=[0, 0, 0]), "two lie at one position"),
        (
            lambda p: save_series(p, CT, tags_of=lambda i: {"SeriesInstanceUID": f"1.{i % 2}"}),
            "more than one DICOM series",
        ),
        (lambda p: save_nifti(p / "x.nii", np.stack([CT, CT])), "several volumes"),
    ],
)
def test_what_is_not_one_volume_is_refused(make, message, tmp_path, mri):
    with pytest.raises(InputError, match=message):
        pair_sources(make(tmp_path / "ct"), mri, PLAIN)


@pytest.mark.parametrize("name", ["ct.nii", "ct.nii.gz", "ct.tif", "ct.dcm"])
def test_a_truncated_volume_is_named(name, tmp_path):
    writer = {"ct.tif": save, "ct.dcm": save_dicom}.get(name, save_nifti)
    path = writer(tmp_path / name, CT)
    path.write_bytes(path.read_bytes()[: path.stat().st_size * 2 // 3])
    with pytest.raises(InputError, match=f"{name}.*truncated"):
        levels(pair_sources(path, path, PLAIN))


def test_a_packed_volume_is_unpacked_once_and_again_when_it_changes(tmp_path, mri, monkeypatch):
    for volume in (CT, MRI):
        dataset = pair_sources(save_nifti(tmp_path / "ct.nii.gz", volume), mri, PLAIN)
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
    dataset = pair_sources(save_series(tmp_path / "p1_ct", CT), mri, WINDOWED)
    save_nifti(tmp_path / "results/volume/p1.nii", in_units(CT))
    for number, one in enumerate(CT, 1):
        save(tmp_path / f"results/slices/p1_{number}.png", one.astype(np.uint16) * 257)
    found = find_results(tmp_path / "results", dataset, WINDOWED)
    assert [results.label for results in found] == ["slices", "volume"]
    for results in found:
        np.testing.assert_array_equal([ref.read().pixels for ref in results.images.values()], CT)
    save(tmp_path / "results/slices/p1_0.png", CT[0])
    with pytest.raises(InputError, match="numbers slices from 0"):
        find_results(tmp_path / "results", dataset, WINDOWED)
