"""The classes of a set of labels: their names, their numbers, and which of them are scored."""

from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

from fusionmetrics._support.names import listed, look_up
from fusionmetrics.benchmark.downstream.extra import from_extra
from fusionmetrics.benchmark.downstream.notes import Notes
from fusionmetrics.benchmark.pairing.names import caseless
from fusionmetrics.errors import InputError
from fusionmetrics.images.stored import reading

#: The name under which the mean over the classes is stored.
MEAN = "all"
CLASS_LIST = "classes.txt"

#: "a,b" or ["a", "b"]. An item "People=person" gives a class another name.
ClassNames = str | Sequence[str]


class Classes:
    """`own` names each number as the labels do.

    Where the labels have such a list, `given` chooses from it. Where they have none, `given` is
    the list, in order from 0, or else it names single numbers, as in "0=person,2=car".
    """

    def __init__(self, own: Mapping[int, str] | None, given: ClassNames | None) -> None:
        renamed = _parsed(given)
        if not own and not all(name.isdecimal() for name in renamed):
            own = dict(enumerate(renamed))
        elif own:
            names = {str(number): name for number, name in own.items()}
            names |= {name: name for name in own.values()}
            renamed = {look_up(old, names, "class"): new for old, new in renamed.items()}
        self._own = dict(sorted((own or {}).items()))
        self._spellings: dict[str, str] = {}
        self._renamed = {spelling(old): new for old, new in renamed.items() if new}
        for name in self._own.values():
            self.named(name)
        self._chosen = [self.named(name) for name in renamed]

    @property
    def has_numbers(self) -> bool:
        """Whether the user has said what any number means."""
        return bool(self._own or self._chosen)

    def numbers(self, below: int) -> list[int]:
        """Those that stand for a class. Without a list, each does."""
        return [number for number in range(below) if number in self._own or not self._own]

    def named(self, name: str) -> str:
        """The one name of a class that was written as `Car` here and as `car` there."""
        name = self._renamed.get(spelling(name), name)
        return self._spellings.setdefault(spelling(name), name.strip())

    def numbered(self, number: int, where: object) -> str:
        if self._own and number not in self._own:
            known = listed(f"{number} {name}" for number, name in self._own.items())
            raise InputError(
                f"{where} has the class {number}, but the classes are {known}. If its numbers "
                "are off by one, correct them. If the list lacks a class, add it."
            )
        return self.named(self._own.get(number, str(number)))

    def at(self, position: int, where: object) -> str:
        """YOLO counts the classes from 0 without gaps, whatever ids COCO labels give them."""
        if position not in range(len(self._own)) and self._own:
            raise InputError(
                f"{where} has the class {position}, but YOLO counts from 0, and there are "
                f"{len(self._own)} classes: {listed(self._own.values())}. If its numbers are off "
                f"by one, correct them. If the list is not whole, save all names as {CLASS_LIST}."
            )
        return self.numbered(list(self._own)[position] if self._own else position, where)

    def wanted(self, found: Iterable[str]) -> list[str]:
        """The chosen classes, or else those of the list and those that were `found`."""
        names = list(dict.fromkeys(self._chosen or [*map(self.named, self._own.values()), *found]))
        if MEAN in names:
            raise InputError(
                f"A class is called {MEAN!r}, which stands for the mean. Name the classes with "
                f"--classes, and give this one another name, as in {MEAN}=object."
            )
        return names


def spelling(name: str) -> str:
    """`Traffic_Light` and `traffic light` are one name."""
    return " ".join(caseless(name).replace("_", " ").replace("-", " ").split())


def class_list_near(labels: Path, notes: Notes) -> dict[int, str] | None:
    """The list in the folder of labels or beside it, or at the top of YOLO's `labels/val`."""
    folders = [labels, labels.parent]
    if labels.parent.name.lower() == "labels":
        folders.append(labels.parent.parent)
    for folder in folders:
        if names := class_list_in(folder):
            notes.background.append(f"The class list is that in the folder {folder.name}.")
            return names
    return None


def class_list_in(folder: Path) -> dict[int, str] | None:
    lists = {}
    for file in sorted(folder.glob("[!.]*")):
        if file.name.lower() == CLASS_LIST or file.suffix.lower() == ".names":
            lists[file] = _lines(file)
        elif file.suffix.lower() in (".yaml", ".yml") and (names := _yaml_names(file)):
            lists[file] = names
    if len({tuple(map(spelling, names.values())) for names in lists.values()}) > 1:
        raise InputError(f"The class lists {listed(lists)} differ. Keep only the right one.")
    return next(iter(lists.values()), None)


def _lines(file: Path) -> dict[int, str]:
    with reading(file):
        names = [line.strip() for line in file.read_text("utf-8-sig").rstrip().splitlines()]
    if "" in names:
        raise InputError(
            f"Line {names.index('') + 1} of {file} is empty, so the numbers of the later classes "
            "are not clear. Delete the line, or write a name on it."
        )
    return dict(enumerate(names))


def _yaml_names(file: Path) -> dict[int, str] | None:
    with reading(file):
        if b"names:" not in file.read_bytes():
            return None
        yaml = from_extra("yaml")
        # This loader keeps every value as text, so a class `no` does not become False.
        content = yaml.load(file.read_bytes(), yaml.BaseLoader)
        names = content.get("names") if isinstance(content, dict) else None
        if isinstance(names, dict):
            return dict(sorted((int(number), str(name)) for number, name in names.items()))
    return dict(enumerate(map(str, names))) if isinstance(names, list) else None


def _parsed(given: ClassNames | None) -> dict[str, str]:
    """Each name with its new one, or with ""."""
    items = given.split(",") if isinstance(given, str) else list(given or ())
    parts = [item.rpartition("=") for item in items]
    names = [(old, new) if old.strip() else (sign + new, "") for old, sign, new in parts]
    renamed = {old.strip(): new.strip() for old, new in names}
    if "" in renamed or len(renamed) < len(items):
        raise InputError(
            f"Cannot read --classes {','.join(items)}. Name each class once, as in person,car."
        )
    return renamed
