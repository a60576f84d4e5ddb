"""Excel workbooks. Each cell becomes text that reads the same under any decimal mark or date order."""

import os
import re
import zipfile
from collections.abc import Iterator, Sequence
from decimal import Decimal
from itertools import islice
from math import isfinite
from pathlib import Path
from threading import Lock
from typing import IO, BinaryIO

import numpy as np
import pyarrow as pa
from python_calamine import CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from dpviz.arrays import Ints
from dpviz.data.files.header import checked_names, find_header, listed
from dpviz.data.files.options import OptionNeeded, ReadOptions
from dpviz.data.files.sheet import BATCH_CELLS, Batch, Sheet
from dpviz.errors import InputError
from dpviz.limits import MAX_WORKBOOK_BYTES, MAX_WORKBOOK_CELLS

_FILLED_CELL = re.compile(rb' r="([A-Z]{1,3})(\d{1,10})"[^>/]*>')
_SHARED_STRING = re.compile(rb"<(?:\w{1,20}:)?si[\s/>]")
_STRING_CELL = re.compile(rb"""t=["']s["'][^<>]{0,200}>\s*<(?:\w+:)?v>(\d{1,10})""")
_SHORT_TEXT_BYTES = 64  # repeating these takes about as much memory as the cells that refer to them
_SCAN_BYTES = 2**22
_TOO_LARGE = f"The workbook unpacks to more than {MAX_WORKBOOK_BYTES // 10**6} MB. Save the table as CSV or Parquet."
_STDERR_LOCK = Lock()


class WorkbookSheet(Sheet):
    decimal = "point"

    def __init__(self, file: BinaryIO, options: ReadOptions, strict: bool) -> None:
        _check_size(file)
        file.seek(0)
        with CalamineWorkbook.from_filelike(file) as book:
            sheets = [sheet for sheet in book.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]
            titles = [sheet.name for sheet in sheets if sheet.visible == SheetVisibleEnum.Visible]
            title = options.sheet or next(iter(titles), "")
            if title not in [sheet.name for sheet in sheets]:
                raise OptionNeeded(f"There is no sheet {title!r}. State one of {listed(titles)}.", "sheet")
            self._sheet = book.get_sheet_by_name(title, load_merged_cells=False)
        self.other_sheets = tuple(other for other in titles if other != title)
        try:
            self._header, cells = find_header((list(map(_text, row)) for row in self._rows()), options, strict)
        except InputError as error:
            if not self.other_sheets:
                raise
            raise OptionNeeded(f"{error} Or state another sheet: {listed(self.other_sheets)}.", "sheet") from None
        self.names = checked_names(cells, strict)

    def _rows(self) -> Iterator[Sequence[object]]:
        if not self._sheet.height:
            return
        rows = self._sheet.iter_rows()
        for _ in range(self._sheet.total_height + 1):
            try:
                yield next(rows)
            except BaseException as error:  # a date millions of years away spoils its own row only
                if not isinstance(error, OverflowError) and type(error).__name__ != "PanicException":
                    raise
                yield [""] * self._sheet.width

    def batches(self, positions: list[int]) -> Iterator[Batch]:
        done = self._header + 1
        body = islice(self._rows(), done, None)
        while rows := _quietly_listed(islice(body, BATCH_CELLS // len(self.names))):
            cells = [pa.array([_text(row[position]) for row in rows], pa.string()) for position in positions]
            numbers = done + 1 + np.arange(len(rows))
            done += len(rows)
            yield Batch(cells, numbers, done / (self._sheet.total_height + 1))


def _quietly_listed(rows: Iterator[Sequence[object]]) -> list[Sequence[object]]:
    """The parser's native code reports an odd cell straight to standard error, which would tell of its row."""
    with _STDERR_LOCK, Path(os.devnull).open("wb") as nowhere:
        stderr = os.dup(2)
        try:
            os.dup2(nowhere.fileno(), 2)
            return list(rows)
        finally:
            os.dup2(stderr, 2)
            os.close(stderr)


def _text(cell: object) -> str:
    if not isinstance(cell, float) or not isfinite(cell):
        return str(cell)
    if cell.is_integer():
        return str(int(cell))
    whole, _, fraction = format(Decimal(repr(cell)), "f").partition(".")
    return f"{whole}{fraction}e-{len(fraction)}"  # 1.625 as 1625e-3


def _check_size(file: BinaryIO) -> None:
    """Refuse before the parser allocates: it holds every cell up to the last in use, each with its own text."""
    with zipfile.ZipFile(file) as archive:
        if "xl/workbook.xml" not in archive.namelist():
            raise InputError("This is an archive or a spreadsheet other than xlsx. Save the table as xlsx or CSV.")
        if sum(member.file_size for member in archive.infolist()) > MAX_WORKBOOK_BYTES:
            raise InputError(_TOO_LARGE)
        strings = _shared_string_bytes(archive)
        for member in archive.infolist():
            with archive.open(member) as part:
                _check_part(part, strings)


def _shared_string_bytes(archive: zipfile.ZipFile) -> Ints:
    """The size of each text that cells may refer to, markup included, and then 0 for a reference past the end."""
    xml = b"".join(archive.read(name) for name in archive.namelist() if name.lower().endswith("sharedstrings.xml"))
    starts = np.fromiter((match.start() for match in _SHARED_STRING.finditer(xml)), np.int64)
    return np.diff(starts, append=[len(xml), len(xml)]) if len(starts) else np.zeros(1, np.int64)


def _check_part(part: IO[bytes], strings: Ints) -> None:
    last_row = last_column = text_bytes = 0
    has_long_text = strings.max() > _SHORT_TEXT_BYTES
    while chunk := part.read(_SCAN_BYTES):
        if found := _FILLED_CELL.findall(chunk):
            last_column = max(last_column, *map(_column_number, {letters for letters, _ in found}))
            last_row = max(last_row, max(int(row) for _, row in found))
        if last_row * last_column > MAX_WORKBOOK_CELLS:
            raise InputError(
                f"A sheet spans more than {MAX_WORKBOOK_CELLS:,} cells. "
                "Delete any stray cells far from the table, or save the table as CSV or Parquet."
            )
        if has_long_text:
            text_bytes += int(strings.take(list(map(int, _STRING_CELL.findall(chunk))), mode="clip").sum())
        if text_bytes > MAX_WORKBOOK_BYTES:
            raise InputError(_TOO_LARGE)


def _column_number(letters: bytes) -> int:
    return sum((letter - ord("A") + 1) * 26**place for place, letter in enumerate(reversed(letters)))
