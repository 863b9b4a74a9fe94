import csv
import html
import io
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st
from latex import compiled_text, needs_latex
from made_runs import AWKWARD
from markdown_it import MarkdownIt

from fusionmetrics.errors import InputError
from fusionmetrics.tables import Cell, Column, Table, from_spreadsheet_text, spreadsheet_text

HOSTILE = [
    *AWKWARD,
    "*a*",
    "_b_",
    "[c](d)",
    "`e`",
    "~~f~~",
    "g\\",
    "&amp;",
    "# h",
    "1. i",
    "[red]j",
]


def names_table(names):
    rows = [[name, Cell(name, mark="best")] for name in names]
    return Table(["Name", "Bold"], rows, notes=names, title=names[0], facts={"Fact": names[-1]})


def texts_in(markup, tag):
    inner = re.findall(rf"<{tag}\b[^>]*>(.*?)</{tag}>", markup)
    return [html.unescape(re.sub(r"</?(strong|b)>", "", text)) for text in inner]


@pytest.mark.parametrize("format", ["markdown", "html"])
def test_a_reader_of_the_format_sees_the_names_as_they_were(format):
    markup = names_table(HOSTILE).render(format)
    if format == "markdown":
        markup = MarkdownIt("commonmark").enable(["table", "strikethrough"]).render(markup)
    assert texts_in(markup, "td") == [name for name in HOSTILE for _ in range(2)]
    assert texts_in(markup, "li")[1:-1] == HOSTILE
    assert "<script>" not in markup


def test_the_terminal_shows_names_as_they_were_and_no_escape_codes():
    text = names_table([*HOSTILE, "\x1b[31mred\n"]).render("table")
    assert all(f"\n{name} " in text for name in HOSTILE)
    assert "\x1b" not in text


def test_a_wide_table_is_stacked_to_fit_the_terminal(monkeypatch):
    monkeypatch.setenv("FORCE_COLOR", "1")
    monkeypatch.setenv("TERM", "xterm")
    monkeypatch.setenv("COLUMNS", "60")
    numbers = [f"{i}.0000" for i in range(20)]
    heads = [Column(f"m{i}", numeric=True) for i in range(20)]
    text = re.sub(r"\x1b\[\d*m", "", Table(["Name", *heads], [["adf", *numbers]]).render("table"))
    assert max(map(len, text.splitlines())) <= 60
    assert re.findall(r"\d+\.0000", text) == numbers


def test_a_group_of_columns_stays_in_one_panel():
    columns = [Column(head, group, numeric=True) for group in "ab" for head in "xyz"]
    assert Table(["Name", *columns], []).panels([1] * 7, 6) == [[0, 1, 2, 3], [0, 4, 5, 6]]


@given(st.text(st.sampled_from("'=+-@\t\r\n ,\"1a")))
def test_csv_holds_no_formula_and_gives_the_name_back(name):
    text = Table(["Name", "Value"], [[name, Cell("−1", -1.5)]]).render("csv")
    (_, (cell, value)) = csv.reader(io.StringIO(text, newline=""))
    assert (from_spreadsheet_text(cell), value) == (name, "-1.5")
    assert not cell.lstrip(" ").startswith(tuple("=+-@\t\r")) or float(cell) < 0


def test_a_csv_file_tells_excel_its_encoding_and_printed_csv_does_not():
    table = Table(["EN ↑"], [["融合"]])
    files = table.files("board", "csv", "markdown")
    assert files["board.csv"] == b"\xef\xbb\xbf" + "EN ↑\n融合\n".encode()
    assert files["board.md"].startswith(b"| EN")
    assert table.render("csv").startswith("EN")


def test_only_formulas_get_an_apostrophe():
    names = ["=1+1", "-1+1", "@x", "-0.5", "a=b", "'x"]
    assert list(map(spreadsheet_text, names)) == ["'=1+1", "'-1+1", "'@x", "-0.5", "a=b", "'x"]


def test_an_unknown_format_gets_a_suggestion():
    with pytest.raises(InputError, match="Did you mean 'markdown'"):
        Table(["a"], []).render("markdwn")


@needs_latex
def test_latex_prints_any_name_with_booktabs_alone(tmp_path):
    printable = "".join(map(chr, range(33, 127)))
    names = [*HOSTILE, r"\input{x}", "a--b", "Petrović", "é̈ą🙂Ж", "τ≤↑", "a\nb", printable]
    body = names_table(names).render("latex")
    source = (
        rf"\documentclass{{article}}\usepackage{{booktabs}}\begin{{document}}{body}\end{{document}}"
    )
    (tmp_path / "table.tex").write_text(source, encoding="utf-8")
    text = compiled_text(tmp_path / "table.tex")
    for shown in ["=1+1", "a|b", "<script>", "50%", "$x$", r"\input{x}", "a--b", "U+878D U+5408"]:
        assert shown in text
    assert "融合" in body
