"""The reference pages on metrics and profiles follow the declarations."""

from pages import check_tables, markdown
from triples import CONVENTIONS

from fusionmetrics.catalogue import COMPARES_WITH, STACK_FORMS
from fusionmetrics.profiles import profiles, select


def linked(convention):
    return f"[`{convention.key}`](../../{convention.plain_statement})"


def span(convention):
    return "{:g} to {:g}".format(*convention.range).replace("inf", "∞").replace("-", "−")


def papers(metric):
    return "; ".join(
        f"[{paper}](https://doi.org/{paper.doi})" if paper.doi else str(paper)
        for paper in metric.citations
    )


def differs_for_stacks(convention):
    """A variant is listed only where it does not follow its metric."""
    return not convention.variant or convention.stacks != convention.metric.default.stacks


def test_the_metrics_page():
    metrics = [
        [
            linked(c),
            c.metric.title,
            COMPARES_WITH[c.compares_with],
            c.arrow,
            span(c),
            str(c.min_size),
            papers(c.metric),
        ]
        for c in CONVENTIONS
        if not c.variant
    ]
    variants = [[linked(c), c.description] for c in CONVENTIONS if c.variant]
    stacks = [
        [words.capitalize().replace("nan", "NaN"), f"`{' '.join(keys)}`"]
        for form, words in STACK_FORMS.items()
        if (keys := [c.key for c in CONVENTIONS if c.stacks == form and differs_for_stacks(c)])
    ]
    names = [
        [f"`{a}`", f"`{c.key}`"] for c in CONVENTIONS if not c.variant for a in c.metric.aliases
    ]
    tables = {
        "stacks": markdown(["Form", "Metrics"], stacks),
        "names": markdown(["Other name", "Id"], names),
        "metrics": markdown(
            ["Id", "Metric", "Compares with", "Better", "Range", "Smallest side", "Paper"], metrics
        ),
        "variants": markdown(["Variant", "What differs, and who uses it"], variants),
    }
    check_tables("docs/reference/metrics.md", tables)


def test_the_profiles_page():
    named = [
        [f"`{p.name}`", p.description, f"`{' '.join(p.metrics)}`", f"`{p.colour}`"]
        for p in profiles().values()
    ]
    meanings = [
        [f"`{p.name}`", f"`{name}`", f"`{meant.key}`"]
        for p in profiles().values()
        for name, meant in p.meanings.items()
        if meant not in p.conventions or name != meant.metric.id
        if name != meant.key
    ]
    tables = {
        "profiles": markdown(["Profile", "Follows", "Metrics", "Colour rule"], named),
        "meanings": markdown(["Profile", "Name", "Means"], meanings),
        "signature": f"```text\n{select('en,ag:central').signature()}\n```\n",
    }
    check_tables("docs/reference/profiles.md", tables)
