"""Naming a method, giving it options, and the ways in which a user's method joins."""

import subprocess
import sys
from functools import partial
from pathlib import Path

import cloudpickle
import numpy as np
import pytest
from pictures import mean_of, scene

from fusionmetrics.errors import InputError
from fusionmetrics.methods import fuse, methods, register, registry, resolve, split_specs

A, B = scene(1), scene(2)


@pytest.fixture(autouse=True)
def own_registry_and_folder(monkeypatch, tmp_path):
    monkeypatch.setattr(registry, "_registered", {})
    monkeypatch.chdir(tmp_path)


def write(path, text):
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    Path(path).write_text(text)


def in_a_fresh_process(choice):
    script = (
        "import pickle, sys; from fusionmetrics.methods import fuse;"
        "pickle.dump(fuse(*pickle.load(sys.stdin.buffer)), sys.stdout.buffer)"
    )
    task = cloudpickle.dumps((choice, A, B))
    done = subprocess.run([sys.executable, "-I", "-c", script], input=task, capture_output=True)
    assert done.returncode == 0, done.stderr.decode()
    return cloudpickle.loads(done.stdout)


@pytest.mark.parametrize(
    ("spec", "label", "id", "given"),
    [
        ("adf", "adf", "adf", {}),
        (" NSST_SF_PCNN ", "NSST_SF_PCNN", "nsst-sf-pcnn", {}),
        ("dwt[]", "dwt[]", "dwt", {}),
        ("dwt[levels=3,rule=MAX]", "dwt[levels=3,rule=MAX]", "dwt", {"levels": 3, "rule": "max"}),
        ("A/B [1]=dwt[ levels = 3 ]", "A/B [1]", "dwt", {"levels": 3}),
        ("=1+1=adf", "=1+1", "adf", {}),
        ("λ=0.5=adf[output=peak]", "λ=0.5", "adf", {"output": "peak"}),
        ("x[k=1]=adf", "x[k=1]", "adf", {}),
        ("融合=cnn[weights=/a,b/k=[1].mat]", "融合", "cnn", {"weights": Path("/a,b/k=[1].mat")}),
    ],
)
def test_spellings(spec, label, id, given):
    choice = resolve(spec)
    assert (choice.label, choice.method.id, choice.given) == (label, id, given)


def test_a_list_is_split_outside_brackets():
    specs = ["adf", "X [1]=dwt[levels=3,rule=max]", "a]=lp", "f.py:g"]
    assert split_specs(", ".join(specs) + ",") == specs


def test_options_include_defaults_and_mark_stretching():
    assert resolve("dwt", levels=2).options == {
        "levels": 2,
        "rule": "consistency",
        "wavelet": "haar",
        "pad": 1,
        "output": "plain",
    }
    steps = ["plain", "truncate", "peak", "stretch"]
    assert [resolve("adf", output=step).stretched for step in steps] == [False, False, True, True]


@pytest.mark.parametrize(
    ("spec", "message"),
    [
        ("adff", "Did you mean 'adf'"),
        ("dwt[level=3]", "Did you mean 'levels'"),
        ("adf[weights=x]", "Unknown adf option 'weights'"),
        ("dwt[levels=0]", "a whole number from 1 to 16"),
        ("dwt[levels=2.5]", "a whole number"),
        ("noisy-average[sigma=nan]", "a number"),
        ("adf[output=round]", "plain or truncate or peak or stretch"),
        ("dwt[levels]", "Cannot read"),
        ("dwt[levels=3", "Cannot read"),
        ("dwt[levels=3,levels=4]", "Cannot read"),
        ("Label=", "Cannot read"),
        ("", "Cannot read"),
        ("mine.py", "mine.py:function"),
        ("absent.py:f", "no file absent.py"),
        (3, "not 3"),
        (lambda a: a, "takes two images"),
        (lambda a, b, gain: a, "needs a value for gain"),
    ],
)
def test_mistakes_are_named(spec, message):
    with pytest.raises(InputError, match=message):
        resolve(spec)


def test_a_users_options_are_parsed_by_annotation_or_default():
    def mine(a, b, gain=1, *, sharp=False, name="1", size: "int | None" = None, shape=(1, 1)):
        return a

    register(mine)
    given = resolve("mine[gain=0.5,sharp=yes,name=2,size=3,shape=(2,3)]").given
    assert given == {"gain": 0.5, "sharp": True, "name": "2", "size": 3, "shape": (2, 3)}


@pytest.mark.parametrize(
    "add",
    [
        lambda f: register("first", f, scale=255),
        lambda f: register(f, name="first", scale=255),
        lambda f: register(f, "first", scale=255),
        lambda f: register(name="first", function=f, scale=255),
        lambda f: register(f, scale=255),
        lambda f: register("first", scale=255)(f),
        lambda f: register(name="first", scale=255)(f),
        lambda f: register(scale=255)(f),
    ],
)
def test_ways_to_register(add):
    def first(a, b):
        return np.full_like(a, a.max())

    assert add(first) is first
    assert methods()["first"].scale == 255
    assert fuse("first", A, B)[0, 0] == fuse(first, A, B)[0, 0] == A.max()


def test_a_name_may_be_registered_again_unless_it_is_ours():
    register("mine", np.minimum)
    register("mine", np.maximum, trained_on="tno21")
    assert resolve("mine").method.trained_on == ("tno21",)
    np.testing.assert_array_equal(fuse("mine", A, B), np.maximum(A, B))
    with pytest.raises(InputError, match="built-in"):
        register("ADF", np.maximum)


def test_absent_weights_stay_listed_with_the_remedy(monkeypatch, tmp_path):
    monkeypatch.setenv("FUSIONMETRICS_WEIGHTS", str(tmp_path))
    assert "weights=PATH" in methods()["csr"].missing_weights
    assert methods()["adf"].missing_weights is None
    with pytest.raises(InputError, match=r"no file .*absent\.mat"):
        resolve("csr[weights=absent.mat]").prepare()


def test_callables_travel_to_a_process_that_cannot_import_them():
    def blend(a, b, share):
        return share * a + (1 - share) * b

    choice = resolve(partial(blend, share=0.5))
    assert choice.label == "blend"
    np.testing.assert_array_equal(in_a_fresh_process(choice), mean_of(A, B))


def test_a_file_is_used_as_it_was_read_with_its_registration():
    write(
        "my code/mine.py",
        "from fusionmetrics.methods import register\n"
        "@register(scale=255)\n"
        "def level(a, b, *, grey=1):\n    from model import GAIN\n    return 0 * a + GAIN * grey",
    )
    write("my code/model.py", "GAIN = 10")
    choice = resolve("my code/mine.py:level[grey=7]")
    write("my code/mine.py", "broken(")
    assert choice.label == "level[grey=7]"
    assert (in_a_fresh_process(choice) == 70).all()


def test_two_files_each_import_their_own_neighbour():
    for folder, level in ("one", 0.2), ("two", 0.4):
        write(f"{folder}/fuse.py", "def f(a, b):\n    import model\n    return 0 * a + model.LEVEL")
        write(f"{folder}/model.py", f"LEVEL = {level}")
    one, two = resolve("one/fuse.py:f"), resolve("two/fuse.py:f")
    assert [fuse(each, A, B)[0, 0] for each in (one, two, one)] == [51, 102, 51]
    write("one/model.py", "LEVEL = 0.6")
    assert fuse("one/fuse.py:f", A, B)[0, 0] == 153
    assert "model" not in sys.modules


@pytest.mark.parametrize("place", ["theirs/scripts", "theirs"])
def test_a_file_never_gets_the_callers_module_and_leaves_the_caller_as_it_was(place, monkeypatch):
    write("model.py", "LEVEL = 0.2")
    write("only_here.py", "GAIN = 1")
    write(f"{place}/model.py", "LEVEL = 0.4")
    write(
        "theirs/scripts/m.py",
        "import os, sys\n"
        "sys.path.append(os.path.dirname(os.path.dirname(__file__)))\n"
        "os.chdir(os.path.dirname(__file__))\n"
        "import model, only_here\n"
        "def f(a, b): return 0 * a + model.LEVEL * only_here.GAIN * os.path.exists('m.py')",
    )
    monkeypatch.syspath_prepend(Path.cwd())
    mine, before = __import__("model"), (sys.path[:], sys.meta_path[:], Path.cwd())
    level = fuse("theirs/scripts/m.py:f", A, B)[0, 0]
    assert sys.modules.pop("model") is mine
    assert level == 102
    assert (sys.path, sys.meta_path, Path.cwd()) == before
    assert "only_here" not in sys.modules


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("def blend(a, b): ...", "no function 'f'. It defines: blend"),
        ("def f(:", "SyntaxError.*line 1"),
        ("import absent_library", "absent_library"),
        ("raise SystemExit(2)", "__main__"),
    ],
)
def test_a_faulty_file_is_named(text, message):
    write("mine.py", text)
    with pytest.raises(InputError, match=f"mine.py.*{message}"):
        resolve("mine.py:f")


def test_a_fault_inside_a_files_function_is_one_message_with_its_line():
    write("mine.py", "def f(a, b):\n    return a.reshape(7)")
    with pytest.raises(InputError, match=r"f raised ValueError: .*\(mine.py, line 2\)"):
        fuse("mine.py:f", A, B)


def test_entry_points_are_listed_unloaded_and_a_broken_one_harms_no_other(monkeypatch, tmp_path):
    write("plug_in.py", "def brighter(a, b):\n    return a.clip(b)")
    write("plug_in-1.dist-info/METADATA", "Name: plug-in\nVersion: 1")
    write(
        "plug_in-1.dist-info/entry_points.txt",
        "[fusionmetrics.methods]\nmy-max = plug_in:brighter\nbroken = plug_in:absent",
    )
    monkeypatch.syspath_prepend(tmp_path)
    assert {"my-max", "broken"} <= set(methods())
    assert "plug_in" not in sys.modules
    np.testing.assert_array_equal(fuse("My_Max", A, B), np.maximum(A, B))
    with pytest.raises(InputError, match="plug_in:absent"):
        resolve("broken")
    del sys.modules["plug_in"]


def test_listing_loads_nothing_heavy():
    script = (
        "import sys; from fusionmetrics.methods import methods;"
        "[each.missing_weights for each in methods().values()];"
        "print(*{'numba', 'torch', 'scipy', 'pandas', 'matplotlib'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", script]).strip() == b""


def test_both_files_of_a_network_decide_its_results(tmp_path):
    (tmp_path / "Encoder.pkl").write_text("weights")
    digests = set()
    for content in ("old", "new"):
        (tmp_path / "Decoder.pkl").write_text(content)
        digests.add(resolve("didfuse", weights=tmp_path / "Encoder.pkl").digest())
    assert len(digests) == 2
