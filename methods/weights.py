"""Other authors' weight files, which may not be shipped and are fetched on first use."""

import sys
from dataclasses import dataclass
from pathlib import Path

from fusionmetrics._support.downloads import cache_folder, fetch
from fusionmetrics.errors import InputError

OWN_COPY = "A copy elsewhere can be given with the method's option weights=PATH."


@dataclass(frozen=True, kw_only=True)
class WeightFile:
    """A file kept as `$FUSIONMETRICS_WEIGHTS/folder/name`.

    With a `url` it is pinned by `sha256` or by `git_blob`. Without one the user supplies it, and
    `terms` should say where to find it.
    """

    folder: str
    name: str
    url: str | None = None
    sha256: str | None = None
    git_blob: str | None = None
    terms: str
    #: In place of the method's own `trained_on`, where its files differ in that.
    trained_on: tuple[str, ...] | None = None
    #: Further files that the network needs. They are fetched with this one, into its folder.
    companions: tuple["WeightFile", ...] = ()

    @property
    def location(self) -> Path:
        return cache_folder("weights") / self.folder / self.name

    def present(self) -> bool:
        return self.location.is_file() and all(file.present() for file in self.companions)

    def remedy(self) -> str:
        """What to do while the file is absent."""
        if self.url is None:
            return f"{self.terms} Save the file as {self.location}. {OWN_COPY}"
        return f"Downloaded on first use, or save {self.url} as {self.location}. {OWN_COPY}"

    def path(self) -> Path:
        """The verified file. The first use downloads it and shows its terms."""
        for file in self.companions:
            file.path()
        was_present = self.location.is_file()
        if self.url is None:
            if not was_present:
                raise InputError(
                    f"The {self.folder} weights have no pinned address, so they are not "
                    f"downloaded. {self.remedy()}"
                )
            return self.location
        try:
            fetch(self.url, self.location, sha256=self.sha256, git_blob=self.git_blob)
        except InputError as error:
            raise InputError(f"No usable {self.folder} weights. {error} {OWN_COPY}") from error
        if not was_present:
            print(f"Downloaded the {self.folder} weights. {self.terms}", file=sys.stderr)
        return self.location
