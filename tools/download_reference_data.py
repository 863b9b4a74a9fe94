"""Download the public part of the tests' reference data into `shared/`, beside the checkout.

That is every dataset and weight file with a pinned address and a known hash, but for DLF's large
VGG-19. Each file is checked against its hash, and one that is there already is kept.
"""

import argparse
import os
import sys
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

from fusionmetrics import InputError
from fusionmetrics.benchmark.datasets import datasets, open_dataset
from fusionmetrics.methods import methods
from fusionmetrics.methods.weights import weight_files

SHARED = Path(__file__).resolve().parents[2] / "shared"


def downloads() -> Iterator[tuple[str, Callable[[], object]]]:
    for name, dataset in datasets().items():
        if dataset.url:
            yield f"dataset {name}", partial(open_dataset, name, split="all")
    for name, method in methods().items():
        for file in weight_files(method):
            if not file.megabytes:  # No test needs one of the large files.
                yield f"weights of {name} ({file.name})", file.path


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", nargs="?", type=Path, default=SHARED)
    folder = parser.parse_args().folder
    os.environ["FUSIONMETRICS_DATA"] = str(folder / "data")
    os.environ["FUSIONMETRICS_WEIGHTS"] = str(folder / "weights")

    status = 0
    for name, download in downloads():
        try:
            download()
        except InputError as error:
            print(f"{name}: failed. {error}")
            status = 1
        else:
            print(f"{name}: ready")
    return status


if __name__ == "__main__":
    sys.exit(main())
