"""CSV and TSV files. The header line alone gives the delimiter, so no row can change it."""

import csv
import io
import re
from collections.abc import Iterator
from itertools import chain, islice
from typing import BinaryIO

import charset_normalizer
from charset_normalizer.utils import identify_sig_or_bom

from dpviz.data.files.header import checked_names, find_header
from dpviz.data.files.options import OptionNeeded, ReadOptions
from dpviz.data.files.records import Records
from dpviz.data.files.sheet import Batch, Sheet
from dpviz.errors import InputError
from dpviz.limits import MAX_HEADER_ROW, MAX_LINE_CHARACTERS

_DELIMITERS = {"tab": "\t", "semicolon": ";", "pipe": "|", "comma": ","}  # the least likely in a name comes first
_NO_DELIMITER = "\x1f"
_DETECTED_ENCODINGS = ["utf_8", "utf_16", "utf_16_le", "utf_16_be", "cp1252"]  # more make it misread Western names
_SAMPLE_BYTES = 2**16
_PIECE_CHARACTERS = MAX_LINE_CHARACTERS  # no longer, so that only a piece's first line can be too long
_PIECES_A_BLOCK = 4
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
        sniffer = csv.Sniffer()
        sniffer.preferred = list(_DELIMITERS.values())
        try:
            return self._stated or sniffer.sniff(_outside_quotes(line), "".join(sniffer.preferred)).delimiter
        except csv.Error:
            return _NO_DELIMITER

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
        if self._strict and not self._stated and len(set(_outside_quotes(header)) & set(_DELIMITERS.values())) > 1:
            raise OptionNeeded("The header has more than one possible delimiter. State the delimiter.", "delimiter")

    def batches(self, positions: list[int]) -> Iterator[Batch]:
        records = Records(self.names, positions, self._delimiter, self._strict, lambda: self._file.tell() / self._size)
        return records.batches(self._blocks(), self._first_row)

    def _blocks(self) -> Iterator[str]:
        pieces = chain([self._unread], self._pieces())
        while some := list(islice(pieces, _PIECES_A_BLOCK)):
            if block := "".join(some):
                # Only the header's own line end ends a line, or one person's line could become two rows.
                yield block.replace("\r" if self._line_end == "\n" else "\n", " ").replace(self._line_end, "\n")

    def _pieces(self) -> Iterator[str]:
        """Whole lines with their ends, but for the file's last."""
        rest = ""
        while text := self._stream.read(_PIECE_CHARACTERS):
            first, last = text.find(self._line_end), text.rfind(self._line_end)
            if first < 0:
                rest = (rest + text)[: MAX_LINE_CHARACTERS + 1]  # still too long, but unable to fill the memory
                self._unless_too_long(rest)
            else:
                yield self._unless_too_long(rest + text[:first]) + text[first : last + 1]
                rest = text[last + 1 :]
        yield self._unless_too_long(rest)

    def _unless_too_long(self, line: str) -> str:
        if len(line) > MAX_LINE_CHARACTERS and not self._strict:
            raise InputError(_TOO_LONG)
        return line if len(line) <= MAX_LINE_CHARACTERS else ""


def _outside_quotes(line: str) -> str:
    """Quotes and apostrophes mislead the sniffer, and its time grows with the cube of their number."""
    return re.sub(r""" "[^"]*" | ["'] """, "", line, flags=re.VERBOSE)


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
