"""CSV files as people save them give the clean file's values, or a message that names the cause."""

import unicodedata

import numpy as np
import pytest

from dpviz.data.dates import date_text
from dpviz.data.files import text as text_files
from dpviz.data.reading import OptionNeeded, ReadOptions, column_names, numeric_columns, read_table
from dpviz.data.upload import as_dataset
from dpviz.errors import InputError

CLEAN = "name,Größe,income\nJosé,1.75,1234.5\nAnn,-1.625,22000\nBo,0.5,310\n"
GERMAN = "name;Größe;income\nJosé;1,75;1.234,5\nAnn;-1,625;22.000\nBo;0,5;310\n"
VALUES = [[1.75, 1234.5], [-1.625, 22000], [0.5, 310]]
HEADER, BODY = CLEAN.split("\n", 1)

SAVED_AS = {
    "clean": CLEAN,
    "Windows line ends": CLEAN.replace("\n", "\r\n"),
    "old Mac line ends": CLEAN.replace("\n", "\r"),
    "mixed line ends": CLEAN.replace("\n", "\r\n", 2),
    "no last line end": CLEAN.rstrip(),
    "tabs": CLEAN.replace(",", "\t"),
    "pipes": CLEAN.replace(",", "|"),
    "semicolons": CLEAN.replace(",", ";"),
    "decimal commas": GERMAN,
    "a comma in a name": GERMAN.replace("name", "name, first"),
    "no-break spaces in thousands": GERMAN.replace(".", "\xa0"),
    "thousands commas": CLEAN.replace("1234.5", '"1,234.5"').replace("22000", '"22,000"'),
    "currency": CLEAN.replace("1234.5", '"$1,234.50"').replace("310", "310 €"),
    "currency in letters": CLEAN.replace("1234.5", "R$ 1234.5").replace("310", "310 EUR"),
    "percent": CLEAN.replace("0.5", "50%"),
    "exponents": CLEAN.replace("22000", "2.2E+04"),
    "a typographic minus": CLEAN.replace("-", "−"),
    "a minus after": CLEAN.replace("-1.625", "1.625-"),
    "accountants' brackets": CLEAN.replace("-1.625", "(1.625)"),
    "full-width digits": CLEAN.replace("310", "\uff13\uff11\uff10"),
    "a byte-order mark": CLEAN.encode("utf-8-sig"),
    "UTF-16": CLEAN.replace(",", "\t").encode("utf-16"),
    "UTF-16 without its mark": CLEAN.encode("utf-16-le"),
    "Windows encoding": GERMAN.encode("cp1252"),
    "decomposed accents": unicodedata.normalize("NFD", CLEAN),
    "a title": "Survey, by region, final\n\n" + CLEAN,
    "a padded title": "Survey 2024,,\n,,\n" + CLEAN,
    "a title over semicolons": "Survey, 2024\n" + GERMAN,
    "export details": "Exported,2024-05-01\nBy,Ann\n" + CLEAN,
    "comments with commas": "# Survey\n# by Ann, Bo, Cy, Di\n" + CLEAN,
    "apostrophes and quotes in a name": GERMAN.replace("name", '"is \'a\', \'b\', or ""c"", a name"'),
    "a separator line": "sep=;\n" + GERMAN,
    "group names": "Who,Measures,\n" + CLEAN,
    "units": f"{HEADER}\ntext,m,EUR\n{BODY}",
    "totals": CLEAN + "Total,0.625,23544.5\n",
    "a footer": CLEAN + "Source: a, b, c and d, e\n",
    "a code fence": f"```csv\n{CLEAN}```\n",
    "empty rows": f"\n{HEADER}\n\n  \n{BODY},,\n\n",
    "padded names in capitals": f" NAME , GRÖSSE ,Income \n{BODY}",
    "spaces after commas": CLEAN.replace(",", ", "),
    "all quoted": '"' + CLEAN.rstrip().replace(",", '","').replace("\n", '"\n"') + '"',
    "a trailing delimiter": CLEAN.replace("\n", ",\n"),
    "a trailing delimiter in rows only": f"{HEADER}\n" + BODY.replace("\n", ",\n"),
    "a trailing delimiter in the header only": f"{HEADER},\n{BODY}",
    "a trailing delimiter in one row": CLEAN.replace("22000", "22000,,"),
    "spaces around quotes": CLEAN.replace("Ann,-1.625", ' "Lee, Ann" , "-1.625" '),
    "an unnamed first column": CLEAN.replace("name", ""),
    "a line break in a cell": CLEAN.replace("Ann", '"Ann\n1,2,3\nLee"'),
    "a line break in a name": CLEAN.replace("name", '"first\nname"'),
    "an inch mark": CLEAN.replace("Ann", 'Ann 5"'),
    "a NUL": CLEAN.replace("Ann", "Ann\0"),
    "missing values": CLEAN + "a,n/a,1\nb,#DIV/0!,2\nc,,3\nd,NaN,4\ne,inf,5\nf,1\n",
}


def read(content, columns=("Größe", "income"), **options):
    source = content.encode() if isinstance(content, str) else content
    return read_table(source, columns, ReadOptions(**options), strict=False)


def column(*cells, **options):
    return read("id\tv\n" + "".join(f"a\t{cell}\n" for cell in cells), ["v"], **options).values[:, 0].tolist()


@pytest.mark.parametrize("way", SAVED_AS)
def test_a_file_saved_another_way_gives_the_same_values(way):
    assert read(SAVED_AS[way]).values.tolist() == VALUES


@pytest.mark.parametrize("way", ["decimal commas", "a line break in a cell", "all quoted"])
def test_rows_that_straddle_blocks_are_read_once(way, monkeypatch):
    monkeypatch.setattr(text_files, "_PIECE_CHARACTERS", 7)
    header, body = SAVED_AS[way].split("\n", 1)
    assert read(f"{header}\n" + (body.rstrip() + "\n") * 40).values.tolist() == VALUES * 40


def test_a_path_reads_like_its_bytes(tmp_path):
    path = tmp_path / "größe [1].TXT"
    path.write_text(CLEAN, encoding="utf-8")
    assert read(path).values.tolist() == VALUES


def test_one_column_may_have_decimal_commas():
    assert read("x\n1,5\n2\n3,25\n", ["x"]).values.tolist() == [[1.5], [2], [3.25]]


def test_a_stated_encoding_reads_names_in_other_scripts():
    source = "Рост;Длина\n1,5;2\n".encode("cp1251")
    with pytest.raises(OptionNeeded, match="encoding"):
        read(source, ["Рост"])
    assert read(source, ["Рост"], encoding="cp1251").values.tolist() == [[1.5]]


def test_rows_left_out_are_counted_with_their_cause():
    assert read(CLEAN + "a,n/a,1\n\nb,,2\nc,1,about 3\nTotal,1,2\n").notes == (
        "Left out 1 row with totals: row 9.",
        "Left out 2 rows with no value in 'Größe', such as row 5.",
        "Left out 1 row where 'income' is not a number: 'about 3' (row 8).",
    )


@pytest.mark.parametrize(
    ("cells", "option", "cause"),
    [
        (["1.234", "5"], "decimal", r"'1.234' \(row 2\) can be read in more than one way"),
        (["1,5", "2.5"], "decimal", r"'1,5' \(row 2\) and '2.5' \(row 3\) are written in different ways"),
        (["01/02/2024", "03/04/2024"], "date_order", "'01/02/2024'"),
        (["24/01/31"], "date_order", "'24/01/31'"),
        (["13/02/2024", "02/13/2024"], "date_order", "different ways"),
    ],
)
def test_ambiguous_cells_are_not_guessed(cells, option, cause):
    with pytest.raises(OptionNeeded, match=cause) as question:
        column(*cells)
    assert question.value.option == option


def test_a_stated_convention_settles_ambiguous_cells():
    assert column("1.234", decimal="comma") == [1234]
    assert column("1.234", decimal="point") == [1.234]
    assert date_text(column("01/02/2024", date_order="mdy")[0]) == "2024-01-02 00:00:00"


def test_a_comma_taken_for_a_thousands_separator_is_reported():
    table = read('id,x,y\na,"1,625",1.625\n', ["x", "y"])
    assert table.values.tolist() == [[1625, 1.625]]
    assert [note[:45] for note in table.notes] == ["Took the comma in '1,625' (row 2) of 'x' for "]
    assert read('id,x\na,"1,625"\n', ["x"], decimal="point").notes == ()


def test_serial_numbers_in_a_date_column_are_named_as_the_cause():
    with pytest.raises(InputError, match="serial number"):
        column("45322", date_columns=("v",))


def test_a_name_typed_in_an_ascii_locale_is_found():
    assert read(CLEAN, ["Größe".encode().decode("ascii", "surrogateescape")]).columns == ("Größe",)


def test_a_neighbouring_column_settles_the_decimal_mark():
    assert read("x;y\n1.234;2,5\n", ["x", "y"]).values.tolist() == [[1234, 2.5]]


def test_a_late_cell_in_the_other_convention_is_noticed(monkeypatch):
    monkeypatch.setattr(text_files, "_PIECE_CHARACTERS", 100)
    assert column(*["1"] * 500, "2,5")[-1] == 2.5
    with pytest.raises(OptionNeeded, match="row 502"):
        column(*["1.5"] * 500, "2,5")


@pytest.mark.parametrize(
    ("cell", "moment"),
    [
        *[
            (cell, "2024-01-31 00:00:00")
            for cell in ["2024-01-31", "31/01/2024", "1/31/2024", "31.01.2024", "2024/01/31", "1/31/24", "31 Jan 2024"]
        ],
        ("31JAN2024", "2024-01-31 00:00:00"),
        ("Wednesday, January 31, 2024", "2024-01-31 00:00:00"),
        ("31-Jan-24", "2024-01-31 00:00:00"),
        ("January 31st, 2024", "2024-01-31 00:00:00"),
        ("1/31/2024 12:30 AM", "2024-01-31 00:30:00"),
        ("31.01.2024 18:30:05", "2024-01-31 18:30:05"),
        ("2024-01-31T18:30:00+02:00", "2024-01-31 16:30:00"),
    ],
)
def test_dates_are_a_column(cell, moment):
    table = read(f"when;v\n{cell};1\n", ["when"])
    assert (table.date_columns, date_text(table.values[0, 0])) == (("when",), moment)


def test_an_impossible_date_is_left_out():
    assert len(column("2024-02-30", "2024-02-28", "31/02/2024")) == 1


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "empty"),
        (HEADER, "no usable rows"),
        (BODY, "no header"),
        (CLEAN.replace("name", "income"), "2 columns named 'income'"),
        (CLEAN.replace("income", "pay"), "no column 'income'; the header has 'name', 'Größe', 'pay'"),
        (CLEAN.replace("name,", "INCOME,").replace("income", "Income"), "letter case"),
        (CLEAN.replace("22000", "22,000"), "Row 3 has more cells"),
        (f"{HEADER}\n" + BODY.replace("\n", ",\n").replace("310,", "3,10"), "Row 4 has more cells"),
        (CLEAN.replace("name", "name|alias"), "state the delimiter"),
        (CLEAN.replace("Ann", '"Ann'), "quote in row 3"),
        ("Größe,income\ntall,1\n", r"'Größe' is not a number: 'tall' \(row 2\)"),
        (b"\x1f\x8b\x08\x00", "gzip"),
        (b"\xd0\xcf\x11\xe0\xa1", "old or password-protected"),
        (b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR\x81\0\xdc\0\xdc", "not readable text"),
        (b"PK\x03\x04 cut short", "damaged"),
        (b"PAR1\x15 cut short", "damaged"),
    ],
)
def test_a_file_that_cannot_be_read_names_the_cause(content, cause):
    with pytest.raises(InputError, match=cause):
        read(content)


def test_names_that_are_numbers_need_their_row_stated():
    assert read("place,2019,2020\na,1,2\n", ["2020"], header_row=1).values.tolist() == [[2]]


def test_the_picker_offers_numbers_and_dates_only():
    source = b"name,born,x,note,empty\nAnn,2001-02-03,n/a,flat 2,\nBo,2002-03-04,1.5,none given,\n"
    assert column_names(source, strict=False) == ("name", "born", "x", "note", "empty")
    assert numeric_columns(source) == ("born", "x")


@pytest.mark.parametrize(
    ("values", "bounds"),
    [
        ([18, 33, 64.5], (10, 70)),
        ([-87.912, -87.53], (-87.93, -87.51)),
        ([5, 5], (4, 6)),
        ([*np.linspace(1.2, 8.7, 1000), 99999], (0, 9)),
    ],
)
def test_an_upload_gets_round_bounds(values, bounds):
    data = as_dataset(read("x\n" + "\n".join(map(str, values)), ["x"], decimal="point"), "mine")
    assert (data.origin, data.low[0], data.high[0]) == ("upload", *bounds)
