"""Pairing the sources, in the layouts in which datasets come."""

import pickle
import shutil

import numpy as np
import pytest
from links import link
from pictures import save, save_all, scene
from shared_files import SHARED, needs

from fusionmetrics.benchmark.pairing import ReadOptions, pair_sources, read_dataset
from fusionmetrics.errors import InputError
from fusionmetrics.images.stored import StoredImage

PLAIN = ReadOptions()


def paired(dataset, root):
    return [
        (pair.id, *(source.path.relative_to(root).as_posix() for source in (pair.a, pair.b)))
        for pair in dataset.pairs
    ]


# The patterns of A's path, of B's, and of the id; and the files that lie around them.
LAYOUTS = {
    "TNO, one folder": ("IV_images/IR{}.png", "IV_images/VIS{}.png", "{}", []),
    "TNO, flat": ("IR{}.png", "VIS{}.png", "{}", ["overview.png"]),
    "TNO, two folders": ("ir/{:02}.png", "vi/{:02}.png", "{:02}", ["fused/01.png"]),
    "TNO, FusionGAN": ("Test_ir/{}.bmp", "Test_vi/{}.bmp", "{}", ["Train_ir/1.bmp"]),
    "TNO, prefixes": ("Inf/IR{}.png", "Vis/VIS{:02}.PNG", "{}", []),
    "TNO, by scene": ("scene{}/IR.bmp", "scene{}/VIS.bmp", "scene{}", []),
    "RoadScene": (
        "cropinfrared/FLIR_{:05}.jpg",
        "crop_LR_visible/FLIR_{:05}.jpg",
        "FLIR_{:05}",
        ["crop_HR_visible/FLIR_00001.jpg", "infrared/FLIR_00001.jpg"],
    ),
    "MSRS": (
        "test/ir/{:05}D.png",
        "test/vi/{:05}D.png",
        "{:05}D",
        [
            "test/Segmentation_labels/00001D.png",
            *(
                f"{part}/{source}/7N.png"
                for part in ("train", "detection")
                for source in ("ir", "vi")
            ),
        ],
    ),
    "M3FD": ("M3FD_Fusion/Ir/{:05}.png", "M3FD_Fusion/Vis/{:05}.png", "{:05}", []),
    "LLVIP": (
        "infrared/test/19{:04}.jpg",
        "visible/test/19{:04}.jpg",
        "19{:04}",
        ["infrared/train/010001.jpg", "visible/train/010001.jpg"],
    ),
    "Harvard": ("CT-MRI/CT/2{:03}.png", "CT-MRI/MRI/2{:03}.png", "2{:03}", []),
    "Harvard, PET": ("PET-MRI/test/PET/{}.png", "PET-MRI/test/MRI/{}.png", "{}", []),
    "VIFB": ("input/IR/car{}.jpg", "input/VI/car{}.jpg", "car{}", ["output/fused/car1_ADF.jpg"]),
    "Lytro": (
        "lytro-{:02}-A.jpg",
        "lytro-{:02}-B.jpg",
        "lytro-{:02}",
        [f"Fusion Series/lytro-01-{letter}.jpg" for letter in "ABC"],
    ),
    "Lytro, two folders": ("A/lytro-{:02}-A.jpg", "B/lytro-{:02}-B.jpg", "lytro-{:02}", []),
    "suffixes": ("thermal/19{:04}_ir.png", "rgb/19{:04}_vi.jpg", "19{:04}", []),
    "zeros and extensions": ("ir/{}.png", "vis/{:03}.bmp", "{}", []),
    "unknown folder names": ("left/left_{}.png", "right/right_{}.png", "{}", ["gt/1.png"]),
    "sequences": ("ir/road/{}.png", "vi/road/{}.png", "road/{}", []),
    "a sequence folder": ("road/infrared/{}.png", "road/visible/{}.png", "{}", []),
    "numbered": ("c_{:02}_1.tif", "c_{:02}_2.tif", "c_{:02}", ["overview.png"]),
    "numbered from 0": ("input/{}-0.png", "input/{}-1.png", "{}", ["output/1-0.png"]),
    "numbered, by scene": ("s{}/img_1.png", "s{}/img_2.png", "s{}", []),
    "numbered, two folders": ("source_1/{}_1.png", "source_2/{}_2.png", "{}", []),
    "any names": ("over/img_{:03}_o.png", "under/pic{}u.jpg", "{:03}", []),
    "any names, by split": ("test_x/{}.png", "test_y/{}.png", "{}", ["train_x/1.png"]),
    "named after fusion": ("fusion_ir/{}.png", "fusion_vi/{}.png", "{}", ["fused/1.png"]),
    "beside two methods": (
        "input/ir/{}.png",
        "input/vi/{}.png",
        "{}",
        [f"output/{method}/{n}.png" for method in ("ADF", "GFF") for n in "12"],
    ),
    "Chinese": ("红外/场景 {}.png", "可见光/场景 {}.png", "场景 {}", []),
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_layouts_are_recognised_without_flags(layout, tmp_path):
    a, b, pair_id, others = LAYOUTS[layout]
    expected = [(pair_id.format(n), a.format(n), b.format(n)) for n in range(1, 13)]
    save_all(tmp_path, [name for _, *names in expected for name in names] + others)
    for stray in ("Thumbs.db", "._1.png", ".DS_Store", "notes.txt", "README"):
        (tmp_path / expected[0][1]).with_name(stray).write_bytes(b"\0\5\26\7")
    assert paired(read_dataset(tmp_path, PLAIN), tmp_path) == expected


REAL = ["tno21", "roadscene", "vifb", "harvard-ct-mri"]


@pytest.mark.parametrize("name", [pytest.param(n, marks=needs(f"data/{n}")) for n in REAL])
def test_real_layouts_pair_as_their_manifests_say(name, tmp_path):
    for folder in (SHARED / "data" / name).glob("*/"):
        link(tmp_path / folder.name, folder)
    found, listed = (
        {(pair.a.path.resolve(), pair.b.path.resolve()) for pair in dataset.pairs}
        for dataset in (read_dataset(p, PLAIN, "all") for p in (tmp_path, SHARED / "data" / name))
    )
    assert found == listed


def test_patients_called_a_and_b_are_not_the_two_sources(tmp_path):
    save_all(tmp_path, [f"patient_{p}/{m}.png" for p in "AB" for m in ("ct", "mr")])
    assert paired(read_dataset(tmp_path, PLAIN), tmp_path) == [
        (f"patient_{p}", f"patient_{p}/ct.png", f"patient_{p}/mr.png") for p in "AB"
    ]


def test_splits(tmp_path):
    save_all(tmp_path, [f"{s}/{m}/1.png" for s in ("train", "test", "val") for m in ("ir", "vi")])
    default = read_dataset(tmp_path, PLAIN)
    assert [pair.split for pair in default.pairs] == ["test"]
    assert "train (1)" in default.notes[0]
    assert read_dataset(tmp_path, PLAIN, "Validation").pairs[0].a.path.parts[-3] == "val"
    every = read_dataset(tmp_path, PLAIN, "all")
    assert [pair.id for pair in every.pairs] == ["test/1", "train/1", "validation/1"]
    with pytest.raises(InputError, match=r"no split 'dev'.*train"):
        read_dataset(tmp_path, PLAIN, "dev")


def test_files_without_a_partner_are_named_and_shift_nothing(tmp_path):
    save_all(tmp_path, ["ir/a.png", "ir/c.png", "ir/x_a.png", "vi/b.png", "vi/c.png", "vi/x_b.png"])
    save_all(tmp_path, ["ir/d.png", "vi/d.png"])
    dataset = read_dataset(tmp_path, PLAIN)
    assert [pair.id for pair in dataset.pairs] == ["c", "d"]
    assert all(name in " ".join(dataset.notes) for name in ("ir/a.png", "vi/b.png", "x_a", "x_b"))


def test_names_that_differ_only_in_zeros_can_both_be_pairs(tmp_path):
    save_all(tmp_path, ["ir/1.png", "ir/01.png", "vi/1.bmp", "vi/01.bmp"])
    pairs = read_dataset(tmp_path, PLAIN).pairs
    assert sorted((pair.a.path.stem, pair.b.path.stem) for pair in pairs) == [
        ("01",) * 2,
        ("1",) * 2,
    ]


@pytest.mark.parametrize(
    ("names", "message"),
    [
        (["ir/1.png", "ir/1.bmp", "vi/1.png"], r"more than one candidate.*1\.bmp.*1\.png"),
        (["ir/1.png", "vi/01.png", "vi/1.png"], r"more than one candidate.*01\.png"),
        (["ir/1.png", "ir/IR1.png", "vi/1.png"], "more than one candidate"),
        (["IR1.png", "VIS1.png", "VIS01.bmp"], "more than one candidate"),
        (["ir/dock.png", "ir/field.png", "vi/1.png", "vi/2.png"], "never by position"),
        (["CT/1.png", "PET/1.png", "MRI/1.png"], "More than one folder"),
        (
            [f"{m}/{n}.png" for m in ("x/ir", "x/vi", "y/CT", "y/MRI") for n in "12"],
            "several datasets",
        ),
        (["s-A.png", "s-B.png", "s-C.png", "s-C.bmp"], r"more than one candidate.*s-C\.bmp"),
        (["s_1.png", "s_2.png", "s_4.png"], r"not numbered 1, 2, 3.*s_4\.png"),
        (["x/1.png", "y/1.png", "z/1.png"], "do not say what they hold: x, y, z. If each"),
        (["x/x_1.png", "x/x_2.png", "y/y_1.png", "y/y_2.png"], "two sources, or two scenes"),
        (
            [f"{s}/{name}" for s in "xy" for name in ("ir/1.png", "ir/1.bmp", "vi/1.png")],
            r"each of 2 pairs:\n.*x.ir.1\.bmp.*\n.*y.ir.1\.bmp",
        ),
        (["1.png", "2.png"], "Found no pairs"),
        (["ir/1.png", "fused/1.png"], "Found no pairs"),
    ],
)
def test_doubtful_folders_are_refused(names, message, tmp_path):
    with pytest.raises(InputError, match=message):
        read_dataset(save_all(tmp_path, names), PLAIN)


def test_one_folder_given_twice(tmp_path):
    mixed = save_all(tmp_path / "mixed", ["IR1.png", "VIS1.png"])
    assert paired(pair_sources([mixed, mixed], PLAIN), mixed) == [("1", "IR1.png", "VIS1.png")]
    plain = save_all(tmp_path / "plain", ["1.png", "2.png"])
    for other in (plain, shutil.copytree(plain, tmp_path / "copy")):
        with pytest.raises(InputError, match="same image in every pair"):
            pair_sources([plain, other], PLAIN)
    assert "same image in 1" in pair_sources([plain / "1.png", plain / "1.png"], PLAIN).notes[0]
    numbered = save_all(tmp_path / "numbered", ["x_1.png", "x_2.png"])
    assert paired(pair_sources([numbered, numbered], PLAIN), numbered) == [
        ("x", "x_1.png", "x_2.png")
    ]


def test_a_window_must_apply_to_something(tmp_path):
    save_all(tmp_path, ["ir/1.png", "vi/1.png"])
    assert read_dataset(tmp_path, ReadOptions(window={"fused": (40, 80)})).pairs
    with pytest.raises(InputError, match="neither source"):
        read_dataset(tmp_path, ReadOptions(window=(40, 80)))


def test_each_sequence_is_a_group(tmp_path):
    frames = [("clip1", 1), ("clip1", 2), ("clip2", 1)]
    save_all(tmp_path, [f"{c}/{m}/{n}.png" for c, n in frames for m in ("infrared", "visible")])
    pairs = read_dataset(tmp_path, PLAIN).pairs
    assert [(pair.id, pair.group) for pair in pairs] == [(f"{c}/{n}", c) for c, n in frames]
    assert [pair.b.path for pair in pairs] == [tmp_path / f"{c}/visible/{n}.png" for c, n in frames]


def test_folders_that_are_not_read_are_named(tmp_path):
    folder = tmp_path / "data"
    save_all(folder, [f"{name}/1.png" for name in ("ir", "vi", "depth", "labels", "fused")])
    (note,) = read_dataset(folder, PLAIN).notes
    assert note.endswith(": data/depth/, data/labels/.")


def test_there_is_one_note_for_each_kind(tmp_path):
    names = ("x_1.png", "x_2.png", "spare.png", "masks/x.png")
    save_all(tmp_path, [f"scene{n}/{name}" for n in range(30) for name in names])
    dataset = read_dataset(tmp_path, PLAIN)
    assert (len(dataset.pairs), len(dataset.notes)) == (30, 3)


def test_opening_eight_bit_images_decodes_none(tmp_path, monkeypatch):
    monkeypatch.setattr(
        StoredImage, "values", lambda image: pytest.fail(f"{image.name} was decoded")
    )
    assert len(read_dataset(save_all(tmp_path, ["ir/1.png", "vi/1.jpg"]), PLAIN).pairs) == 1


def test_the_sixteen_bit_rule_is_judged_over_the_folder(tmp_path):
    dark = scene(1).astype(np.uint16) * 16
    save_all(tmp_path, [f"vi/{n}.png" for n in "123"], dark.shape)
    for name, values in {"1": dark, "2": dark * 0, "3": dark // 300 * 257}.items():
        save(tmp_path / f"ir/{name}.png", values)
    with pytest.raises(InputError, match=f"ir is 16-bit but reaches only {dark.max()}"):
        read_dataset(tmp_path, PLAIN)
    with pytest.raises(InputError, match="contradicts"):
        read_dataset(tmp_path, ReadOptions(data_range=255)).pairs[0].a.read()
    save(tmp_path / "ir/3.png", dark * 16)
    pixels = read_dataset(tmp_path, PLAIN).pairs[0].a.read().pixels
    np.testing.assert_allclose(pixels, dark / 257, rtol=1e-7)


def test_a_nearly_black_image_does_not_contradict_its_folders_range(tmp_path):
    save_all(tmp_path, ["vi/1.png", "vi/2.png"], (48, 64))
    save(tmp_path / "ir/1.tif", scene(1) / 255)
    save(tmp_path / "ir/2.tif", scene(1) / 255)
    with pytest.raises(InputError, match="contradicts"):
        read_dataset(tmp_path, ReadOptions(data_range=255))
    save(tmp_path / "ir/2.tif", scene(1) / 2)
    assert read_dataset(tmp_path, ReadOptions(data_range=255)).pairs[0].a.read().pixels.max() <= 1


def test_sources_of_unequal_size(tmp_path):
    a, b = save(tmp_path / "a.png", scene(1, (24, 32))), save(tmp_path / "b.png", scene(2))
    with pytest.raises(InputError, match=r"a\.png is 32×24.*b\.png is 64×48.*--fit"):
        pair_sources([a, b], PLAIN)
    cropped = pair_sources([a, b], ReadOptions(fit="crop"))
    np.testing.assert_array_equal(cropped.pairs[0].b.read().pixels, scene(2)[:24, :32])
    resized = pair_sources([a, b], ReadOptions(fit="resize"))
    assert resized.pairs[0].a.read().size == (48, 64)
    assert resized.notes == ("Resized (bicubic), source A: a from 32×24 to 64×48.",)


def test_a_reference_travels_and_its_digest_follows_content_and_settings(tmp_path):
    def reference(name, seed, **options):
        path = save(tmp_path / name, scene(seed).astype(np.uint16) * 16)
        small = save(tmp_path / "small.png", scene(0, (9, 9)))
        return pair_sources([path, small], ReadOptions(fit="crop", **options)).pairs[0].a

    first = reference("x.png", 1, data_range=4095)
    copy = pickle.loads(pickle.dumps(first))
    np.testing.assert_array_equal(copy.read().pixels, first.read().pixels)
    digest = first.digest()
    assert reference("y.png", 1, data_range=4095).digest() == digest
    assert reference("x.png", 1, data_range=16383).digest() != digest
    assert reference("x.png", 2, data_range=4095).digest() != digest


def test_a_lone_16_bit_image_is_decoded_once_and_travels_without_its_pixels(tmp_path):
    deep = np.random.default_rng(0).integers(0, 65536, (200, 200), np.uint16)
    a, b = save(tmp_path / "a.png", deep), save(tmp_path / "b.png", deep.T.copy())
    (pair,) = pair_sources([a, b], ReadOptions()).pairs
    sent = pickle.dumps(pair.a)
    assert len(sent) < deep.nbytes / 10
    np.testing.assert_allclose(pickle.loads(sent).read().pixels, deep / 257, rtol=1e-6)
    a.unlink()
    np.testing.assert_allclose(pair.a.read().pixels, deep / 257, rtol=1e-6)
