"""More than two sources, and ground truth."""

import numpy as np
import pytest
from pictures import mean_of, save, save_all, scene
from shared_files import SHARED, needs

from fusionmetrics.benchmark.pairing import (
    ReadOptions,
    check_results_belong,
    crop_alike,
    find_results,
    pair_sources,
    read_dataset,
)
from fusionmetrics.errors import InputError

PLAIN = ReadOptions()


def files(dataset, root):
    """Each pair's sources and then its ground truth, as one text."""
    return {
        pair.id: " ".join(image.path.relative_to(root).as_posix() for image in pair.images.values())
        for pair in dataset.pairs
    }


def exposed(seed, step):
    return (255 * (scene(seed, (96, 128)) / 255) ** (2 / (step + 1))).astype(np.uint8)


# The id, the files of one scene, and the files that lie around them.
LAYOUTS = {
    "letters": ("x-{}", "x-{}-A x-{}-B x-{}-C x-{}-D", ["x-1-F"]),
    "letters first": ("{}", "A{} B{} C{}", []),
    "lettered folders": ("{}", "A/{} B/{} C/{}", ["F/1", "mine/1", "labels/1"]),
    "lettered, by split": ("{}", "test/a/{} test/b/{} test/c/{} test/GT/{}", []),
    "lettered, by scene": ("s{}", "s{}/a s{}/b s{}/c s{}/gt", ["s1/fused"]),
    "numbered": ("s{}", "in/s{}_0 in/s{}_1 in/s{}_2 GT/s{}", ["results/s1"]),
    "numbered folders": ("{}", "source_1/{} source_2/{} source_3/{} full_clear/{}", ["mine/1"]),
    "exposures": ("{}", "under/{} normal/{} over/{}", []),
    "distances": ("{}", "near/{} far/{} mid/{}", []),
    "scenes": ("scene{}", "scene{}/1 scene{}/2 scene{}/10 scene{}/GT", ["scene1/fused_1"]),
    "scenes of two": ("scene{}", "scene{}/under scene{}/over Ground-Truth/scene{}", []),
    "truth folder": ("{}", "ir/IR{} vi/VIS{} GT/GT0{}", []),
    "truth, any sources": ("{}", "left/{} right/{} ground_truth/{}_gt", []),
    "truth by split": ("{}", "Test_ir/{} Test_vi/{} Test_gt/{}", ["Train_gt/1"]),
    "truth named after its scene": ("s{}", "s{}/A s{}/B s{0}/s{0}_gt", []),
    "truth files": ("x{}", "x{}_A x{}_B x{}_GT", []),
    "truth with other ends": ("x-{}", "x-{}-A x-{}-B truth/clean_{}", []),
    "masks are no truth": ("{}", "ir/{} vi/{}", ["gt_masks/1", "labels/1", "C/1"]),
}


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("scenes", [2, 3])
def test_layouts(layout, scenes, tmp_path):
    pair_id, pattern, others = LAYOUTS[layout]
    patterns = [f"{name}.png" for name in pattern.split()]
    expected = {pair_id.format(n): [p.format(n) for p in patterns] for n in range(1, scenes + 1)}
    save_all(tmp_path, [*np.ravel([*expected.values()]), *(f"{name}.png" for name in others)])
    dataset = read_dataset(tmp_path, PLAIN)
    assert files(dataset, tmp_path) == {key: " ".join(names) for key, names in expected.items()}
    has_truth = any(word in patterns[-1].lower() for word in ("gt", "truth", "clear"))
    assert all(bool(pair.truth) == has_truth for pair in dataset.pairs)


def test_scenes_of_any_name_are_known_by_their_pictures(tmp_path):
    sizes = {"door": 2, "house": 4, "igloo": 3}
    for seed, (name, size) in enumerate(sizes.items()):
        for step in range(size):
            save(tmp_path / f"{name}/img_{step + 1}.png", exposed(seed, step))
    dataset = read_dataset(tmp_path, PLAIN)
    assert {pair.id: len(pair.sources) for pair in dataset.pairs} == sizes
    assert "The number of sources differs: 2 in door; 3 in igloo; 4 in house." in dataset.notes


def test_results_beside_many_scenes_are_no_scene(tmp_path):
    for n in range(7):
        save(tmp_path / f"mine/{n}.png", exposed(n, 1))
        for step in range(3):
            save(tmp_path / f"{n}/{step}.png", exposed(n, step))
    with pytest.raises(InputError, match="do not say what they hold"):
        read_dataset(tmp_path, PLAIN)
    (tmp_path / "mine").rename(tmp_path / "results")
    assert [len(pair.sources) for pair in read_dataset(tmp_path, PLAIN).pairs] == [3] * 7


def test_two_folders_that_may_be_scenes_are_refused(tmp_path):
    for seed, name in enumerate(("door", "house")):
        for step in range(3):
            save(tmp_path / f"{name}/{step}.png", exposed(seed, step))
    with pytest.raises(InputError, match=r"two sources, or two scenes.*scene1, scene2"):
        read_dataset(tmp_path, PLAIN)

    for seed, name in enumerate(("door", "house")):
        save(tmp_path / f"{name}/GT.png", exposed(seed, 1))
    pairs = read_dataset(tmp_path, PLAIN).pairs
    assert [(pair.id, len(pair.sources), pair.truth.path.parent.name) for pair in pairs] == [
        ("door", 3, "door"),
        ("house", 3, "house"),
    ]


@pytest.mark.parametrize("video", [False, True])
def test_results_beside_two_sources_are_neither_a_source_nor_a_scene(video, tmp_path):
    for n in (1, 2, 3):
        a, b = (exposed(seed, n) if video else exposed(seed + n, 1) for seed in (10, 20))
        for name, pixels in {"left": a, "right": b, "mine": mean_of(a, b)}.items():
            save(tmp_path / f"{name}/{name}_{n}.png", pixels)
    with pytest.raises(InputError, match=r"left, mine, right\..*results"):
        read_dataset(tmp_path, PLAIN)
    (tmp_path / "mine").rename(tmp_path / "results")
    if not video:
        assert [len(pair.sources) for pair in read_dataset(tmp_path, PLAIN).pairs] == [2, 2, 2]


@needs("data/exposure-stacks", "data/lytro-triples", "data/mffw")
@pytest.mark.parametrize(
    ("name", "folder"),
    [
        ("exposure-stacks", "Code"),
        ("lytro-triples", "Code/datasets"),
        ("mffw", "input"),
    ],
)
def test_real_stacks_pair_as_their_manifests_say(name, folder):
    found, listed = (
        {tuple(source.path for source in pair.sources) for pair in read_dataset(path, PLAIN).pairs}
        for path in (SHARED / "data" / name / folder, SHARED / "data" / name)
    )
    assert found == listed


def test_a_manifest_holds_stacks_of_any_size_and_partial_truth(tmp_path):
    save_all(tmp_path, [f"{n}.png" for n in range(7)])
    text = "pair,GT,a,b,Source C,d\nx,0.png,1.png,2.png,3.png,4.png\ny,,5.png,6.png"
    (tmp_path / "manifest.csv").write_text(text)
    dataset = read_dataset(tmp_path, PLAIN)
    assert files(dataset, tmp_path) == {"x": "1.png 2.png 3.png 4.png 0.png", "y": "5.png 6.png"}
    assert dataset.notes[-1] == "Ground truth is missing for 1 of 2 pairs: y."


def test_a_folder_for_each_source_and_for_the_truth(tmp_path):
    save_all(tmp_path, [f"{folder}/{n}.png" for folder in "wxyz" for n in (1, 2)])
    w, x, y, z = (tmp_path / folder for folder in "wxyz")
    (y / "2.png").unlink()
    dataset = pair_sources([w, x, y], PLAIN, truth=z)
    assert files(dataset, tmp_path) == {"1": "w/1.png x/1.png y/1.png z/1.png"}
    assert dataset.notes == ("Left out, as they have no partner: w/2.png, x/2.png, z/2.png.",)
    with pytest.raises(InputError, match="one image or volume, but there are 2 pairs"):
        pair_sources([w, x], PLAIN, truth=z / "1.png")
    with pytest.raises(InputError, match=r"No ground truth in .* is named after a pair"):
        pair_sources([w, x], PLAIN, truth=save_all(tmp_path / "other", ["p.png", "q.png"]))
    with pytest.raises(InputError, match="two sources or more"):
        pair_sources([w], PLAIN)


def test_each_source_and_the_truth_have_their_own_range(tmp_path):
    picture = scene(1)
    a, b = save(tmp_path / "a.png", picture), save(tmp_path / "b.png", scene(2))
    c = save(tmp_path / "c.png", picture.astype(np.uint16) * 16)
    truth = save(tmp_path / "t.tif", picture / 255)
    for given in ({"c": 4080, "truth": 1}, [None, None, 4080, None, 1]):
        (pair,) = pair_sources([a, b, c], ReadOptions(given), truth=truth).pairs
        np.testing.assert_allclose(pair.sources[2].read().pixels, picture)
        np.testing.assert_allclose(pair.truth.read().pixels, picture)
    windowed = pair_sources([a, b, c], ReadOptions(window={"c": (2040, 4080)}))
    assert [source.window for source in windowed.pairs[0].sources] == [None, None, (0, 4079)]
    with pytest.raises(InputError, match="names 'd'"):
        pair_sources([a, b, c], ReadOptions({"d": 4080}))


def test_the_truth_is_checked_for_size_and_cropped_with_the_rest(tmp_path):
    save_all(tmp_path, ["A/1.png", "B/1.png", "C/1.png"], (40, 40))
    save_all(tmp_path, ["GT/1.png"], (36, 40))
    save_all(tmp_path, ["results/1.png"], (40, 32))
    with pytest.raises(InputError, match=r"GT.1\.png is 40×36"):
        read_dataset(tmp_path, PLAIN)
    options = ReadOptions(fit="crop")
    dataset = read_dataset(tmp_path, options)
    dataset, _ = crop_alike(dataset, find_results(tmp_path / "results", dataset, options))
    assert [image.read().size for image in dataset.pairs[0].images.values()] == [(36, 32)] * 4


def test_neither_the_truth_nor_a_third_source_is_a_method(tmp_path):
    save_all(tmp_path, [f"{folder}/1.png" for folder in ("x", "y", "z", "clean", "mine")])
    dataset = pair_sources([tmp_path / f for f in "xyz"], PLAIN, truth=tmp_path / "clean")
    assert [results.label for results in find_results(tmp_path, dataset, PLAIN)] == ["mine"]


def test_a_result_may_show_any_source_of_its_stack_but_not_another_stack(tmp_path):
    for n in range(4):
        for seed, role in enumerate("ABC"):
            save(tmp_path / f"data/{role}/{n}.png", scene(10 * n + seed, (96, 96)))
        save(tmp_path / f"shifted/{(n + 1) % 4}.png", scene(10 * n + 2, (96, 96)))
    dataset = read_dataset(tmp_path / "data", PLAIN)
    check_results_belong(dataset, find_results(tmp_path / "data/C", dataset, PLAIN))
    with pytest.raises(InputError, match="fits the pair"):
        check_results_belong(dataset, find_results(tmp_path / "shifted", dataset, PLAIN))


@pytest.mark.slow
@needs("data/mefb", "published/mefb")
def test_no_published_exposure_result_is_refused():
    dataset = read_dataset(SHARED / "data/mefb/input", PLAIN)
    found = find_results(SHARED / "published/mefb/fused", dataset, PLAIN)
    assert sum(len(results.images) for results in found) == 105
    check_results_belong(dataset, found)


@pytest.mark.parametrize(
    ("a", "b", "task", "names"),
    [
        ("ir/1", "vi/1", "infrared-visible", ("Infrared", "Visible")),
        ("IR1", "VIS1", "infrared-visible", ("Infrared", "Visible")),
        ("CT-MRI/CT/1", "CT-MRI/MRI/1", "medical", ("CT", "MRI")),
        ("over/1", "under/1", "multi-exposure", ("Overexposed", "Underexposed")),
        ("ir-vi/A/1", "ir-vi/B/1", None, ()),
        ("ir/1", "MRI/1", None, ()),
    ],
)
def test_the_task_is_taken_only_from_plain_names(a, b, task, names, tmp_path):
    dataset = read_dataset(save_all(tmp_path, [f"{a}.png", f"{b}.png"]), PLAIN)
    assert (dataset.task, dataset.source_names) == (task, names)
