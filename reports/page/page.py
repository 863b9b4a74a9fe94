"""The report's web page, and the files that it loads."""

import io
from collections.abc import Mapping, Sequence
from pathlib import Path, PurePosixPath
from typing import Any, NamedTuple
from urllib.parse import quote

from jinja2 import Environment, PackageLoader, StrictUndefined
from PIL import Image

from fusionmetrics._support.file_names import file_names
from fusionmetrics._support.hashes import digest
from fusionmetrics._support.written_files import WrittenFiles
from fusionmetrics.reports.contents import Section
from fusionmetrics.reports.page.files import (
    DATA,
    IMAGES,
    data_address,
    delivery,
    read_all,
    write_lacking,
)
from fusionmetrics.reports.page.gallery import Gallery
from fusionmetrics.reports.page.glossary import glossary
from fusionmetrics.reports.page.origins import origins_table, summary
from fusionmetrics.reports.page.verdict import verdict
from fusionmetrics.reports.page.viewer import Viewer, score_files
from fusionmetrics.reports.plots import Drawn, Plot
from fusionmetrics.tables import Table
from fusionmetrics.version import VERSION

PAGE = "report.html"
#: Up to this many bytes of sources and results, the page is one file that holds everything.
ONE_FILE_BYTES = 16_000_000

_BIBLIOGRAPHY = f"{DATA}/report.bib"
_WIDE_INCHES = 5


class Download(NamedTuple):
    name: str
    saved_as: str


class ShownTable(NamedTuple):
    table: Table
    #: By the text of the link.
    downloads: dict[str, Download]


class ShownFigure(NamedTuple):
    plot: Plot
    caption: str
    png: str
    size: tuple[int, int]
    wide: bool
    pdf: Download | None


class Page:
    """A page for `folder`. `paths` are the files that `write` may put there."""

    def __init__(
        self, folder: Path, sections: Sequence[Section], overview: Table | None, bibliography: str
    ) -> None:
        self._folder, self._sections = folder, sections
        galleries = [Gallery(section.ranking) for section in sections]
        self._one_file = sum(gallery.size for gallery in galleries) <= ONE_FILE_BYTES
        placed = [gallery.place(None if self._one_file else folder) for gallery in galleries]
        self._image_names = [names for names, _ in placed]
        self._images = {name: file for _, files in placed for name, file in files.items()}
        self._documents = {_BIBLIOGRAPHY: bibliography.encode(errors="backslashreplace")}
        self._overview = overview and self._offer(overview, f"{DATA}/", "datasets")
        self._tables = list(map(self._offer_tables, sections))

        self.paths = [PAGE]
        if not self._one_file:
            self.paths += [*self._images, *self._documents]
            for section in sections:
                self.paths += score_files(section.ranking, _prefix(section))
                self.paths += [_png_name(section, plot) for plot in section.plots]

    def write(self, files: WrittenFiles, drawn: Mapping[str, Drawn]) -> None:
        """`drawn` holds the figures by their stems."""
        if self._one_file:
            images = read_all(self._images)
            lost = self._images.keys() - images.keys()
        else:
            write_lacking(files, self._images)
            images, lost = {}, {n for n in self._images if not (self._folder / n).exists()}
        viewers = [
            Viewer(section.ranking, _prefix(section), names, lost)
            for section, names in zip(self._sections, self._image_names, strict=True)
        ]
        scripts = {name: text for viewer in viewers for name, text in viewer.scripts.items()}
        pictures: dict[str, bytes] = {}
        figures = [
            [self._figure(s, plot, drawn[s.figure_stem(plot)], pictures) for plot in s.plots]
            for s in self._sections
        ]
        deliveries = []
        if self._one_file:
            # In the order in which a reader needs them.
            first = {name: images[name] for name in viewers[0].first_images if name}
            contents = first | self._documents | pictures | images
            deliveries = [*scripts.values()]
            deliveries += [delivery(name, data_address(name, it)) for name, it in contents.items()]
        else:
            encoded = {name: text.encode() for name, text in scripts.items()}
            for name, content in (self._documents | encoded | pictures).items():
                files.write(name, content)
        parts = list(map(_part, self._sections, self._tables, viewers, figures))
        page = _filled(
            parts=parts, overview=self._overview, one_file=self._one_file, deliveries=deliveries
        )
        files.write(PAGE, page.encode(errors="backslashreplace"))

    def _offer_tables(self, section: Section) -> dict[str, ShownTable]:
        tables = section.tables | {"origins": origins_table(section.ranking)}
        (dataset,) = file_names([section.ranking.run.dataset]).values()
        return {
            name: self._offer(table, _prefix(section), f"{dataset}-{name}")
            for name, table in tables.items()
        }

    def _offer(self, table: Table, prefix: str, stem: str) -> ShownTable:
        downloads = {}
        for text, format in (("LaTeX", "latex"), ("CSV", "csv"), ("Markdown", "markdown")):
            ((saved_as, content),) = table.files(stem, format).items()
            name = prefix + digest(stem)[:8] + PurePosixPath(saved_as).suffix
            self._documents[name] = content
            downloads[text] = Download(name, saved_as)
        return ShownTable(table, downloads | {"BibTeX": Download(_BIBLIOGRAPHY, "report.bib")})

    def _figure(
        self, section: Section, plot: Plot, drawn: Drawn, pictures: dict[str, bytes]
    ) -> ShownFigure:
        """Adds to `pictures` the files that it needs."""
        png = _png_name(section, plot)
        pictures[png] = drawn.png
        pdf = None
        if drawn.pdf:
            pdf = Download(quote(drawn.pdf, errors="surrogateescape"), Path(drawn.pdf).name)
            if self._one_file:
                pictures[pdf.name] = (self._folder / drawn.pdf).read_bytes()
        with Image.open(io.BytesIO(drawn.png)) as image:
            wide = image.width / image.info["dpi"][0] > _WIDE_INCHES
            return ShownFigure(plot, drawn.caption, png, image.size, wide, pdf)


def _prefix(section: Section) -> str:
    """Of the names of its files, which an address can hold as they are."""
    return f"{DATA}/{digest(section.ranking.run.dataset)[:8]}-"


def _png_name(section: Section, plot: Plot) -> str:
    return f"{IMAGES}/figure-{digest(section.figure_stem(plot))[:12]}.png"


def _part(
    section: Section, tables: dict[str, ShownTable], viewer: Viewer, figures: list[ShownFigure]
) -> dict[str, Any]:
    ranking = section.ranking
    return {
        "ranking": ranking,
        "verdict": verdict(ranking),
        "summary": summary(ranking),
        "glossary": glossary(ranking),
        "tables": tables,
        "viewer": viewer,
        "figures": figures,
    }


def _filled(**values: Any) -> str:
    environment = Environment(
        loader=PackageLoader("fusionmetrics.reports.page", ""),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    return environment.get_template("page.jinja").render(version=VERSION, **values)
