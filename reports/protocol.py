"""The paragraph for a paper's "evaluation protocol": on what, with what and how it was scored."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress

from fusionmetrics import catalogue
from fusionmetrics._support.names import spoken_list
from fusionmetrics.benchmark.leaderboard import facts, name_cell
from fusionmetrics.benchmark.ranking import EXTENDED, Ranking
from fusionmetrics.catalogue import Convention
from fusionmetrics.colour_rules import COLOUR_RULES
from fusionmetrics.errors import InputError
from fusionmetrics.profiles import profiles
from fusionmetrics.reports.bibliography import dataset_citations
from fusionmetrics.reports.declarations import is_synthetic
from fusionmetrics.reports.options import as_list
from fusionmetrics.tables.latex_text import cite, comment, escape, source

_BETTER = {"higher": "Higher", "lower": "Lower", "zero": "Nearer zero"}
_FITS = {"crop": "cropped", "resize": "resized"}


def protocol_latex(rankings: Sequence[Ranking]) -> str:
    """One paragraph, whose citations are those of `report.bib`."""
    sentences = [
        f"We evaluate on {spoken_list(map(_dataset, rankings))}.",
        *_methods(rankings),
        *_metrics(rankings),
        *_conventions(rankings),
    ]
    details = [f"{name}: {fact}" for name, fact in facts(*rankings).items()]
    for key in as_list(key for ranking in rankings for key in ranking.metrics):
        if (found := _convention(key)) and found.variant:
            details.append(f"{key}: {found.description}")
    return source([*map(comment, details), *sentences])


def _dataset(ranking: Ranking) -> str:
    run, count = ranking.run, len(ranking.pairs)
    kind = "synthetic " * is_synthetic(run) + ranking.pair_word
    part = "the first " if run.options.get("limit") else ""
    name = escape(ranking.title) + _cited(ranking, (it.key for it in dataset_citations(run)))
    return f"{name} ({part}{count} {kind}{'s' * (count != 1)})"


def _methods(rankings: Sequence[Ranking]) -> Iterator[str]:
    def named(names: Iterable[str]) -> str:
        cells = (name_cell(name, rankings) for name in names)
        return spoken_list((cell.latex or escape(cell.text)) + cite(cell.cite) for cell in cells)

    ours = rankings[0].ours
    quoted = as_list(name for r in rankings for name in r.rows if name in r.reported)
    if ran := as_list(n for r in rankings for n in r.rows if n != ours and n not in quoted):
        yield f"We {'compare with' if ours else 'score'} {named(ran)}."
    if quoted:
        yield f"The scores of {named(quoted)} are quoted as reported, and were not measured again."
    counts = {name: len(runs) for ranking in rankings for name, runs in ranking.repeats.items()}
    if repeated := [name for name, count in counts.items() if count > 1]:
        yield f"The scores of {named(repeated)} are means over repeated runs."


def _metrics(rankings: Sequence[Ranking]) -> Iterator[str]:
    owners = {key: ranking for ranking in rankings for key in ranking.metrics}
    labels = {key: escape(ranking.metric_label(key)) for key, ranking in owners.items()}
    named, variants = [], []
    for key, label in labels.items():
        sources = _cited(rankings[0], (it.key for it in catalogue.citations([key])))
        found = _convention(key)
        title = escape(_in_a_sentence(found.metric.title)) if found else label
        named.append(f"{title} ({label}){sources}" if title != label else label + sources)
        if found and found.variant:
            variants.append(f"``{escape(found.variant)}'' for {escape(found.metric.label)}")
    if not named:
        return
    yield f"We measure {spoken_list(named)}."
    for direction, word in _BETTER.items():
        own = [
            labels[key] for key, r in owners.items() if r.run.metrics[key].direction == direction
        ]
        if len(own) == len(labels):
            yield f"{word} is better{' for all of them' * (len(own) > 1)}."
        elif own:
            yield f"{word} is better for {spoken_list(own)}."
    stacked = [r for r in rankings if r.pair_word == "stack"]
    forms = {key: _convention(key) for ranking in stacked for key in ranking.metrics}
    if extended := [labels[key] for key, it in forms.items() if it and it.stacks == "extension"]:
        yield f"For {spoken_list(extended)}, {EXTENDED}"
    if variants:
        yield f"Where published programs differ, we use the variant {spoken_list(variants)}."


def _conventions(rankings: Sequence[Ranking]) -> Iterator[str]:
    """What does not hold for every dataset is said for each."""
    said = {ranking.title: list(_scoring(ranking)) for ranking in rankings}
    yield from as_list(
        escape(text[0].upper() + text[1:] if shared else f"On {title}, {text}") + "."
        for title, own in said.items()
        for text in own
        for shared in [all(text in others for others in said.values())]
    )


def _scoring(ranking: Ranking) -> Iterator[str]:
    run = ranking.run
    signed, reading = run.signed, run.options.get("reading") or {}
    if rule := COLOUR_RULES.get(signed.get("colour", "")):
        how = "scored as" if rule.each_channel else "turned to grey by"
        yield f"colour images are {how} {rule.description}"
    if fit := _FITS.get(reading.get("fit") or ""):
        yield f"images of unequal size are {fit} to one size"
    if reading.get("window"):
        yield "an intensity window is applied before scoring"
    if quality := signed.get("jpeg"):
        yield f"results are scored after JPEG compression at quality {quality}"
    profile = signed.get("profile", "")
    named = f", with its profile “{profile}”" if profile in profiles() else ""
    program = f"fusionmetrics {signed.get('fusionmetrics', '')}".strip().replace(",", ", ")
    yield f"our scores are computed by {program}{named}"


def _cited(ranking: Ranking, keys: Iterable[str]) -> str:
    return cite(*keys) if ranking.presentation.cite else ""


def _convention(key: str) -> Convention | None:
    with suppress(InputError):  # A user's metric need not be registered here.
        return catalogue.convention(key)
    return None


def _in_a_sentence(title: str) -> str:
    """In lower case, unless it starts with the name of its authors."""
    return title if "'s " in title or title[1:2].isupper() else title[0].lower() + title[1:]
