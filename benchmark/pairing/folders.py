"""A folder in which pairs are sought, with its contents sorted by what they could be."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from fusionmetrics.benchmark.pairing.listing import (
    holds_images,
    list_files,
    split_named,
    stem,
    subfolders,
)
from fusionmetrics.benchmark.pairing.names import (
    LABEL_WORDS,
    RESULT_WORDS,
    ROLE_OF_WORD,
    TRUTH_WORDS,
    NamedFile,
    words,
)
from fusionmetrics.benchmark.pairing.truth import (
    is_truth_file,
    is_truth_folder,
    truth_files,
)

NO_SOURCE_WORDS = RESULT_WORDS | TRUTH_WORDS | LABEL_WORDS


@dataclass(frozen=True)
class Folder:
    """A folder that is searched. Its `files` and `subfolders` leave out the ground truth."""

    path: Path
    #: How many levels the search may still go down.
    depth: int = 3
    #: No folder beside it, or beside one above it, could be another source.
    alone: bool = True

    @cached_property
    def files(self) -> list[NamedFile]:
        return [file for file in self._files if not is_truth_file(file.name)]

    @cached_property
    def subfolders(self) -> list[Path]:
        return [child for child in self._subfolders if not is_truth_folder(child.name)]

    @cached_property
    def image_folders(self) -> list[Path]:
        """The subfolders that could each be a source or a scene."""
        return [child for child in self.by_split.get("", ()) if holds_images(child)]

    @cached_property
    def by_split(self) -> dict[str, list[Path]]:
        """The subfolders that are not labels, results, or patients with both sources."""
        by_split = defaultdict(list)
        for child in self.subfolders:
            inside = {stem(path.name).lower() for path in child.iterdir()} - {"a", "b"}
            holds_both = {"a", "b"} <= set(map(ROLE_OF_WORD.get, inside))
            if names_a_source(child, self.subfolders) and not holds_both:
                by_split[split_named(child.name)].append(child)
        return dict(by_split)

    @property
    def truth(self) -> list[NamedFile]:
        folders = (child for child in self._subfolders if is_truth_folder(child.name))
        below = [file for folder in folders for file in truth_files(folder)]
        return below + [file for file in self._files if is_truth_file(file.name)]

    def below(self, children: list[Path]) -> Iterator["Folder"]:
        """These subfolders, if the search may go on."""
        if children and self.depth:
            rivals = {split: [*filter(holds_images, each)] for split, each in self.by_split.items()}
            for child in children:
                alone = self.alone and rivals.get(split_named(child.name)) == [child]
                yield Folder(child, self.depth - 1, alone)

    @cached_property
    def _files(self) -> list[NamedFile]:
        return list_files(self.path, depth=0)

    @cached_property
    def _subfolders(self) -> list[Path]:
        return subfolders(self.path)


def names_a_source(child: Path, siblings: list[Path]) -> bool:
    """Not so for fused/ beside ir/, but for fusion_ir/ beside fusion_vi/."""
    telling = NO_SOURCE_WORDS.intersection(words(child.name))
    if not telling:
        return True
    named = [folder for folder in siblings if not NO_SOURCE_WORDS.issuperset(words(folder.name))]
    return child in named and all(telling.issubset(words(folder.name)) for folder in named)
