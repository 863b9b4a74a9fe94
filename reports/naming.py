"""What metrics are called in the names of files."""

from collections.abc import Iterable

from fusionmetrics._support.file_names import file_names


def metric_stems(keys: Iterable[str]) -> dict[str, str]:
    """What each metric is called in file names: `ag-central` for `ag:central`."""
    plain = {key: key.replace(":", "-") for key in keys}
    plain = {
        key: stem if list(plain.values()).count(stem) == 1 else key for key, stem in plain.items()
    }
    safe = file_names(plain.values())
    return {key: safe[stem] for key, stem in plain.items()}
