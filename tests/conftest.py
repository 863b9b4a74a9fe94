import os

from hypothesis import settings
from shared_files import SHARED

settings.register_profile("quick", derandomize=True, max_examples=25, deadline=None, database=None)
settings.load_profile("quick")

os.environ["FUSIONMETRICS_OFFLINE"] = "1"
if SHARED.is_dir():
    os.environ["FUSIONMETRICS_DATA"] = str(SHARED / "data")
    os.environ["FUSIONMETRICS_WEIGHTS"] = str(SHARED / "weights")
