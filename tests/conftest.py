import os
import sys
from pathlib import Path

from hypothesis import settings
from shared_files import REPOSITORY, SHARED

# `python -m pytest` adds the checkout, whose `methods/` would then hide that of a user's project.
sys.path[:] = [folder for folder in sys.path if Path(folder).resolve() != REPOSITORY]

settings.register_profile("quick", derandomize=True, max_examples=25, deadline=None, database=None)
settings.load_profile("quick")

# The test processes share the cores, so an idle PyTorch thread must sleep and not spin.
os.environ.setdefault("OMP_WAIT_POLICY", "PASSIVE")

# No test downloads, and none sees what the user's own cache happens to hold.
os.environ["FUSIONMETRICS_OFFLINE"] = "1"
os.environ["FUSIONMETRICS_DATA"] = str(SHARED / "data")
os.environ["FUSIONMETRICS_WEIGHTS"] = str(SHARED / "weights")
