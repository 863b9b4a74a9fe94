# ruff: noqa: TID251, TID252
from .downstream.detection import detect as detect
from .downstream.segmentation import segment as segment
from .folder_fusing import fuse_folders as fuse_folders
from .folder_scoring import score_folders as score_folders
from .runner import run as run
from .several_runs import run_datasets as run_datasets
from .storage.run_folder import Run as Run
from .storage.run_folder import load_run as load_run
