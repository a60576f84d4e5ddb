"""Batches of cells to a table of finite numbers. A row that lacks a usable value is left out."""

from collections import Counter
from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from dpviz.arrays import Flags, Floats, Ints
from dpviz.data.files.cells import matches, missing, trimmed
from dpviz.data.files.column import DATES, NUMBERS, NUMBERS_WITH_IMPLIED_MARK, TextColumn, quoted, readable_counts
from dpviz.data.files.header import listed, position_of, suggests_dates
from dpviz.data.files.options import OptionNeeded, ReadOptions
from dpviz.data.files.parquet import typed_values
from dpviz.data.files.people import People
from dpviz.data.files.sheet import Batch, Sheet
from dpviz.errors import InputError
from dpviz.limits import MAX_PARQUET_CELL_BYTES

_TOTALS = r"(?i)^(grand |sub-?)?(totals?|totale?|sum|summe|gesamt|gesamtergebnis|totaal):?$"


@dataclass(frozen=True, eq=False)
class Table:
    columns: tuple[str, ...]  # as the file spells them
    values: Floats  # (n, d), all finite
    date_columns: tuple[str, ...] = ()  # in days since 1970
    people: Ints | None = None  # (n,): equal for rows with the same id
    counts: Floats | None = None  # (n,)
    notes: tuple[str, ...] = ()  # rows left out and guesses made; never any when strict


class TableBuilder:
    """Takes batches of the sheet's `positions`: the measured columns, the count, the person id, the first column."""

    def __init__(
        self,
        sheet: Sheet,
        measured: list[int],
        count: int | None,
        person: int | None,
        options: ReadOptions,
        strict: bool,
    ) -> None:
        self._sheet, self._measured, self._count, self._person = sheet, measured, count, person
        self._options, self._strict = options, strict
        self._numeric = measured + ([] if count is None else [count])
        self._first = next(i for i, name in enumerate(sheet.names) if name) if sheet.may_have_totals else None
        self.positions = list(dict.fromkeys(p for p in [*self._numeric, person, self._first] if p is not None))
        self._dates = {position_of(name, sheet.names) for name in options.date_columns}
        self._numbers = {count, *(position_of(name, sheet.names) for name in options.number_columns)}
        self._check_types()
        texts = [position for position in self._numeric if sheet.kind(position) == "text"]
        self._text = {p: self._stated_column(p) for p in texts if strict or p in self._dates}
        # A bytearray grows in place, where joining the batches would need the memory twice.
        self._values, self._counts = bytearray(), bytearray()
        self._people = People()
        self._left_out: Counter[str] = Counter()
        self._examples: dict[str, str] = {}

    def _check_types(self) -> None:
        for position in self.positions:
            name, kind = self._sheet.names[position], self._sheet.kind(position)
            if kind == "other":
                raise InputError(f"Column {name!r} is stored as neither numbers, dates nor text.")
            if kind == "long text":
                raise InputError(
                    f"Column {name!r} holds long texts, not numbers, dates or ids: "
                    f"the limit for a cell is {MAX_PARQUET_CELL_BYTES} bytes."
                )
            if kind == "number" and position in self._dates:
                raise InputError(f"Column {name!r} is stored as numbers, not dates.")

    def assumptions(self) -> tuple[str, ...]:
        """What a strict read takes for granted, because neither the header nor an option settles it."""
        numbers = {p: column for p, column in self._text.items() if column.notation is not DATES}
        undeclared = [column.name for p, column in numbers.items() if p not in self._numbers]
        told = []
        if undeclared:
            told.append(f"Taking {listed(undeclared)} for numbers, so any dates there count for nothing.")
        if any(column.notation is NUMBERS_WITH_IMPLIED_MARK for column in numbers.values()):
            told.append('Taking the decimal mark for a point, so the text "1,625" is 1625, not 1.625.')
        return tuple(told)

    def _stated_column(self, position: int) -> TextColumn:
        name = self._sheet.names[position]
        notation = DATES if position in self._dates else NUMBERS
        if self._strict and notation is NUMBERS and position not in self._numbers and suggests_dates(name):
            raise OptionNeeded(
                f"Column {name!r} is named like a date, and a release may not look at the rows to find out. "
                "State whether it holds dates or numbers.",
                "date_columns",
            )
        stated = getattr(self._options, notation.option)
        if self._strict and not stated and notation is NUMBERS and self._sheet.decimal:
            return TextColumn(name, NUMBERS_WITH_IMPLIED_MARK, self._sheet.decimal)
        if self._strict and not stated:
            raise OptionNeeded(
                f"The header does not show the {notation.noun} in column {name!r}, "
                "and a release may not look at the rows to find out. State it.",
                notation.option,
            )
        return TextColumn(name, notation, stated)

    def add(self, batch: Batch) -> None:
        cells = {
            position: trimmed(column) if self._sheet.kind(position) == "text" else column
            for position, column in zip(self.positions, batch.cells, strict=True)
        }
        values = self._read(cells, batch.rows)
        usable = {position: np.isfinite(column) for position, column in values.items()}
        if self._count is not None:
            usable[self._count] &= (values[self._count] >= 0) & (values[self._count] == np.floor(values[self._count]))
        if self._person is not None:
            usable[self._person] = ~self._empty(self._person, cells[self._person])
        totals = np.zeros(len(batch.rows), bool) if self._first is None else matches(cells[self._first], _TOTALS)
        kept = np.logical_and.reduce([*usable.values(), ~totals])
        if not self._strict:
            self._explain(batch, cells, usable, totals, kept)
        elif batch.misshapen is not None:
            kept &= ~batch.misshapen
        rows = slice(None) if kept.all() else kept
        self._values += np.column_stack([values[position][rows] for position in self._measured]).tobytes()
        if self._count is not None:
            self._counts += values[self._count][rows].tobytes()
        if self._person is not None:
            self._people.add(cells[self._person].filter(kept))

    def _read(self, cells: dict[int, pa.Array], rows: Ints) -> dict[int, Floats]:
        for position in self._numeric:
            if position not in self._text and self._sheet.kind(position) == "text":
                as_numbers, as_dates = readable_counts(cells[position])
                if as_dates > as_numbers and position != self._count:
                    self._dates.add(position)
                if as_numbers or as_dates:
                    self._text[position] = self._stated_column(position)
        for position, column in self._text.items():
            column.study(cells[position], rows)
        return {position: self._values_of(position, cells[position], rows) for position in self._numeric}

    def _values_of(self, position: int, cells: pa.Array, rows: Ints) -> Floats:
        if self._sheet.kind(position) != "text":
            return typed_values(cells)
        if position not in self._text:
            return np.full(len(cells), np.nan)
        column = self._text[position]
        shown = {other.settled for other in self._text.values() if other.notation is column.notation} - {None}
        return column.read(cells, rows, likely=shown.pop() if len(shown) == 1 else self._sheet.decimal)

    def _empty(self, position: int, cells: pa.Array) -> Flags:
        if self._sheet.kind(position) == "text":
            return missing(cells)
        return np.asarray(cells.is_null(nan_is_null=True))

    def _explain(
        self, batch: Batch, cells: dict[int, pa.Array], usable: dict[int, Flags], totals: Flags, kept: Flags
    ) -> None:
        if batch.misshapen is not None and (shifted := batch.rows[batch.misshapen & kept]).size:
            raise InputError(
                f"Row {shifted[0]} has more cells than the header has names. "
                "Name every column, and put quotes around any value with the delimiter in it."
            )
        self._tally("with totals", batch.rows[totals])
        lost = np.flatnonzero(~kept & ~totals)
        texts = [column.take(lost) for position, column in cells.items() if self._sheet.kind(position) == "text"]
        if len(texts) == len(cells):
            lost = lost[np.any([matches(column, ".") for column in texts], axis=0)]  # blank rows are no loss
        for position, is_usable in usable.items():
            name, here, lost = self._sheet.names[position], lost[~is_usable[lost]], lost[is_usable[lost]]
            empty = self._empty(position, cells[position].take(here))
            self._tally(f"with no value in {name!r}", batch.rows[here[empty]])
            if len(unread := here[~empty]):
                kind = "date" if position in self._dates else "count" if position == self._count else "number"
                example = quoted(cells[position].cast(pa.string()), batch.rows, unread[0])
                if kind == "date" and matches(cells[position].take(unread[:1]), r"^\d{5}([.,]\d+)?$")[0]:
                    example += ". If that is a spreadsheet's serial number, format the cells as dates"
                self._tally(f"where {name!r} is not a {kind}", batch.rows[unread], example)

    def _tally(self, reason: str, rows: Ints, example: str | None = None) -> None:
        if len(rows):
            self._left_out[reason] += len(rows)
            self._examples.setdefault(reason, example or f"row {rows[0]}")

    def table(self) -> Table:
        names = self._sheet.names
        notes = tuple(
            f"Left out {count:,} {'row' if count == 1 else 'rows'} {reason}"
            f"{':' if count == 1 else ', such as'} {self._examples[reason]}."
            for reason, count in self._left_out.items()
        )
        notes += tuple(
            f"Took the comma in {column.guessed_comma} of {column.name!r} for a thousands separator. "
            "If it is a decimal mark, state that."
            for column in self._text.values()
            if column.guessed_comma
        )
        if not self._values and not self._strict:
            raise InputError(" ".join(["The file has no usable rows below its header.", *notes]))
        is_date = [p in self._dates or self._sheet.kind(p) == "date" for p in self._measured]
        return Table(
            columns=tuple(names[position] for position in self._measured),
            values=np.frombuffer(self._values).reshape(-1, len(self._measured)),
            date_columns=tuple(names[p] for p, dated in zip(self._measured, is_date, strict=True) if dated),
            people=None if self._person is None else self._people.numbers(),
            counts=None if self._count is None else np.frombuffer(self._counts),
            notes=notes,
        )
