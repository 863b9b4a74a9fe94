"""Files that are fetched on first use, by pinned address and hash, into the user's cache."""

import hashlib
import io
import os
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from pathlib import Path, PureWindowsPath
from typing import IO, TYPE_CHECKING, Literal
from urllib.parse import urlsplit

from fusionmetrics._support.files import write_atomically
from fusionmetrics._support.progress import progress
from fusionmetrics.errors import InputError

if TYPE_CHECKING:
    from zipfile import ZipFile

GITHUB = "https://raw.githubusercontent.com/"
TIMEOUT_SECONDS = 20
BUSY = (429, 500, 502, 503, 504)
RETRIES = 5
BACKOFF_SECONDS = 1.0
MEGABYTE = 1_000_000
LARGEST_UNPACKED = 5_000 * MEGABYTE


def cache_folder(kind: Literal["data", "weights"]) -> Path:
    """`FUSIONMETRICS_DATA` or `FUSIONMETRICS_WEIGHTS`, or else a folder in the user's cache."""
    from platformdirs import user_cache_path

    chosen = os.environ.get(f"FUSIONMETRICS_{kind.upper()}")
    folder = Path(chosen).expanduser() if chosen else user_cache_path("fusionmetrics") / kind
    return folder.absolute()


def is_offline() -> bool:
    return os.environ.get("FUSIONMETRICS_OFFLINE", "") not in ("", "0")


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

    url, by_hand = _mirrored(url), f"save that file as {target}"
    _check_possible(url, target, by_hand)
    received = io.BytesIO()
    _download(url, received, by_hand, quiet)
    content = received.getvalue()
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


@contextmanager
def unpacking(url: str, target: Path) -> Iterator[Path]:
    """Download a ZIP file that holds one folder, and yield that for the caller to check.

    It becomes `target`, which must be absent or empty, only if the caller raises nothing.
    """
    import tempfile
    import zipfile
    import zlib

    url, by_hand = _mirrored(url), f"unpack that file into {target}"
    _check_possible(url, target, by_hand)
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(prefix=".", dir=target.parent) as scratch:
            with tempfile.TemporaryFile(dir=scratch) as received:
                _download(url, received, by_hand, quiet=False)
                with zipfile.ZipFile(received) as archive:
                    unpacked = Path(scratch, _only_folder(archive))
                    archive.extractall(scratch)  # which writes links as plain files
            yield unpacked
            if target.exists():
                target.rmdir()
            unpacked.rename(target)
    except (zipfile.BadZipFile, zlib.error) as error:
        raise InputError(
            f"Cannot download {url}: what arrived is not the expected archive ({error}), and was "
            f"discarded. Check for a proxy or a login page and try again, or {by_hand}."
        ) from error
    except OSError as error:
        raise InputError(f"Cannot write {target}: {error.strerror}.") from error


def _only_folder(archive: "ZipFile") -> str:
    """With no hash to go by, an archive is not trusted to stay in its folder or to fit the disk."""
    from zipfile import BadZipFile

    paths = [PureWindowsPath(name) for name in archive.namelist()]  # knows both separators
    tops = {path.parts[:1] for path in paths}
    if len(tops) != 1 or () in tops or any(path.anchor or ".." in path.parts for path in paths):
        raise BadZipFile("its files are not all within one folder")
    if sum(member.file_size for member in archive.infolist()) > LARGEST_UNPACKED:
        raise BadZipFile(f"it unpacks to more than {LARGEST_UNPACKED // MEGABYTE} MB")
    return paths[0].parts[0]


def _check_possible(url: str, target: Path, by_hand: str) -> None:
    if is_offline():
        raise InputError(
            f"Cannot download {url}: FUSIONMETRICS_OFFLINE is set. Unset it, or {by_hand}."
        )
    nearest = next(folder for folder in target.parents if folder.exists())
    if not nearest.is_dir() or not os.access(nearest, os.W_OK):
        raise InputError(
            f"Cannot download {url}: {nearest} is not a writable folder. Point FUSIONMETRICS_DATA "
            "(datasets) or FUSIONMETRICS_WEIGHTS (weights) at one that is."
        )


def _mirrored(url: str) -> str:
    mirror = os.environ.get("FUSIONMETRICS_MIRROR")
    return mirror.rstrip("/") + urlsplit(url).path if mirror else url


def _matches(content: bytes, sha256: str | None, git_blob: str | None) -> bool:
    if sha256:
        return hashlib.sha256(content).hexdigest() == sha256
    return hashlib.sha1(b"blob %d\0%b" % (len(content), content)).hexdigest() == git_blob


def _download(url: str, received: IO[bytes], by_hand: str, quiet: bool) -> None:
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
            label = f"Downloading {url.rpartition('/')[2]} (MB)"
            # An archive that GitHub packs as it sends has no stated size, and so a total of 0.
            with nullcontext(lambda _: None) if quiet else progress(label, megabytes) as advance:
                for chunk in response.iter_content(MEGABYTE):
                    before = received.tell() // MEGABYTE
                    received.write(chunk)
                    advance(received.tell() // MEGABYTE - before)
    except requests.RequestException as error:
        if error.response is not None:
            cause = f"the server answered {error.response.status_code} {error.response.reason}"
        else:
            cause = "the address is unreachable or the connection broke"
        remedy = f"Try again, set FUSIONMETRICS_MIRROR, or {by_hand}."
        raise InputError(f"Cannot download {url}: {cause}. {remedy}") from error
