"""The one reader of CSV, TSV, xlsx and Parquet files, from a path or from bytes in memory.

With `strict=True`, for a release, no row can change how another is read, and no message depends on a row:
whatever the header leaves open is asked of the user before any row is read. docs/files.md has the rules.
"""

import io
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO
from zipfile import BadZipFile
from zlib import error as ZlibError

import pyarrow as pa
from python_calamine import CalamineError

from dpviz import limits
from dpviz.data.files.cells import missing, trimmed
from dpviz.data.files.column import readable_counts
from dpviz.data.files.header import position_of
from dpviz.data.files.options import CHOICES, NOTHING_STATED, OptionNeeded, ReadOptions
from dpviz.data.files.parquet import ParquetSheet
from dpviz.data.files.sheet import Sheet
from dpviz.data.files.table_builder import Table, TableBuilder
from dpviz.data.files.text import TextSheet
from dpviz.data.files.workbook import WorkbookSheet
from dpviz.errors import InputError

__all__ = ["CHOICES", "OptionNeeded", "ReadOptions", "Table", "column_names", "numeric_columns", "read_table"]

Source = Path | bytes

_OTHER_FORMATS = {
    b"\xd0\xcf\x11\xe0": "an old or password-protected Excel file. Save it as xlsx or CSV, without a password",
    b"\x1f\x8b": "compressed with gzip. Unpack it first",
    b"%PDF": "a PDF. Export the table as CSV",
}
# zipfile raises RuntimeError for an encrypted member or an unknown compression.
_DAMAGE = (OSError, EOFError, RuntimeError, UnicodeError, BadZipFile, ZlibError, CalamineError, pa.ArrowException)
_SAMPLE_ROWS = 200


def column_names(source: Source, options: ReadOptions = NOTHING_STATED, *, strict: bool) -> tuple[str, ...]:
    with _opened(source, options, strict) as sheet:
        return tuple(filter(None, sheet.names))


def numeric_columns(source: Source, options: ReadOptions = NOTHING_STATED) -> tuple[str, ...]:
    """The columns whose first cells are mostly numbers or dates. It looks at rows, so it is not for a release."""
    with _opened(source, options, strict=False) as sheet:
        named = [position for position, name in enumerate(sheet.names) if name]
        numeric = {position for position in named if sheet.kind(position) in ("number", "date")}
        texts = [position for position in named if sheet.kind(position) == "text"]
        if texts and (batch := next(sheet.batches(texts), None)):
            for position, cells in zip(texts, map(trimmed, batch.cells), strict=True):
                sample = cells.filter(~missing(cells))[:_SAMPLE_ROWS]
                if 2 * max(readable_counts(sample)) > len(sample):
                    numeric.add(position)
        return tuple(sheet.names[position] for position in sorted(numeric))


def read_table(
    source: Source,
    columns: Sequence[str],
    options: ReadOptions = NOTHING_STATED,
    *,
    strict: bool,
    person_column: str | None = None,
    count_column: str | None = None,
    progress: Callable[[float], object] | None = None,
    confirm: Callable[[tuple[str, ...]], object] | None = None,
) -> Table:
    """Read the named columns. `progress` is told the share of the file read so far.

    Before any row of a strict read, `confirm` is told what will be assumed, if anything, and may raise to stop it.
    """
    if not 1 <= len(columns) <= limits.MAX_COLUMNS:
        raise InputError(f"Choose from 1 to {limits.MAX_COLUMNS} columns.")
    if person_column is not None and count_column is not None:
        raise InputError("Give a person column or a count column, not both: a count is that many people.")
    most_values = limits.MAX_UPLOAD_VALUES if isinstance(source, bytes) else limits.MAX_VALUES
    most_rows = min(limits.MAX_ROWS, most_values // len(columns))
    with _opened(source, options, strict) as sheet:
        measured = [position_of(name, sheet.names, sheet.other_sheets) for name in columns]
        person, count = (None if n is None else position_of(n, sheet.names) for n in (person_column, count_column))
        if len(set(measured)) < len(measured) or person in measured or count in measured:
            raise InputError("A column is chosen twice. Give each column one role.")
        builder = TableBuilder(sheet, measured, count, person, options, strict)
        _check_rows(sheet.n_rows or 0, most_rows)
        if strict and confirm:
            confirm(builder.assumptions())
        n_rows = 0
        for batch in sheet.batches(builder.positions):
            n_rows += len(batch.rows)
            _check_rows(n_rows, most_rows)
            builder.add(batch)
            if progress:
                progress(batch.progress)
        table = builder.table()
    pa.default_memory_pool().release_unused()  # the fit's arrays come from another allocator
    return table


def _check_rows(n_rows: int, most_rows: int) -> None:
    if n_rows > most_rows:
        raise InputError(
            f"The file is over the limit of {most_rows:,} rows for these columns. "
            "Give the command line a table of cells and counts instead."
        )


@contextmanager
def _opened(source: Source, options: ReadOptions, strict: bool) -> Iterator[Sheet]:
    try:
        with io.BytesIO(source) if isinstance(source, bytes) else source.open("rb") as file:
            if not file.seekable():
                raise InputError("dpviz reads files, not pipes. Save the table to a file first.")
            most_bytes = limits.MAX_UPLOAD_BYTES if isinstance(source, bytes) else limits.MAX_FILE_BYTES
            yield _sheet(file, most_bytes, options, strict)
    except MemoryError:
        raise InputError("The file does not fit in memory. Save fewer rows or columns.") from None
    except _DAMAGE as error:
        if isinstance(error, OSError) and error.filename:
            raise InputError(f"Cannot open {str(error.filename)!r}: {error.strerror}.") from None
        # The libraries' own words may quote a cell.
        raise InputError("The file is damaged or incomplete. Export it again.") from None


def _sheet(file: BinaryIO, most_bytes: int, options: ReadOptions, strict: bool) -> Sheet:
    size = file.seek(0, io.SEEK_END)
    if size > most_bytes:
        raise InputError(f"The file is over the limit of {most_bytes // 10**6:,} MB.")
    file.seek(0)
    start = file.read(5)
    file.seek(0)
    for signature, advice in _OTHER_FORMATS.items():
        if start.startswith(signature):
            raise InputError(f"The file is {advice}.")
    if start.startswith(b"PAR1") and start[4:] < b" ":  # where a header such as PAR1,PAR2 goes on in text
        return ParquetSheet(file, strict)
    if start.startswith(b"PK\x03\x04"):
        return WorkbookSheet(file, options, strict)
    return TextSheet(file, size, options, strict)
