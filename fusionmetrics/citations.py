"""A published source, as a line of text or a BibTeX entry."""

from dataclasses import dataclass

from fusionmetrics._support.names import fold


@dataclass(frozen=True)
class Citation:
    authors: str  # as BibTeX writes them: "Family, G. and Family, G."
    year: int
    title: str
    venue: str
    doi: str = ""

    def __str__(self) -> str:
        names = self._family_names()
        who = f"{names[0]} et al." if len(names) > 2 else " and ".join(names)
        return f"{who} {self.year}"

    def bibtex(self) -> str:
        conference = self.venue.startswith("Proc.")
        key = fold(f"{self._family_names()[0]}{self.year}{max(self.title.split(), key=len)}")
        fields = {
            "author": self.authors,
            "title": f"{{{self.title}}}",
            "booktitle" if conference else "journal": self.venue.replace("&", r"\&"),
            "year": self.year,
            "doi": self.doi,
        }
        body = "".join(f"  {name} = {{{value}}},\n" for name, value in fields.items() if value)
        kind = "inproceedings" if conference else "article"
        return f"@{kind}{{{key.encode('ascii', 'ignore').decode()},\n{body}}}\n"

    def _family_names(self) -> list[str]:
        return [author.split(",")[0] for author in self.authors.split(" and ")]
