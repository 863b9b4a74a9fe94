"""Whether predictions number their classes as the labels do: seen from where they agree."""

from collections import Counter
from collections.abc import Mapping

from fusionmetrics._support.names import listed
from fusionmetrics.errors import InputError

#: How many boxes or pixels of a labelled class were predicted as which.
Confusion = Counter[tuple[str, str]]

_CLEAR_SHARE = 2 / 3
_FEWEST_CASES = 3


def check_numbering(confusions: Mapping[str, Confusion], fewest_classes: int) -> None:
    """Refuse predictions, given by their origin, that find most classes under another name.

    A poor model confuses classes too, but it does not turn them one for one into others.
    """
    for origin, confusion in confusions.items():
        labelled: Counter[str] = Counter()
        predicted: Counter[str] = Counter()
        for (label, guess), count in confusion.items():
            labelled[label] += count
            predicted[guess] += count
        clear = {
            (label, guess): count
            for (label, guess), count in confusion.items()
            if count > _CLEAR_SHARE * max(labelled[label], predicted[guess])
        }
        moved = [(label, guess) for label, guess in clear if label != guess]
        is_common = sum(clear[each] for each in moved) >= _FEWEST_CASES
        if is_common and len(moved) >= fewest_classes and 2 * len(moved) > len(clear):
            changes = listed((f"{label} as {guess}" for label, guess in moved), 4)
            raise InputError(
                f"{origin} finds the labelled objects, but under other classes: {changes}. The "
                "class numbers seem to be off by one, or in another order. Correct them or the "
                "class list. If the model really makes these mistakes, give --trust-classes."
            )


def check_two_classes(confusions: Mapping[str, Confusion]) -> None:
    """Masks of two classes are saved as 0 and 1 by some programs, and as 0 and 255 by others."""
    for row, confusion in confusions.items():
        labelled, predicted = map(set, zip(*confusion, strict=True))
        if len(labelled) == len(predicted) == 2 and labelled != predicted:
            found = " and ".join(name or "the ignored value" for name in sorted(predicted))
            raise InputError(
                f"The labels have the classes {' and '.join(sorted(labelled))}, but the masks for "
                f"{row} have {found}. Give both the same numbers. If the model really makes this "
                "mistake, give --trust-classes."
            )
