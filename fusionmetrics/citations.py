"""A published source, as a line of text or a BibTeX entry."""

import unicodedata
from collections.abc import Iterable
from dataclasses import KW_ONLY, dataclass

from fusionmetrics._support.names import fold, spoken_list

_VENUE_FIELDS = {
    "article": "journal",
    "inproceedings": "booktitle",
    "incollection": "booktitle",
    "misc": "howpublished",
}


@dataclass(frozen=True)
class Citation:
    """A journal article, unless it has an `editor` (a chapter), a `url` (a dataset or a web
    page), or a `venue` that starts with "Proc." (a conference paper).

    >>> paper = Citation("Qu, G. and Yan, P.", 2002, "Fusion", "Letters", volume=38, pages="3-5")
    >>> str(paper), paper.key
    ('Qu and Yan 2002', 'qu2002fusion')
    >>> paper.full_text()
    'G. Qu and P. Yan (2002). Fusion. Letters 38, pp. 3–5.'
    """

    authors: str  # as BibTeX writes them: "Family, G. and Family, G.", perhaps with "and others"
    year: int
    title: str
    venue: str  # the journal, proceedings, book or web site
    doi: str = ""
    _: KW_ONLY
    volume: int | str = ""
    number: int | str = ""
    pages: str = ""  # "469-492", or the number of an article
    editor: str = ""
    publisher: str = ""
    url: str = ""

    def __str__(self) -> str:
        names = self._family_names()
        many = len(names) > 2 or "others" in names
        return f"{f'{names[0]} et al.' if many else ' and '.join(names)} {self.year}"

    @property
    def key(self) -> str:
        """For `\\cite`: the first author, the year and the title's longest word."""
        words = f"{self._family_names()[0]}{self.year}{max(self.title.split(), key=len)}"
        return fold(unicodedata.normalize("NFKD", words).encode("ascii", "ignore").decode())

    @property
    def kind(self) -> str:
        """BibTeX's type of entry."""
        if self.editor:
            return "incollection"
        if self.venue.startswith("Proc."):
            return "inproceedings"
        return "misc" if self.url else "article"

    def full_text(self) -> str:
        """One line, as in a list of references."""
        venue = f"In {_spoken(self.editor)} (ed.), {self.venue}" if self.editor else self.venue
        volume = f"{self.volume}({self.number})" if self.number else self.volume
        pages = f"pp. {self.pages.replace('-', '–')}" if "-" in self.pages else self.pages
        place = ", ".join(filter(None, [f"{venue} {volume}".strip(), self.publisher, pages]))
        link = f"doi:{self.doi}" if self.doi else self.url
        return f"{_spoken(self.authors)} ({self.year}). {self.title}. {place}. {link}".strip()

    def bibtex(self) -> str:
        fields = {
            "author": self.authors,
            "title": f"{{{_escaped(self.title)}}}",
            _VENUE_FIELDS[self.kind]: _escaped(self.venue),
            "editor": self.editor,
            "publisher": _escaped(self.publisher),
            "volume": self.volume,
            "number": self.number,
            "pages": self.pages.replace("-", "--"),
            "year": self.year,
            "doi": self.doi,
            "url": self.url,
        }
        body = "".join(f"  {name} = {{{value}}},\n" for name, value in fields.items() if value)
        return f"@{self.kind}{{{self.key},\n{body}}}\n"

    def _family_names(self) -> list[str]:
        return [author.split(",")[0] for author in self.authors.split(" and ")]


def bibliography(citations: Iterable[Citation]) -> str:
    """The text of a .bib file, with each source once."""
    return "\n".join(source.bibtex() for source in {c.key: c for c in citations}.values())


def _spoken(people: str) -> str:
    return spoken_list(" ".join(name.split(", ")[::-1]) for name in people.split(" and "))


def _escaped(text: str) -> str:
    return text.translate({ord(special): f"\\{special}" for special in "&%#_"})
