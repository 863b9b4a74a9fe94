"""An ordinary PyTorch model as a method, and padding."""

import numpy as np
import pytest
import torch
from pictures import mean_of, scene

from fusionmetrics.errors import InputError
from fusionmetrics.methods import fuse, register, registry, resolve

A, B, COLOUR = scene(1), scene(2), scene(3, colour=True)


@pytest.fixture(autouse=True)
def own_registry(monkeypatch):
    monkeypatch.setattr(registry, "_registered", {})


class Mean(torch.nn.Module):
    """The mean of its sources, but only in evaluation mode."""

    def __init__(self):
        super().__init__()
        self.dropout, self.mix = torch.nn.Dropout(), torch.nn.Conv2d(2, 1, 1, bias=False)
        self.mix.weight.data[:] = 0.5

    def forward(self, a, b, gain=1.0):
        assert not torch.is_grad_enabled()
        return gain * self.mix(self.dropout(torch.cat([a, b], 1)))


@pytest.mark.parametrize("dtype", [torch.float32, torch.float64])
def test_a_model_runs_in_evaluation_mode_and_is_left_as_it_was(dtype):
    model = Mean().to(dtype)
    model.mix.eval()
    np.testing.assert_array_equal(fuse(model, A, B), mean_of(A, B))
    assert [layer.training for layer in model.modules()] == [True, True, False]
    assert resolve(model).method.parameters == 2
    assert not fuse(model, A, B, gain=0).any()


def test_a_function_of_tensors_has_its_models_in_evaluation_mode():
    models = {"best": Mean()}
    register("mine", lambda a, b: models["best"](a, b), tensors=True)
    np.testing.assert_array_equal(fuse("mine", A, B), mean_of(A, B))
    assert models["best"].dropout.training


def test_tensors_come_on_the_models_device():
    model, seen = Mean().to("meta"), []

    def mine(a, b):
        seen.append((a.device.type, a.shape, model(a, b).shape))
        return torch.ones(a.shape)

    fuse(register(mine, tensors=True), A, B)
    assert seen == [("meta", (1, 1, *A.shape), (1, 1, *A.shape))]


def test_colour_tensors_have_their_channels_first():
    register("mine", lambda a, b: b.flip(1), tensors=True, colour=True)
    np.testing.assert_array_equal(fuse("mine", A, COLOUR), COLOUR[..., ::-1])


def test_a_model_may_ask_for_arrays():
    class OfArrays(torch.nn.Module):
        def forward(self, a, b):
            return torch.from_numpy(a)

    np.testing.assert_array_equal(fuse(register(OfArrays(), tensors=False), A, B), A)


@pytest.mark.parametrize("size", [(3, 5), (33, 47), (32, 48)])
def test_padding_to_a_multiple_is_cropped_again(size):
    def whole_blocks(a, b):
        return b[: len(b) // 16 * 16, : b.shape[1] // 16 * 16]

    a, b = (image[: size[0], : size[1]] for image in (A, COLOUR))
    np.testing.assert_array_equal(fuse(whole_blocks, a, b, pad=16), b)
    np.testing.assert_array_equal(fuse(register(whole_blocks, pad=16), a, b), b)


def test_a_wrong_size_suggests_padding_and_a_functions_own_pad_stays_its_own():
    with pytest.raises(InputError, match="pad=16"):
        fuse(lambda a, b: a[:-1], A, B)
    with pytest.raises(InputError, match="pad cannot be 0"):
        register(np.maximum, pad=0)
    assert fuse(lambda a, b, pad=0: 0 * a + pad, A, B, pad=0.2)[0, 0] == 51


def test_a_class_or_a_checkpoint_is_not_taken_for_a_model():
    with pytest.raises(InputError, match=r"Mean is a class.*model = Mean\(\)"):
        resolve(Mean)
    with pytest.raises(InputError, match=r"best\.pth holds weights"):
        resolve("Ours=best.pth")


def test_a_model_that_fails_on_odd_sides_is_told_of_padding(tmp_path):
    (tmp_path / "net.py").write_text(
        "import torch\n"
        "class Net(torch.nn.Module):\n"
        "    def forward(self, a, b):\n"
        "        return (a + b[..., ::2].repeat_interleave(2, -1)) / 2\n"
        "model = Net()\n"
    )
    method, a, b = f"{tmp_path / 'net.py'}:model", A[:, :33], B[:, :33]
    with pytest.raises(InputError, match=r"must match.*net\.py, line 4\)\. If .* pad=N\.$"):
        fuse(method, a, b)
    assert fuse(method, a, b, pad=2).shape == a.shape
