"""What scoring returns."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np

from fusionmetrics import catalogue
from fusionmetrics.catalogue import Convention
from fusionmetrics.errors import InputError


class Scores(Mapping[str, float]):
    """A mapping from "id" or "id:variant" to a value.

    A name without a variant also finds the profile's meaning of it, or else the only variant that
    was scored. `signature` says how the values were made, and `undefined` why any of them is NaN.
    `notes` says what is suspicious about the fused image, and which forms are our own extension.
    """

    def __init__(
        self,
        values: dict[str, float],
        signature: str,
        undefined: dict[str, str],
        notes: Sequence[str] = (),
        meanings: Mapping[str, Convention] | None = None,
    ) -> None:
        self._values = values
        self.signature = signature
        self.undefined = undefined
        self.notes = tuple(notes)
        self._meanings = {name: meant.key for name, meant in (meanings or {}).items()}

    def __getitem__(self, name: str) -> float:
        keys = [name] if name in self._values else self._keys_for(str(name))
        if len(keys) > 1:
            raise KeyError(f"{name} was scored in several variants. Choose from: {', '.join(keys)}")
        if not keys:
            raise KeyError(f"{name} was not scored. These were: {', '.join(self)}")
        return self._values[keys[0]]

    def _keys_for(self, name: str) -> list[str]:
        try:
            named = catalogue.convention(name).key
        except InputError:
            named = name
        if named in self._values:
            return [named]
        if ":" in name:
            return []
        meant = catalogue.meaning(name, self._meanings)
        if meant is not None and meant in self._values:
            return [meant]
        return [key for key in self._values if key.partition(":")[0] == named]

    def __iter__(self) -> Iterator[str]:
        return iter(self._values)

    def __len__(self) -> int:
        return len(self._values)

    def __repr__(self) -> str:
        values = ", ".join(f"{key!r}: {value:.6g}" for key, value in self.items())
        return f"Scores({{{values}}}, signature={self.signature!r})"


class BatchScores(Sequence[Scores]):
    """One `Scores` for each image of a batch. `rows["qabf"]` is that metric's column."""

    def __init__(self, rows: list[Scores], signature: str) -> None:
        self._rows = rows
        self.signature = signature

    def __getitem__(self, index: Any) -> Any:
        if isinstance(index, str):
            return np.array([row[index] for row in self._rows])
        return self._rows[index]

    def __len__(self) -> int:
        return len(self._rows)

    def __repr__(self) -> str:
        return f"BatchScores({self._rows!r})"

    def mean(self) -> Scores:
        """Each metric's mean. One NaN makes it NaN: no image is left out in silence."""
        values = {key: sum(row[key] for row in self) / len(self) for key in self._rows[0]}
        notes = dict.fromkeys(note for row in self for note in row.notes)
        reasons = {key: why for row in self for key, why in row.undefined.items()}
        means = Scores(values, self.signature, reasons, list(notes))
        means._meanings = self._rows[0]._meanings
        return means
