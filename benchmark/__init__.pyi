# ruff: noqa: TID251, TID252
from .running import run as run
from .storage.run_folder import Run as Run
from .storage.run_folder import load_run as load_run
