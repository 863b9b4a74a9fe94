"""From users' folders and manifests to checked pairs and results, by name and never by position."""

from fusionmetrics.benchmark.pairing.belonging import check_result_is_last, check_results_belong
from fusionmetrics.benchmark.pairing.pairs import Dataset, ImageRef, Pair, ReadOptions, Results
from fusionmetrics.benchmark.pairing.reading import pair_sources, read_dataset
from fusionmetrics.benchmark.pairing.results import crop_alike, find_results
from fusionmetrics.benchmark.pairing.rows import Row, build_dataset

__all__ = [
    "Dataset",
    "ImageRef",
    "Pair",
    "ReadOptions",
    "Results",
    "Row",
    "build_dataset",
    "check_result_is_last",
    "check_results_belong",
    "crop_alike",
    "find_results",
    "pair_sources",
    "read_dataset",
]
