import io
import subprocess
import sys
import zipfile

import numpy as np
import openpyxl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from dpviz import limits
from dpviz.data.reading import ReadOptions, numeric_columns, read_table
from dpviz.errors import InputError

# The cap is on top of what the imports mapped, which differs between machines.
UNDER_A_CAP = """
import resource, sys
from pathlib import Path
from dpviz.data.reading import read_table
from dpviz.errors import InputError
read_table(b"x,y\\n1,2", ["x"], strict=False)
cap = int(Path("/proc/self/statm").read_text().split()[0]) * resource.getpagesize() + 500 * 2**20
resource.setrlimit(resource.RLIMIT_AS, (cap, cap))
resource.setrlimit(resource.RLIMIT_CPU, (20, 20))
for path in sys.argv[1:]:
    try:
        read_table(Path(path), ["x"], strict=False)
    except InputError as error:
        print(error)
"""


@pytest.mark.skipif(sys.platform != "linux", reason="the memory cap needs Linux")
def test_oversized_files_are_refused_under_a_cap_on_memory_and_time(tmp_path):
    huge, one_line, bomb, sparse = paths = [tmp_path / name for name in ("a.csv", "b.csv", "c.xlsx", "d.xlsx")]
    for path, size in ((huge, limits.MAX_FILE_BYTES + 1), (one_line, 2 * 10**9)):
        with path.open("wb") as file:
            file.write(b"x,y\n1,2\n")
            file.truncate(size)
    with zipfile.ZipFile(bomb, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        archive.writestr("xl/workbook.xml", "")
        with archive.open("xl/worksheets/sheet1.xml", "w") as part:
            for _ in range(limits.MAX_WORKBOOK_BYTES // 10**6 + 1):
                part.write(bytes(10**6))
    book = openpyxl.Workbook()
    book.active["A1"], book.active["CQ1000000"] = "x", 1
    book.save(sparse)

    run = subprocess.run([sys.executable, "-c", UNDER_A_CAP, *paths], capture_output=True, text=True, check=True)

    causes = ["over the limit", "line is longer", "unpacks to more than", "spans more than"]
    assert [cause in line for cause, line in zip(causes, run.stdout.splitlines(), strict=True)] == [True] * 4


@pytest.mark.skipif(sys.platform != "linux", reason="the memory cap needs Linux")
def test_one_huge_text_repeated_is_cheap_under_a_cap_on_memory_and_time(tmp_path, workbook):
    book, packed, categories, squeezed, prefixed = paths = [tmp_path / name for name in "abcde"]
    with zipfile.ZipFile(io.BytesIO(workbook([["x"]]))) as small, zipfile.ZipFile(book, "w") as large:
        rows = "".join(f'<row r="{r}"><c r="A{r}" t="s"><v>0</v></c></row>' for r in range(2, 100_000))
        for name in set(small.namelist()) - {"xl/sharedStrings.xml"}:
            large.writestr(name, small.read(name).replace(b"</sheetData>", rows.encode() + b"</sheetData>"))
        large.writestr("xl/sharedStrings.xml", f"<sst><si><t>{'z' * 32_000}</t></si></sst>")
    huge = pa.array(["1" * 10**6])
    repeated = pa.table({"x": pa.DictionaryArray.from_arrays(np.zeros(100_000, np.int32), huge)})
    pq.write_table(repeated, packed, store_schema=False, dictionary_pagesize_limit=10**7, write_statistics=False)
    pq.write_table(repeated, categories, dictionary_pagesize_limit=10**7, write_statistics=False)
    written_out = pa.table({"x": pa.chunked_array([huge] * 120)})
    pq.write_table(written_out, squeezed, use_dictionary=False, compression="zstd")
    pq.write_table(
        written_out, prefixed, use_dictionary=False, column_encoding="DELTA_BYTE_ARRAY", data_page_size=2**30
    )

    run = subprocess.run([sys.executable, "-c", UNDER_A_CAP, *paths], capture_output=True, text=True, check=True)

    causes = ["unpacks to more than", *["100,000 rows with no value"] * 2, *["holds long texts"] * 2]
    assert [cause in line for cause, line in zip(causes, run.stdout.splitlines(), strict=True)] == [True] * 5
    assert [numeric_columns(path) for path in paths[1:]] == [()] * 4


@pytest.mark.parametrize(("field", "value"), [("file_size", 10), ("flag_bits", 1), ("compress_type", 77)])
def test_a_workbook_whose_index_is_wrong_is_refused(workbook, field, value):
    with zipfile.ZipFile(file := io.BytesIO(workbook([["x"], [1]])), "a", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("xl/sharedStrings2.xml", bytes(10**6))
        setattr(archive.getinfo("xl/sharedStrings2.xml"), field, value)
    with pytest.raises(InputError, match="damaged"):
        read_table(file.getvalue(), ["x"], strict=False)


@pytest.mark.parametrize("strict", [False, True])
def test_too_many_rows_are_refused_without_their_number(monkeypatch, parquet, strict):
    monkeypatch.setattr(limits, "MAX_ROWS", 50)
    assert len(read_table(b"x,y\n" + b"1,2\n" * 50, ["x"], strict=strict).values) == 50
    for source in (b"x,y\n" + b"1,2\n" * 77, parquet(x=[1] * 77)):
        with pytest.raises(InputError, match="limit of 50 rows") as refusal:
            read_table(source, ["x"], strict=strict)
        assert "7" not in str(refusal.value)


def test_too_many_columns_are_refused():
    names = [f"c{i}" for i in range(limits.MAX_FILE_COLUMNS + 1)]
    with pytest.raises(InputError, match="more than 20,000 columns"):
        read_table(",".join(names).encode(), ["c1"], strict=False)
    with pytest.raises(InputError, match="Choose from 1 to 64"):
        read_table(b"", names[:65], strict=False)


@pytest.mark.parametrize("options", [{"header_row": 0}, {"header_row": 10**9}, {"encoding": "utf-7"}, {"decimal": "x"}])
def test_an_option_out_of_range_is_refused_by_name(options):
    with pytest.raises(InputError, match=f"{next(iter(options))} must be"):
        ReadOptions(**options)
