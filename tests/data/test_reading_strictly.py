"""For a release, no row changes how another is read, and no message depends on a row."""

import io
import itertools
import warnings
from collections import Counter
from datetime import date
from decimal import Decimal

import numpy as np
import openpyxl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from dpviz.data.files import text as text_files
from dpviz.data.files.cells import dates, numbers
from dpviz.data.reading import CHOICES, OptionNeeded, ReadOptions, column_names, read_table
from dpviz.errors import InputError

HEADER = "id,day,x,note"
PIECES = [*'",,,;\t\r\0 .-/\\19', "\ufeff", "\u2028", "\x85", "é", "1.5", "1,5", "01/02/2024", "12/31/2024", "Total"]
GOOD = ["ann,01/02/2024,1.234,", 'bo,03/04/2024,"1,234","a, b"', '"ann",2024-05-06,-7,c']
cells = st.lists(st.sampled_from(PIECES), max_size=4).map("".join)
lines = st.one_of(st.sampled_from(GOOD), cells, st.tuples(cells, cells).map(lambda c: f"{c[0]},01/02/2024,3,{c[1]}"))
DATED = {"date_order": "dmy", "date_columns": ("day",)}


def parsed(source, **options):
    with warnings.catch_warnings(action="error"):
        table = read_table(source, ["day", "x"], ReadOptions(**DATED, **options), strict=True, person_column="id")
    assert (table.notes, table.columns, table.date_columns) == ((), ("day", "x"), ("day",))
    people = table.people.tolist()
    return list(zip(map(tuple, table.values.tolist()), people, strict=True))


def without_numbering(rows):
    first_seen = {}
    return [(values, first_seen.setdefault(person, len(first_seen))) for values, person in rows]


def assert_at_most_one_more_row(before, after):
    options = [after, *(after[:i] + after[i + 1 :] for i in range(len(after)))]
    assert without_numbering(before) in map(without_numbering, options)


@settings(max_examples=250, deadline=None, derandomize=True, database=None)
@given(
    st.lists(lines, max_size=4),
    lines | st.binary(max_size=12).map(lambda line: line.replace(b"\n", b"")),
    st.integers(0, 7),
    st.sampled_from([None, *(name for name in CHOICES["encoding"] if "16" not in name)]),
    st.sampled_from([b"\n", b"\r\n"]),
)
@example([], '"', 0, None, b"\n")
@example([], "cy,12/31/2024,1,", 0, None, b"\n")
@example([], "cy,01/02/2024,1,\rdi,01/02/2024,2,", 0, None, b"\n")
@example([], b"\xff\xfe\x81", 0, "cp932", b"\n")
@example(["\ufeffann,01/02/2024,1,"], "cy,01/02/2024,1,,", 0, None, b"\n")
@example([], "x" * 2_000_000, 1, None, b"\n")
@example([], '"' + "x" * 200_000 + '",01/02/2024,1,', 1, None, b"\n")
def test_one_added_line_changes_at_most_one_row(others, added, position, encoding, end):
    rows = [line.encode() for line in GOOD + others]
    more = [*rows[:position], added.encode() if isinstance(added, str) else added, *rows[position:]]
    before, after = (parsed(end.join([HEADER.encode(), *body]), encoding=encoding) for body in (rows, more))
    assert len(before) >= len(GOOD)
    assert_at_most_one_more_row(before, after)


def test_the_check_catches_a_reader_that_looks_at_rows():
    def sniffed(text):
        return [(tuple(row), 0) for row in read_table(text, ["x"], strict=False).values.tolist()]

    with pytest.raises(AssertionError):
        assert_at_most_one_more_row(sniffed(b'x,y\n"1,234",1\n'), sniffed(b'x,y\n"1,234",1\n"1,5",1\n'))


@pytest.mark.parametrize("added", ["\ud800", "\udc00,", '"', "\u0a00"])
def test_a_broken_utf_16_line_harms_no_other(added):
    before, after = ("\ufeff" + "\n".join([HEADER, *more, *GOOD]) for more in ([], [added]))
    assert parsed(after.encode("utf-16-le", "surrogatepass")) == parsed(before.encode())


@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
def test_where_blocks_end_makes_no_difference(monkeypatch, end):
    source = end.join([HEADER, *GOOD, '"stray', *GOOD]).encode()
    whole = parsed(source)
    monkeypatch.setattr(text_files, "_PIECE_CHARACTERS", 5)
    assert parsed(source) == whole
    assert len(whole) == 6


@pytest.mark.parametrize("first", ["a,1,", "a,1,,", "a,1", "", '"a",1,'])
def test_the_first_row_of_a_block_does_not_decide_how_the_others_are_read(first):
    rows = ["b,2,", "c,3,,", "d,4,, ", "e,5,,x", "f,6", "g,7,,,", f'h,8,"{"z" * 200_000}"']
    source = "\n".join(["id,x,note", first, *rows]).encode()
    assert [x for x in read_table(source, ["x"], strict=True).values.ravel() if x != 1] == [2, 3, 4, 7, 8]


def test_a_byte_order_mark_in_an_id_is_kept_wherever_its_row_stands():
    people = read_table("id,x\n\ufeffa,1\n\ufeffa,1\n".encode(), ["x"], strict=True, person_column="id").people
    assert people[0] == people[1]


def test_a_bad_cell_does_not_change_the_quick_reading_of_a_number():
    odd = ["-inf", "-nan", "1e999", "1e-999", "0x1p3", "1_0", "1f", "1d3", "9007199254740993", "0." + "3" * 900]
    texts = ["".join(signs) for n in (1, 2, 3, 4) for signs in itertools.product("1.e+-", repeat=n)] + odd
    alone = np.array([numbers(pa.array([text]), "point")[0] for text in texts[::3] + odd])
    together = numbers(pa.array([*texts[::3], *odd, "1 bad"]), "point")[:-1]
    assert np.isfinite(alone).sum() > 5
    np.testing.assert_array_equal(*(np.where(np.isfinite(read), read, np.nan) for read in (alone, together)))


@pytest.mark.parametrize("zone", ["", "Z", "+05:30", "-08"])
def test_an_impossible_date_does_not_change_the_quick_reading_of_others(zone):
    offsets = np.random.default_rng(0).integers(0, 399 * 365 * 864 * 10**8, 500)
    moments = np.datetime64("1800-01-01", "us") + offsets.astype("timedelta64[us]")
    texts = [f"{moment}"[: [16, 19, 21, 26][i % 4]] + zone for i, moment in enumerate(moments)]
    quick, slow = (dates(pa.array(texts + more), "ymd")[:500] for more in ([], [f"2023-02-30 10:00{zone}"]))
    assert quick.tolist() == slow.tolist()


@pytest.mark.parametrize(
    ("options", "assumed"),
    [
        ({}, ["'x' for numbers", '"1,625" is 1625']),
        ({"number_columns": ("x",)}, ['"1,625" is 1625']),
        ({"decimal": "comma"}, ["'x' for numbers"]),
        ({"decimal": "point", "number_columns": ("x",)}, []),
        ({"date_order": "dmy", "date_columns": ("x",)}, []),
    ],
)
def test_what_is_assumed_is_told_before_any_row_whatever_the_rows(options, assumed):
    for body in (b"", b'"1,625",2\n', b"2024-01-31,2\n"):
        told = []
        read_table(
            b"x,y\n" + body, ["x"], ReadOptions(**options), strict=True, confirm=told.append, progress=told.append
        )
        assert all(words in sentence for words, sentence in zip(assumed, told[0], strict=True))


@pytest.mark.parametrize(
    "line", ['"cy,01/02/2024,1,', 'cy",01/02/2024,1,', "cy,01/02/2024,1", "cy,01/02/2024,1,234,a", ",01/02/2024,1,"]
)
def test_a_bad_line_counts_for_nothing(line):
    assert parsed(f"{HEADER}\n{line}\n".encode()) == []


@pytest.mark.parametrize(
    "added",
    [
        ["a", "b", "c", "d", "e", "f"],
        {"A": 1},
        {"AZ": 1},
        [None, "cy", "12/31/2024", "1,5"],
        [None, True, 1e308, "#N/A"],
    ],
)
@pytest.mark.parametrize("position", [0, 2])
def test_one_added_workbook_row_changes_at_most_one_row(workbook, added, position):
    header, rows = [None, "id", "day", "x"], [[None, 7, date(2024, 2, 1), 1.234], [None, "7", "01/02/2024", "1,234"]]
    before = parsed(workbook([header, *rows]))
    assert before == [((19754, 1.234), 1), ((19754, 1234), 1)]
    assert_at_most_one_more_row(before, parsed(workbook([header, *rows[:position], added, *rows[position:]])))


@pytest.mark.parametrize("style", ["yyyy-mm-dd", "[h]:mm:ss"])
@pytest.mark.parametrize("serial", [-1e15, -1e9, -700_000, 3e6, 1e9, 1e15, 1e300])
def test_a_workbook_date_beyond_the_calendar_raises_and_prints_nothing(style, serial, capfd):
    book = openpyxl.Workbook()
    for row in (["id", "day", "x"], ["ann", serial, 1], ["bo", date(1970, 1, 2), 2]):
        book.active.append(row)
    book.active["B2"].number_format = style
    book.save(file := io.BytesIO())
    assert parsed(file.getvalue())[-1][0] == (1, 2)
    assert capfd.readouterr().err == ""


def test_ids_are_text_and_bad_bytes_do_not_merge_them():
    source = b"id,x\n7,1\n007,1\n7.0,1\n 7 ,1\nJos\xe9,1\nJos\xe8,1\nn/a,1\n"
    people = read_table(source, ["x"], strict=True, person_column="id").people
    assert sorted(Counter(people.tolist()).values()) == [1, 1, 1, 1, 2]


@pytest.mark.parametrize(
    ("header", "options", "option"),
    [
        (b"x;y", {}, "decimal"),
        (b"x\ty", {}, "decimal"),
        (b"x", {}, "decimal"),
        (b"x;y,z", {}, "delimiter"),
        ("x,Größe".encode("cp1252"), {}, "encoding"),
        ("x,y".encode("utf-16-le"), {}, "encoding"),
        (b"x,y", {"date_columns": ("x",)}, "date_order"),
        (b"A title\nx,y", {}, "header_row"),
    ],
)
def test_what_the_header_leaves_open_is_asked_whatever_the_rows(header, options, option):
    messages = set()
    for body in (b"", b"\n1.5,2\n", b"\n1,5;2\n", b"\nx\n\xff"):
        with pytest.raises(OptionNeeded) as question:
            read_table(header + body, ["x"], ReadOptions(**options), strict=True)
        messages.add((question.value.option, str(question.value)))
    assert [asked for asked, _ in messages] == [option]


def test_quoted_decimal_commas_in_a_comma_file_are_not_lost():
    source = b'x,y\n"1,5",0\n2,0\n"1.234,5",0\n'
    assert read_table(source, ["x"], strict=True).values.tolist() == [[1.5], [2], [1234.5]]


def test_stated_options_read_a_german_export():
    source = "Bericht\n\nGröße;Lohn\r\n1,75;1.234 €\r\n2;3\xa0000\r\nSumme;4.234\r\n".encode("cp1252")
    options = ReadOptions(encoding="cp1252", decimal="comma", header_row=3)
    assert read_table(source, ["größe", "lohn"], options, strict=True).values.tolist() == [[1.75, 1234], [2, 3000]]


@pytest.mark.parametrize("first_row", ["4711,2.5", "Marker,4711", "Marker;47", "Marker,2024-01-31", "Marker,1,1"])
def test_a_row_in_place_of_the_header_is_refused_unseen(first_row):
    with pytest.raises(InputError, match="numbers or dates") as refusal:
        column_names(f"{first_row}\nAnn,1\n".encode(), strict=True)
    assert not any(part in str(refusal.value) for part in ("Marker", "47", "2024"))


def test_an_unclosed_quote_in_the_header_pulls_in_no_row():
    with pytest.raises(InputError, match="quote in the header"):
        column_names(b'x,"y\n1,Marker"\n', strict=True)


def test_an_invalid_count_drops_its_row():
    table = read_table(b"x,n\n1,3\n2,-1\n3,2.5\n4,\n5,inf\n6,1e3\n", ["x"], strict=True, count_column="n")
    assert (table.values.tolist(), table.counts.tolist()) == ([[1], [6]], [3, 1000])


def test_ids_that_start_with_a_hash_are_people_and_spreadsheet_errors_are_not():
    ids = ["#1001", "#1002", "#A-17", "#1001", "#N/A", "#DIV/0!", "#NAME?", "#NV", "####"]
    source = "id,x\n" + "".join(f"{person},1\n" for person in ids)
    people = read_table(source.encode(), ["x"], strict=True, person_column="id").people
    assert sorted(Counter(people.tolist()).values()) == [1, 1, 2]


@pytest.mark.parametrize(
    "moment", ["1970-01-02 12:00:00 UTC", "1970-01-02 12:00:00.000000 UTC", "2 Jan 1970 12:00 GMT"]
)
def test_times_that_databases_mark_as_utc_are_not_lost(moment):
    assert parsed(f"{HEADER}\nann,{moment},1,\n".encode())[0][0] == (1.5, 1)


def test_a_signalling_nan_in_a_parquet_file_warns_of_nothing(parquet):
    x = np.array([0x7FF0_0000_0000_0001, 0], dtype=np.uint64).view(np.float64)
    assert [values for values, _ in parsed(parquet(id=[1, 2], day=[date(1970, 1, 2)] * 2, x=x))] == [(1, 0)]


@pytest.mark.parametrize("name", ["Date", "date of birth", "visitDate", "created_at", "Geburtsdatum", "DOB"])
def test_a_column_named_like_a_date_is_not_taken_for_numbers_unasked(name, parquet):
    source = f"{name},candidate,flat\n1,2,3\n".encode()
    with pytest.raises(OptionNeeded, match="dates or numbers"):
        read_table(source, [name], strict=True)
    table = read_table(source, [name, "candidate", "flat"], ReadOptions(number_columns=(name,)), strict=True)
    assert table.values.tolist() == [[1, 2, 3]]
    assert read_table(parquet(**{name: [1]}), [name], strict=True).values.tolist() == [[1]]


@pytest.mark.parametrize("decimal", [pa.decimal32, pa.decimal64, pa.decimal128, pa.decimal256])
@pytest.mark.parametrize(("ids", "rows_each"), [([], []), ([7, 38, None, 7], [1, 2])])
def test_parquet_ids_stored_as_decimals_are_read_with_or_without_people(parquet, decimal, ids, rows_each):
    stored = pa.array([person and Decimal(person) for person in ids], decimal(5, 0))
    source = parquet(id=stored, x=np.ones(len(ids)))
    people = read_table(source, ["x"], strict=True, person_column="id").people
    assert sorted(Counter(people.tolist()).values()) == rows_each


@pytest.mark.parametrize("position", [0, 1])
def test_one_long_cell_does_not_get_a_delta_encoded_parquet_file_refused(position):
    texts = ["1"] * 2000
    texts.insert(position, "z" * 100_000)
    pq.write_table(
        pa.table({"x": texts}), file := io.BytesIO(), use_dictionary=False, column_encoding="DELTA_BYTE_ARRAY"
    )
    assert len(read_table(file.getvalue(), ["x"], ReadOptions(decimal="point"), strict=True).values) == 2000


@pytest.mark.parametrize("added", ["abcdefgh,2,nnnnnnnnn\0", '"abcdefgh\0",2,nnnnnnnnnnnn', 'abcdefgh,2,"nnnnnnnn\0"'])
def test_a_nul_deep_in_a_file_of_long_cells_harms_no_other_row(added):
    """Arrow changes to a faster scan after thousands of long cells."""
    usual = "a-long-identifier-of-a-person,1,a rather long note about this person"
    source = "\n".join(["id,x,note", *[usual] * 20_000, added, *[usual] * 5]).encode()
    assert read_table(source, ["x"], strict=True).values.ravel().tolist() == [1] * 20_000 + [2] + [1] * 5


@pytest.mark.parametrize("width", [np.float16, np.float32, np.float64])
def test_parquet_ids_stored_as_floats_group_their_rows(parquet, width):
    source = parquet(id=np.array([7, 38, np.nan, 7], width), x=np.ones(4))
    people = read_table(source, ["x"], strict=True, person_column="id").people
    assert sorted(Counter(people.tolist()).values()) == [1, 2]
