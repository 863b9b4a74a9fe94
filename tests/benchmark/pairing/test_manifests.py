"""Manifests, as people and spreadsheets write them."""

import pytest
from pictures import save_all

from fusionmetrics.benchmark.pairing import ReadOptions, read_dataset
from fusionmetrics.errors import InputError

CLEAN = "pair,group,split,a,b\n01,p,test,x/one.png,y/eins.png\n02,p,test,x/two.png,y/zwei ä.png\n"


def on_disk(path):
    """The file's own name. Windows and macOS also open it by other spellings."""
    return next(file.name for file in path.parent.iterdir() if file.samefile(path))


@pytest.fixture
def read(tmp_path):
    save_all(tmp_path, ["x/one.png", "x/two.png", "y/eins.png", "y/zwei ä.png"])

    def read_manifest(content, name="manifest.csv"):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        pairs = read_dataset(tmp_path, ReadOptions()).pairs
        return [(p.id, p.group, p.split, on_disk(p.a.path), on_disk(p.b.path)) for p in pairs]

    return read_manifest


@pytest.mark.parametrize(
    "content",
    [
        CLEAN,
        "\ufeff" + CLEAN.replace(",", ";").replace("\n", "\r\n;;;;\r\n\r\n"),
        "sep=;\n" + CLEAN.replace(",", ";"),
        "My pairs,,,,\n\n" + CLEAN,
        CLEAN.upper(),
        CLEAN.replace("ä", "a\u0308").replace("test", "Ｔｅｓｔ"),
        CLEAN + "# checked\n",
        CLEAN.replace(",", "\t"),
        CLEAN.replace(",", " , "),
        CLEAN.replace("\n", "\r"),
        CLEAN.replace("/", "\\"),
        CLEAN.replace("\n", ",,\n"),
        CLEAN.replace("y/eins.png", '"y/eins.png"'),
        CLEAN.replace("pair,group,split,a,b", "ID,Patient,Split,Infrared,Visible"),
    ],
)
def test_every_spelling_gives_the_same_pairs(content, read):
    rows = [(pair, group.lower(), *rest) for pair, group, *rest in read(content, "Manifest.CSV")]
    assert rows == [
        ("01", "p", "test", "one.png", "eins.png"),
        ("02", "p", "test", "two.png", "zwei ä.png"),
    ]


def test_only_the_paths_are_needed(read):
    assert read("b,a\ny/eins.png,x/one.png") == [("one", "one", "", "one.png", "eins.png")]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (CLEAN.replace("two", "three"), r"three\.png \(line 3\)"),
        (CLEAN.replace(",y/eins.png", ""), "nothing in the column b on line 2"),
        (CLEAN.replace("02", "01"), r"repeats the pair '01' \(line 3\)"),
        (CLEAN.replace("x/", "z/"), r"one\.png \(line 2\), .*two\.png \(line 3\)"),
        (CLEAN.replace("02,p", "02,"), "nothing in the column group on line 3.*merged cells"),
        (CLEAN.replace("02,p,test", "02,p,"), "nothing in the column split on line 3"),
        ("a,b,c,d\nx/one.png,x/two.png,,y/eins.png", "Line 2 .* column d, but none"),
        (CLEAN.replace("a,b", "left,right"), "no heading with the columns a and b"),
        (CLEAN.replace("split,a,b", "ct,pet,mri"), "'ct' and 'pet'"),
        (CLEAN.splitlines()[0], "no rows"),
        (CLEAN.encode("utf-16"), "CSV UTF-8"),
        (CLEAN.encode("cp1252"), "CSV UTF-8"),
    ],
)
def test_a_mistake_is_named(content, message, read):
    with pytest.raises(InputError, match=message):
        read(content)


def test_a_group_typed_in_two_ways_is_one(read):
    rows = read(CLEAN.replace("01,p", "01,case 7").replace("02,p", "02,Case\u00a07"))
    assert [row[1] for row in rows] == ["case 7", "case 7"]


def test_an_empty_column_is_no_column(read):
    assert [row[1] for row in read(CLEAN.replace(",p,", ",,"))] == ["01", "02"]


def test_unknown_columns_are_named(read, tmp_path):
    read("a,b,Subject,depth,remarks\nx/one.png,y/eins.png,p1,x/two.png,,7")
    (note,) = read_dataset(tmp_path, ReadOptions()).notes
    assert "Subject, depth, column 6." in note
