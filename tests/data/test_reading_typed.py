"""Workbooks and Parquet files, whose cells have types."""

from datetime import date, datetime, time, timedelta
from decimal import Decimal

import numpy as np
import pyarrow as pa
import pytest

from dpviz.data.files import parquet as parquet_files
from dpviz.data.reading import OptionNeeded, ReadOptions, column_names, numeric_columns, read_table
from dpviz.errors import InputError

both_modes = pytest.mark.parametrize("strict", [False, True])


@both_modes
@pytest.mark.parametrize("decimal", [None, "point", "comma"])
def test_stored_numbers_ignore_the_decimal_mark(workbook, strict, decimal):
    values = [1.625, -0.001, 1234.0, 1e-30, 1.5e30, 123456.789012345]
    table = read_table(workbook([["x"], *([v] for v in values)]), ["x"], ReadOptions(decimal=decimal), strict=strict)
    assert table.values[:, 0].tolist() == values


def test_a_sheet_laid_out_for_reading_gives_its_table(workbook):
    rows = [[], [None, "Survey"], [], [None, "day", "x"], [None, date(1970, 1, 3), 1.5], []]
    rows += [[None, datetime(1970, 1, 4, 12), "2,5"], [None, date(1970, 1, 5), "#DIV/0!"], [None, "Total", 4]]
    table = read_table(workbook(rows), ["day", "x"], strict=False)
    assert (table.values.tolist(), table.date_columns) == ([[2, 1.5], [3.5, 2.5]], ("day",))
    assert "row 8" in table.notes[-1]
    assert column_names(workbook(rows), ReadOptions(header_row=4), strict=True) == ("day", "x")


@both_modes
def test_cells_of_other_types_are_no_numbers(workbook, strict):
    source = workbook([["x"], [1], [True], [time(1, 30)], [timedelta(days=2)], [date(2024, 1, 1)], [2]])
    assert read_table(source, ["x"], strict=strict).values.tolist() == [[1], [2]]


@both_modes
@pytest.mark.parametrize("cover", [[], [["Read me"]]])
def test_a_table_on_a_later_sheet_is_asked_for(workbook, strict, cover):
    source = workbook(cover, Data=[["x"], [1]])
    with pytest.raises(OptionNeeded, match="'Data'") as question:
        read_table(source, ["x"], strict=strict)
    assert question.value.option == "sheet"
    assert read_table(source, ["x"], ReadOptions(sheet="Data"), strict=strict).values.tolist() == [[1]]


@both_modes
@pytest.mark.parametrize(
    ("cells", "value"),
    [
        (pa.array([7, None], pa.uint8()), 7),
        (pa.array([2**60 + 1, None]), 2.0**60),
        (pa.array([1.5, float("nan")], pa.float32()), 1.5),
        (pa.array([1.5, float("inf")]), 1.5),
        (pa.array([Decimal("0.30"), None]), 0.3),
        (pa.array([date(1970, 1, 3), None]), 2),
        (pa.array([datetime(1970, 1, 3, 6), None], pa.timestamp("ns")), 2.25),
        (pa.array([datetime(1970, 1, 3, 6), None], pa.timestamp("ms", "UTC")), 2.25),
        (pa.array([" 1.5", "n/a"], pa.large_string()), 1.5),
        (pa.array(["1.5", None]).dictionary_encode(), 1.5),
        (pa.array([b"1.5", b"\xff"]).view(pa.string()), 1.5),
    ],
    ids=lambda case: str(getattr(case, "type", "")),
)
def test_parquet_types_become_numbers(parquet, strict, cells, value):
    table = read_table(parquet(x=cells), ["x"], ReadOptions(decimal="point"), strict=strict)
    assert table.values.tolist() == [[value]]
    assert bool(table.date_columns) == pa.types.is_temporal(cells.type)


def test_a_parquet_column_of_lists_is_refused_and_not_offered(parquet):
    source = parquet(x=[1.0], tags=[[1, 2]], name=["Ann"], day=[date(2024, 1, 1)])
    assert numeric_columns(source) == ("x", "day")
    with pytest.raises(InputError, match="'tags' is stored as neither"):
        read_table(source, ["tags"], strict=True)


@both_modes
@pytest.mark.parametrize(
    "ids",
    [
        pa.array([2**60, 2**60 + 1, 2**60, None]),
        pa.array(["7", "007", " 7 ", ""]),
        pa.array([b"\xfe" * 16, b"\xff" * 16, b"\xfe" * 16, None], pa.binary(16)).cast(pa.uuid()),
    ],
    ids=["long integers", "text", "uuid"],
)
def test_parquet_ids_keep_people_apart(parquet, strict, ids):
    first, second, third = read_table(parquet(x=[1, 2, 3, 4], id=ids), ["x"], strict=strict, person_column="id").people
    assert first == third != second


@pytest.mark.parametrize("kind", [pa.int32(), pa.uint64(), pa.float64(), pa.decimal128(20), pa.string()], ids=str)
def test_ids_are_numbered_alike_across_batches(parquet, monkeypatch, kind):
    monkeypatch.setattr(parquet_files, "BATCH_CELLS", 500)
    ids = np.random.default_rng(0).integers(0, 700, 2000)
    source = parquet(x=ids, id=pa.array(ids).cast(kind))
    people = read_table(source, ["x"], strict=True, person_column="id").people
    assert len(set(zip(ids, people, strict=True))) == len(set(ids)) == len(set(people))


@pytest.mark.parametrize("others", [["a", "b"], ["a", "b" * 10_000]])
def test_a_long_parquet_cell_has_no_value_and_harms_no_other(parquet, others):
    source = parquet(x=[1, 2, 3, 4], id=["c" * 256, "d" * 257, *others])
    assert read_table(source, ["x"], strict=True, person_column="id").values[:2].tolist() == [[1], [3]]
