"""A metric's revision changes when its numbers do, and only then."""

from functools import cache
from itertools import combinations

import pytest
from revisions import TRIPLES, recorded
from triples import CONVENTIONS, KEYS, disagreements, everything

RECORDED = recorded()


@cache
def scores(name):
    return everything(*TRIPLES[name], data_range=255)


def differ(key, first, second):
    return any(disagreements({key: x}, {key: y}) for x, y in zip(first, second, strict=True))


@pytest.mark.parametrize("convention", CONVENTIONS, ids=KEYS)
def test_the_numbers_are_those_of_the_declared_revision(convention):
    key, revision = convention.key, convention.revision
    assert (key, revision) in RECORDED, "Record it with: python tests/reference/revisions.py"
    now, then = [scores(name)[key] for name in TRIPLES], RECORDED[key, revision]
    assert not differ(key, now, then), (
        f"{key} gave {then} and now gives {now}. If that is meant, change its plain statement, "
        "raise its `revision`, and run: python tests/reference/revisions.py"
    )


def test_no_two_metrics_variants_or_revisions_have_the_same_numbers():
    """So no revision was raised for nothing, and the triples can tell every variant apart."""
    same = [
        (first, second)
        for first, second in combinations(RECORDED, 2)
        if not differ(first[0], RECORDED[first], RECORDED[second])
    ]
    assert same == []
