"""Files that are fetched on first use, by pinned address and hash, into the user's cache."""

import hashlib
import io
import os
from pathlib import Path
from typing import Literal

from fusionmetrics._support.files import write_atomically
from fusionmetrics._support.progress import progress
from fusionmetrics.errors import InputError

GITHUB = "https://raw.githubusercontent.com/"
TIMEOUT_SECONDS = 20
BUSY = (429, 500, 502, 503, 504)
RETRIES = 5
BACKOFF_SECONDS = 1.0
MEGABYTE = 1_000_000


def cache_folder(kind: Literal["data", "weights"]) -> Path:
    """`FUSIONMETRICS_DATA` or `FUSIONMETRICS_WEIGHTS`, or else a folder in the user's cache."""
    from platformdirs import user_cache_path

    chosen = os.environ.get(f"FUSIONMETRICS_{kind.upper()}")
    folder = Path(chosen).expanduser() if chosen else user_cache_path("fusionmetrics") / kind
    return folder.absolute()


def fetch(
    url: str,
    target: Path,
    *,
    sha256: str | None = None,
    git_blob: str | None = None,
    quiet: bool = False,
) -> Path:
    """Return `target`, downloading it if it is absent. It is verified either way.

    The cache is touched only once the whole file has arrived and matches its hash. `quiet` is
    for a caller that shows the progress of many files itself.
    """
    if target.exists():
        if not _matches(target.read_bytes(), sha256, git_blob):
            raise InputError(
                f"{target} is not the published file: its hash differs. "
                "Move or delete it, and it will be downloaded again."
            )
        return target

    url = _mirrored(url)
    by_hand = f"save that file as {target}"
    if os.environ.get("FUSIONMETRICS_OFFLINE", "") not in ("", "0"):
        raise InputError(
            f"Cannot download {url}: FUSIONMETRICS_OFFLINE is set. Unset it, or {by_hand}."
        )
    nearest = next(folder for folder in target.parents if folder.exists())
    if not nearest.is_dir() or not os.access(nearest, os.W_OK):
        raise InputError(
            f"Cannot download {url}: {nearest} is not a writable folder. Point FUSIONMETRICS_DATA "
            "(datasets) or FUSIONMETRICS_WEIGHTS (weights) at one that is."
        )
    content = _download(url, f"Try again, set FUSIONMETRICS_MIRROR, or {by_hand}.", quiet)
    if not _matches(content, sha256, git_blob):
        raise InputError(
            f"Cannot download {url}: what arrived does not match the pinned hash, and was "
            f"discarded. Check for a proxy or a login page and try again, or {by_hand}."
        )
    try:
        write_atomically(target, content)
    except OSError as error:
        raise InputError(f"Cannot write {target}: {error.strerror}.") from error
    return target


def _mirrored(url: str) -> str:
    mirror = os.environ.get("FUSIONMETRICS_MIRROR")
    return url.replace(GITHUB, mirror.rstrip("/") + "/", 1) if mirror else url


def _matches(content: bytes, sha256: str | None, git_blob: str | None) -> bool:
    if sha256:
        return hashlib.sha256(content).hexdigest() == sha256
    return hashlib.sha1(b"blob %d\0%b" % (len(content), content)).hexdigest() == git_blob


def _download(url: str, remedy: str, quiet: bool) -> bytes:
    import requests
    from requests.adapters import HTTPAdapter, Retry

    # Only a busy server is asked again, after the wait that its Retry-After asks for.
    retries = Retry(
        total=RETRIES,
        connect=0,
        read=0,
        status_forcelist=BUSY,
        backoff_factor=BACKOFF_SECONDS,
        raise_on_status=False,
    )
    try:
        with requests.Session() as session:
            for scheme in ("http://", "https://"):
                session.mount(scheme, HTTPAdapter(max_retries=retries))
            response = session.get(url, timeout=TIMEOUT_SECONDS, stream=True)
            response.raise_for_status()
            megabytes = int(response.headers.get("Content-Length", 0)) // MEGABYTE
            if quiet or not megabytes:
                return response.content
            received = io.BytesIO()
            with progress(f"Downloading {url.rpartition('/')[2]} (MB)", megabytes) as advance:
                for chunk in response.iter_content(MEGABYTE):
                    advance(received.write(chunk) // MEGABYTE)
            return received.getvalue()
    except requests.RequestException as error:
        if error.response is not None:
            cause = f"the server answered {error.response.status_code} {error.response.reason}"
        else:
            cause = "the address is unreachable or the connection broke"
        raise InputError(f"Cannot download {url}: {cause}. {remedy}") from error
