"""Blocks of lines as cells. Arrow parses the regular lines, and Python's slower parser those that Arrow cannot."""

import csv
import io
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import chain, islice

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv as arrow_csv

from dpviz.arrays import Ints
from dpviz.data.files.cells import matches, trimmed
from dpviz.data.files.sheet import BATCH_CELLS, Batch
from dpviz.errors import InputError


@dataclass(frozen=True)
class Records:
    names: tuple[str, ...]
    positions: list[int]
    delimiter: str
    strict: bool  # then each line is a record, and it alone decides how it is parsed
    progress: Callable[[], float]

    def batches(self, blocks: Iterator[str], row: int) -> Iterator[Batch]:
        # Escaped like a bad byte, because older versions of Arrow can miss a quote or line end that follows a NUL.
        blocks = (block.replace("\0", r"\x00") for block in blocks)
        for block in blocks:
            text = pa.array([block], pa.string())
            if '"' in block and not matches(text, rf"^({self._line}\n)*{self._line}$")[0]:
                if not self.strict:
                    yield from self._across_lines(chain([block], blocks), row)
                    return
                text = self._without_stray_quotes(text)
            if '"' in block and ' "' in block:  # Arrow takes a quote after a space for text
                text = pc.replace_substring_regex(text, rf'(?m)(^|[{self.delimiter}]) +"', r'\1"')
            # A first line to skip, or Arrow would strip a byte-order mark from whichever row starts the block.
            source = b"".join([b"-\n", text[0].as_buffer(), b"\n"])
            lengths = np.diff(np.flatnonzero(np.frombuffer(source, np.uint8) == ord("\n"))) - 1
            yield self._line_by_line(source, row + np.flatnonzero(lengths), self._usual_width(block))
            row += len(lengths) - 1

    @property
    def _line(self) -> str:
        """A pattern for a line whose quotes all close within their cell."""
        plain = rf'[^"\n{self.delimiter}]'
        cell = rf'( *| *"([^"\n]|"")*" *| *[^ "\n{self.delimiter}]{plain}*("{plain}*"{plain}*)*)'
        return f"{cell}([{self.delimiter}]{cell})*"

    def _without_stray_quotes(self, text: pa.Array) -> pa.Array:
        lines = pc.split_pattern(text, "\n")
        kept = pc.if_else(matches(lines.values, f"^{self._line}$"), lines.values, "")
        return pc.binary_join(pa.ListArray.from_arrays(lines.offsets, kept), "\n")

    def _usual_width(self, block: str) -> int:
        """Which lines Arrow takes: rows often have one last delimiter more or less than the header. Only speed depends
        on it, except for very long quoted cells, so a release keeps to the header where there are quotes."""
        width = len(self._cells(block[: block.find("\n")]))
        fits = self._named_width <= width <= len(self.names) + 1
        return width if fits and not (self.strict and '"' in block) else len(self.names)

    @cached_property
    def _named_width(self) -> int:
        return 1 + max(position for position, name in enumerate(self.names) if name)

    def _line_by_line(self, source: bytes, rows: Ints, width: int) -> Batch:
        """`rows` numbers the lines that are not empty."""
        ragged: dict[int, str] = {}

        def set_aside(row: arrow_csv.InvalidRow) -> str:
            ragged[row.number - 2] = row.text
            return "skip"

        labels = list(map(str, range(width)))
        wanted = [labels[position] for position in self.positions] + labels[len(self.names) :]
        table = arrow_csv.read_csv(
            pa.BufferReader(source),
            arrow_csv.ReadOptions(column_names=labels, skip_rows=1, use_threads=False, block_size=len(source) + 1),
            arrow_csv.ParseOptions(delimiter=self.delimiter, invalid_row_handler=set_aside),
            arrow_csv.ConvertOptions(
                column_types=dict.fromkeys(wanted, pa.string()), include_columns=wanted, check_utf8=False
            ),
        )
        cells = [column.combine_chunks() for column in table.columns]
        misshapen = np.zeros(len(table), bool)
        if width > len(self.names):
            misshapen = np.asarray(pc.not_equal(trimmed(cells.pop()), ""))
        if not ragged:
            return Batch(cells, rows, self.progress(), misshapen)
        is_ragged = np.zeros(len(rows), bool)
        is_ragged[list(ragged)] = True
        others = self._batch(list(map(self._cells, ragged.values())), rows[is_ragged])
        order = np.argsort(np.argsort(is_ragged, kind="stable"), kind="stable")
        cells = [pa.concat_arrays(parts).take(order) for parts in zip(cells, others.cells, strict=True)]
        return Batch(cells, rows, self.progress(), np.append(misshapen, np.asarray(others.misshapen))[order])

    def _cells(self, line: str) -> list[str]:
        if '"' not in line:
            return line.split(self.delimiter)
        try:
            return next(csv.reader([line], delimiter=self.delimiter))
        except csv.Error:  # a cell past the parser's limit
            return []

    def _across_lines(self, blocks: Iterator[str], first_row: int) -> Iterator[Batch]:
        lines = chain.from_iterable(map(io.StringIO, blocks))
        reader = csv.reader(lines, delimiter=self.delimiter, skipinitialspace=True, strict=True)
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
            yield self._batch(records, np.array(rows))

    def _batch(self, records: list[list[str]], rows: Ints) -> Batch:
        least, width = self._named_width if self.strict else 0, len(self.names)
        surplus = trimmed(pa.array(["".join(cells[width:]) for cells in records], pa.string()))
        misshapen = np.asarray(pc.not_equal(surplus, "")) | (np.array(list(map(len, records))) < least)
        columns = [
            pa.array([cells[position] if position < len(cells) else "" for cells in records], pa.string())
            for position in self.positions
        ]
        return Batch(columns, rows, self.progress(), misshapen)
