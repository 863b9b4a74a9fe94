"""Fill the page's template."""

from base64 import b64encode
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined

from fusionmetrics.reports.contents import Section
from fusionmetrics.reports.page.gallery import Gallery, data_address
from fusionmetrics.reports.pictures import SOURCES
from fusionmetrics.reports.plots import Drawn
from fusionmetrics.reports.statistics.groups import group_count, too_few_groups
from fusionmetrics.tables import Table
from fusionmetrics.version import VERSION


def page_html(
    folder: Path,
    sections: Sequence[Section],
    galleries: Sequence[Gallery],
    overview: Table | None,
    figures: Mapping[str, Drawn],
) -> str:
    """The page, holding the figures that have been saved in `folder`."""
    environment = Environment(
        loader=PackageLoader("fusionmetrics.reports.page", ""),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    return environment.get_template("page.jinja").render(
        sections=sections,
        overview=overview,
        viewers=[_viewer_data(*both) for both in zip(sections, galleries, strict=True)],
        figure_address=lambda stem: data_address(figures[stem].png),
        group_count=group_count,
        too_few_groups=too_few_groups,
        version=VERSION,
    )


def _viewer_data(section: Section, gallery: Gallery) -> dict[str, Any]:
    ranking = section.ranking
    run = ranking.run
    first_two = [*ranking.ranked, *ranking.incomplete, *ranking.controls][:2]
    names = list(run.methods)
    start = [len(SOURCES) + names.index(name) for name in first_two]
    return {
        "pairs": list(run.pairs),
        "sources": list(SOURCES.values()),
        "methods": names,
        "start": [*start, 0, 1][:2],
        "metrics": [
            {
                "head": ranking.head(key),
                "direction": metric.direction,
                "digits": ranking.digits[key],
            }
            for key, metric in run.metrics.items()
        ],
        # As bytes, since JSON has no NaN or infinity: metrics × pairs × methods.
        "scores": b64encode(ranking.scores.to_numpy("<f8").tobytes()).decode(),
        "images": gallery.addresses(),
        "embedded": gallery.embedded,
    }
