"""Calling a user's PyTorch model. Nothing here loads PyTorch unless the model needs it."""

import inspect
import sys
import threading
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, nullcontext, suppress
from typing import Any

import numpy as np


def is_model(function: object) -> bool:
    return "torch" in sys.modules and isinstance(function, sys.modules["torch"].nn.Module)


def is_model_class(function: object) -> bool:
    torch = sys.modules.get("torch")
    return bool(torch and isinstance(function, type) and issubclass(function, torch.nn.Module))


def count_parameters(models: Iterable[Any]) -> int:
    """A tensor that several layers share counts once."""
    return sum({id(each): each.numel() for model in models for each in model.parameters()}.values())


def call_with_tensors(
    function: Callable[..., Any], images: Iterable[np.ndarray], keywords: dict[str, Any]
) -> Any:
    """Call `function` on 1×C×H×W tensors, without gradients, with its models in evaluation mode."""
    import torch

    from fusionmetrics.methods.networks.runtime import device

    weights = (each for model in _models_of(function) for each in model.parameters())
    like = next((each for each in weights if each.is_floating_point()), None)
    place = (device(), torch.float32) if like is None else (like.device, like.dtype)
    tensors = [
        torch.from_numpy(np.atleast_3d(image)).permute(2, 0, 1)[None].contiguous().to(*place)
        for image in images
    ]
    with evaluating(function, _models_of(function)):
        try:
            return function(*tensors, **keywords)
        except RuntimeError as error:
            if "must match" in str(error) and any(side % 32 for side in tensors[0].shape[2:]):
                error.add_note("If the model needs sides that are multiples of N, give it pad=N")
            raise


@contextmanager
def evaluating(function: Callable[..., Any], models: Iterable[Any] = ()) -> Iterator[None]:
    """No gradients, and evaluation mode for these `models` and the layers that `function` calls."""
    torch = sys.modules.get("torch")
    training: list[Any] = []

    def evaluate(model: Any) -> None:
        if model.training:
            training.extend(layer for layer in model.modules() if layer.training)
            model.eval()

    try:
        with (
            torch.no_grad() if torch else nullcontext(),
            nullcontext() if is_model(function) else on_each_model(evaluate),
        ):
            for model in models:
                evaluate(model)
            yield
    finally:
        for layer in training:
            layer.training = True


@contextmanager
def on_each_model(visit: Callable[[Any], None]) -> Iterator[None]:
    """Show `visit` each model or layer that this thread calls meanwhile, before it runs."""
    if "torch" not in sys.modules:
        yield
        return
    from torch.nn.modules.module import register_module_forward_pre_hook

    thread = threading.get_ident()

    def hook(model: Any, _: Any) -> None:
        if threading.get_ident() == thread:
            visit(model)

    with register_module_forward_pre_hook(hook):
        yield


def _models_of(function: Callable[..., Any]) -> list[Any]:
    """The function if it is a model, or else the models that it names."""
    candidates = [function, getattr(function, "__self__", None)]
    with suppress(TypeError, ValueError):  # It is no plain function.
        named = inspect.getclosurevars(inspect.unwrap(function))
        candidates += [*named.nonlocals.values(), *named.globals.values()]
    return list(filter(is_model, candidates))
