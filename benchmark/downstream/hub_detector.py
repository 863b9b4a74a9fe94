"""A detector from the Hugging Face hub, or from a folder in that form."""

import json
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from fusionmetrics._support.downloads import is_offline
from fusionmetrics._support.hashes import digest, file_hash
from fusionmetrics.benchmark.downstream.extra import INSTALL, from_extra
from fusionmetrics.benchmark.downstream.predicting import Model
from fusionmetrics.benchmark.downstream.user_models import encode_boxes
from fusionmetrics.errors import InputError

DEFAULT_DETECTOR = "facebook/detr-resnet-50"


def hub_detector(name: str) -> Model:
    """The weights, and PyTorch, are loaded only if some image has no stored prediction."""
    folder = Path(name).expanduser().absolute()
    if folder.is_dir():
        files = sorted(file for file in folder.iterdir() if file.is_file())
        version = digest([(file.name, file_hash(file)) for file in files])
        name, place, revision, config = folder.name, str(folder), None, folder / "config.json"
    else:
        config = _downloaded_config(name)
        place = name
        version = revision = config.parent.name  # The hub's cache names a folder by its commit.
    names = _class_names(config)
    load = cache(lambda: _load(place, revision))

    def predict(image: np.ndarray) -> bytes:
        found = _find(*load(), image)
        return encode_boxes(found | {"labels": [names[n] for n in found["labels"].tolist()]}, image)

    training = "not trained on fused images" + " here" * (place != DEFAULT_DETECTOR)
    return Model(
        name=name,
        description=f"Model: {name} (version {version[:7]}), used as given. It was {training}.",
        key=digest(name, version),
        predict=predict,
        classes=list(names.values()),
    )


def _downloaded_config(name: str) -> Path:
    hub = from_extra("huggingface_hub")
    try:
        return Path(hub.hf_hub_download(name, "config.json", local_files_only=is_offline()))
    except Exception as error:
        cause = "FUSIONMETRICS_OFFLINE is set" if is_offline() else _first_line(error)
        raise InputError(
            f"Cannot get the detector {name} from the Hugging Face hub: {cause}. Check its name "
            "and the connection, or give --detector a folder that holds it, or file.py:function."
        ) from error


def _class_names(config: Path) -> dict[int, str]:
    try:
        return {int(n): name for n, name in json.loads(config.read_bytes())["id2label"].items()}
    except (OSError, ValueError, KeyError) as error:
        raise InputError(
            f"Cannot read the names of the detector's classes (id2label) from {config}. "
            "Give a detector in the form that the Transformers library saves."
        ) from error


def _load(place: str, revision: str | None) -> tuple[Any, Any]:
    from fusionmetrics.methods.networks.runtime import device
    from fusionmetrics.methods.networks.torch_settings import seeded

    transformers, target = from_extra("transformers"), device()
    options = {"revision": revision, "local_files_only": is_offline(), "trust_remote_code": False}
    try:
        with seeded(0):
            network, loading = transformers.AutoModelForObjectDetection.from_pretrained(
                place, output_loading_info=True, **options
            )
        processor = transformers.AutoImageProcessor.from_pretrained(place, **options)
    except (ImportError, RuntimeError) as error:
        raise InputError(
            f"Cannot load {place}: {_first_line(error)}. It may need timm, with a torchvision "
            f"that was built for your PyTorch. {INSTALL}"
        ) from error
    except Exception as error:
        raise InputError(
            f"Cannot load {place} as a detector: {_first_line(error)}. Choose a model for "
            f"object detection, such as {DEFAULT_DETECTOR}."
        ) from error
    if loading["missing_keys"]:  # Transformers would fill them with random numbers.
        raise InputError(
            f"{place} lacks weights that a detector needs, such as {min(loading['missing_keys'])}. "
            f"Choose a model that was trained for object detection, such as {DEFAULT_DETECTOR}."
        )
    return network.float().to(target).eval(), processor


def _find(network: Any, processor: Any, image: np.ndarray) -> dict[str, Any]:
    """Every box, whatever its score. One image at a time, since padding would move the boxes."""
    from fusionmetrics.methods.networks.runtime import inference

    with inference(network.device):
        inputs = processor(images=image, input_data_format="channels_last", return_tensors="pt")
        outputs = network(**inputs.to(network.device))
        sizes = [image.shape[:2]]
        return processor.post_process_object_detection(outputs, threshold=0, target_sizes=sizes)[0]


def _first_line(error: Exception) -> str:
    return (str(error).strip().splitlines() or [type(error).__name__])[0].rstrip(".")
