"""Other authors' weight files, which may not be shipped and are fetched on first use."""

import sys
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, get_args, get_origin

from fusionmetrics._support.downloads import cache_folder, fetch
from fusionmetrics.errors import InputError

if TYPE_CHECKING:
    from fusionmetrics.methods.registry import Method

OWN_COPY = "A copy elsewhere can be given with the method's option weights=PATH."


@dataclass(frozen=True, kw_only=True)
class WeightFile:
    """A file kept as `$FUSIONMETRICS_WEIGHTS/folder/name`, and pinned by `sha256` or `git_blob`."""

    folder: str
    name: str
    url: str
    sha256: str | None = None
    git_blob: str | None = None
    terms: str
    #: In place of the method's own `trained_on`, where its files differ in that.
    trained_on: tuple[str, ...] | None = None
    #: Further files that the network needs. They are fetched with this one, into its folder.
    companions: tuple["WeightFile", ...] = ()
    #: The size of a file so large that the user should know before the download starts.
    megabytes: int | None = None
    #: Whether only a download must match the pin, and a file that the user placed need not.
    any_edition: bool = False

    @property
    def location(self) -> Path:
        return cache_folder("weights") / self.folder / self.name

    def present(self) -> bool:
        return self.location.is_file() and all(file.present() for file in self.companions)

    def remedy(self) -> str:
        """What to do while the file is absent."""
        size = f" (about {self.megabytes} MB)" if self.megabytes else ""
        saving = " and ".join(f"{file.url} as {file.location}" for file in (self, *self.companions))
        return f"Downloaded on first use{size}, or save {saving}. {OWN_COPY}"

    def path(self) -> Path:
        """The verified file. The first use downloads it and shows its terms."""
        for file in self.companions:
            file.path()
        was_present = self.location.is_file()
        if was_present and self.any_edition:
            return self.location
        if self.megabytes and not was_present:
            size = f"The {self.folder} weights are a download of about {self.megabytes} MB."
            print(size, file=sys.stderr)
        try:
            self._fetch(self.location)
        except InputError as error:
            raise InputError(f"No usable {self.folder} weights. {error} {OWN_COPY}") from error
        if not was_present:
            print(f"Downloaded the {self.folder} weights. {self.terms}", file=sys.stderr)
        return self.location

    def has_copy_at(self, file: Path) -> bool:
        try:
            return file.is_file() and bool(self._fetch(file))
        except InputError:
            return False

    def _fetch(self, target: Path) -> Path:
        return fetch(self.url, target, sha256=self.sha256, git_blob=self.git_blob)


def weight_files(method: "Method") -> list[WeightFile]:
    """Every file that the method may download: its default, then those that an option chooses."""
    files = dict.fromkeys([method.weights, *_files_by_option(method).values()])
    pinned = [file for file in files if isinstance(file, WeightFile)]
    return [each for file in pinned for each in (file, *file.companions)]


def check_copy(method: "Method", options: dict[str, Any], copy: Path) -> None:
    """Refuse one of the authors' files with options that are meant for another of them.

    Such options also change the network, or what a run says that it was trained on.
    """
    if method.weights_for is None:
        return
    selected = method.weights_for(options)
    for option, file in _files_by_option(method).items():
        if file != selected and isinstance(file, WeightFile) and file.has_copy_at(copy):
            raise InputError(
                f"{copy} is the authors' {file.name}, but the options of {method.id} are those "
                f"for {selected.name}. Add the option {option}."
            )


def _files_by_option(method: "Method") -> dict[str, WeightFile | Path]:
    """The file for each `name=value`, over the options that have a list of values."""
    defaults = {name: option.default for name, option in method.options.items()}
    return {
        f"{name}={value}": method.weights_for(defaults | {name: value})
        for name, option in method.options.items()
        if method.weights_for and option.for_function and get_origin(option.kind) is Literal
        for value in get_args(option.kind)
    }
