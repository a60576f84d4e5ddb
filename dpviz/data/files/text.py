"""CSV and TSV files. The header line alone gives the delimiter, so no row can change it."""

import csv
import io
import re
from collections.abc import Iterator
from itertools import chain, islice
from typing import BinaryIO

import charset_normalizer
import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from charset_normalizer.utils import identify_sig_or_bom

from dpviz.arrays import Ints
from dpviz.data.files.cells import matches
from dpviz.data.files.header import checked_names, find_header
from dpviz.data.files.options import OptionNeeded, ReadOptions
from dpviz.data.files.sheet import BATCH_CELLS, Batch, Sheet
from dpviz.errors import InputError
from dpviz.limits import MAX_HEADER_ROW, MAX_LINE_CHARACTERS

_DELIMITERS = {"tab": "\t", "semicolon": ";", "pipe": "|", "comma": ","}  # the least likely in a name comes first
_NO_DELIMITER = "\x1f"
_DETECTED_ENCODINGS = ["utf_8", "utf_16", "utf_16_le", "utf_16_be", "cp1252"]  # more make it misread Western names
_SAMPLE_BYTES = 2**16
_BLOCK_CHARACTERS = 2**22
_RECORDS = pa.list_(pa.string())
_TOO_LONG = f"A line is longer than {MAX_LINE_CHARACTERS:,} characters, so this is not a table that dpviz can read."


class TextSheet(Sheet):
    def __init__(self, file: BinaryIO, size: int, options: ReadOptions, strict: bool) -> None:
        self._file, self._size, self._strict = file, size, strict
        self._stated = _DELIMITERS.get(options.delimiter or "")
        # Escaping bad bytes, where replacing them would not, keeps two people's ids apart.
        self._stream = io.TextIOWrapper(
            file, _encoding(file, options, strict), errors="backslashreplace", newline="" if strict else None
        )
        self._top: list[str] = []
        index, cells = find_header(map(self._loose_cells, self._top_lines()), options, strict)
        header = self._top[index]
        self._check(header)
        self.names = checked_names(cells, strict)
        self._delimiter = self._delimiter_of(header)
        self.decimal = "point" if self._delimiter == "," else None
        self._line_end = "\r" if header.endswith("\r") else "\n"
        self._first_row = 1 + sum(max(line.count("\n"), 1) for line in self._top[: index + 1])
        self._unread = "".join(self._top[index + 1 :])

    def _top_lines(self) -> Iterator[str]:
        while line := self._stream.readline(MAX_LINE_CHARACTERS + 1):
            if len(line) > MAX_LINE_CHARACTERS:
                raise InputError(_TOO_LONG)
            line = line.removeprefix("\ufeff")
            # A name wrapped onto several lines in its cell. When strict, the next line may be somebody's row.
            while not self._strict and line.count("\n") < MAX_HEADER_ROW and self._ends_inside_quotes(line):
                line += self._stream.readline(MAX_LINE_CHARACTERS) or "\n"
            self._top.append(line)
            yield "" if re.fullmatch(r'"?sep=."?\s*', line) else line

    def _ends_inside_quotes(self, line: str) -> bool:
        return line.count('"') % 2 == 1 and self._loose_cells(line)[-1].endswith("\n")

    def _delimiter_of(self, line: str) -> str:
        return self._stated or next(iter(_delimiters_in(line)), _NO_DELIMITER)

    def _loose_cells(self, line: str) -> list[str]:
        try:
            return next(csv.reader([line], delimiter=self._delimiter_of(line), skipinitialspace=True), [])
        except csv.Error:
            return [line]

    def _check(self, header: str) -> None:
        if re.search(r"\0|\\x[0-9a-f]{2}", header):
            raise OptionNeeded(
                "The header is not readable text. If this is a CSV file, state its encoding.", "encoding"
            )
        if self._ends_inside_quotes(header):
            raise InputError("A quote in the header does not close on its line. Put all column names on one line.")
        if self._strict and not self._stated and len(_delimiters_in(header)) > 1:
            raise OptionNeeded("The header has more than one possible delimiter. State the delimiter.", "delimiter")

    def batches(self, positions: list[int]) -> Iterator[Batch]:
        for records, rows in self._records():
            lengths = np.asarray(pc.list_value_length(records))
            starts, cells = np.cumsum(lengths) - lengths, records.flatten()
            misshapen = lengths > len(self.names)
            surplus = pc.list_slice(records.filter(misshapen), len(self.names))
            misshapen[misshapen.copy()] = matches(pc.binary_join(surplus, ""), r"\S")
            if self._strict:
                misshapen |= lengths <= max(position for position, name in enumerate(self.names) if name)
            columns = [cells.take(pa.array(starts + position, mask=lengths <= position)) for position in positions]
            yield Batch(columns, rows, self._file.tell() / self._size, misshapen)

    def _records(self) -> Iterator[tuple[pa.Array, Ints]]:
        row, blocks = self._first_row, self._blocks()
        for block in blocks:
            lines = self._lines(block)
            tricky = self._needing_a_parser(lines) if '"' in block else None
            if tricky is not None and len(tricky) and not self._strict:
                yield from self._records_across_lines(chain([block], blocks), row)
                return
            yield self._record_per_line(lines, tricky), row + np.arange(len(lines))
            row += len(lines)

    def _blocks(self) -> Iterator[str]:
        """Whole lines, without the last one's line end."""
        rest = self._unread
        while text := self._stream.read(_BLOCK_CHARACTERS):
            block, end, rest = (rest + text).rpartition(self._line_end)
            rest = rest[: MAX_LINE_CHARACTERS + 1]  # still too long, but no longer able to fill the memory
            if end:
                yield block
        yield rest

    def _lines(self, block: str) -> pa.Array:
        lines = pc.split_pattern(pa.array([block], pa.string()), self._line_end).flatten()
        too_long = np.asarray(pc.utf8_length(lines)) > MAX_LINE_CHARACTERS
        if too_long.any() and not self._strict:
            raise InputError(_TOO_LONG)
        return pc.if_else(too_long, "", lines) if too_long.any() else lines

    def _needing_a_parser(self, lines: pa.Array) -> Ints:
        """The lines whose quotes do more than wrap plain cells. The others split many times faster."""
        delimiter = f"\\x{ord(self._delimiter):02x}"
        cell = f'( *"[^"{delimiter}]*"|[^"{delimiter}]*)'
        return np.flatnonzero(~matches(lines, f"^{cell}({delimiter}{cell})*\r?$"))

    def _record_per_line(self, lines: pa.Array, tricky: Ints | None) -> pa.Array:
        """`tricky` is None where no line has a quote."""
        if tricky is None:
            return pc.split_pattern(lines, self._delimiter)
        records = pc.split_pattern(pc.replace_substring(lines, '"', ""), self._delimiter)
        parsed = pa.array([self._cells_or_none(line) for line in lines.take(tricky).to_pylist()], _RECORDS)
        order = np.arange(len(lines))
        order[tricky] = len(lines) + np.arange(len(tricky))
        return pa.concat_arrays([records, parsed]).take(order)

    def _cells_or_none(self, line: str) -> list[str]:
        if line.count('"') % 2:  # a stray quote, or a piece of a record that spans lines
            return []
        try:
            return next(csv.reader([line], delimiter=self._delimiter, skipinitialspace=True, strict=True))
        except csv.Error:
            return []

    def _records_across_lines(self, blocks: Iterator[str], first_row: int) -> Iterator[tuple[pa.Array, Ints]]:
        lines = chain.from_iterable(io.StringIO(block + "\n") for block in blocks)
        reader = csv.reader(lines, delimiter=self._delimiter, skipinitialspace=True, strict=True)
        row = first_row
        while True:
            records, rows = [], []
            try:
                for record in islice(reader, BATCH_CELLS // len(self.names)):
                    records.append(record)
                    rows.append(row)
                    row = first_row + reader.line_num
            except csv.Error:
                raise InputError(f"A quote in row {row} does not close at the end of its cell. Remove it.") from None
            if not records:
                return
            yield pa.array(records, _RECORDS), np.array(rows)


def _delimiters_in(line: str) -> list[str]:
    outside_quotes = re.sub(r'"[^"]*"', "", line)
    return [delimiter for delimiter in _DELIMITERS.values() if delimiter in outside_quotes]


def _encoding(file: BinaryIO, options: ReadOptions, strict: bool) -> str:
    sample = file.read(_SAMPLE_BYTES)
    while sample[-1:] >= b"\x80" and len(sample) < 2 * _SAMPLE_BYTES and (more := file.read(2)):
        sample += more  # so that the sample does not end inside a character
    file.seek(0)
    if strict or options.encoding:
        return identify_sig_or_bom(sample)[0] or options.encoding or "utf-8"
    match = charset_normalizer.from_bytes(sample, cp_isolation=_DETECTED_ENCODINGS, threshold=10).best()
    if match is None:
        raise OptionNeeded("The file is not readable text. If it is a CSV file, state its encoding.", "encoding")
    return match.encoding
