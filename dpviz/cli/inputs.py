"""The shared options as a table, bounds and settings."""

import argparse
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, fields, replace
from math import isfinite

from dpviz.data.dates import days_from_iso
from dpviz.data.reading import ReadOptions, Table, read_table
from dpviz.errors import InputError
from dpviz.modes.settings import Settings

_LARGE_FILE_BYTES = 20 * 10**6


@dataclass(frozen=True)
class ColumnChoice:
    name: str
    bounds: tuple[float, float] | None = None
    has_date_bounds: bool = False


def columns_from(args: argparse.Namespace) -> list[ColumnChoice]:
    return [_column_choice(text) for text in args.column]


def settings_from(args: argparse.Namespace, base: Settings | None = None) -> Settings:
    given = {field.name: getattr(args, field.name, None) for field in fields(Settings)}
    return replace(base or Settings(), **{name: value for name, value in given.items() if value is not None})


def table_from(
    args: argparse.Namespace, *, strict: bool, confirm: Callable[[tuple[str, ...]], object] | None = None
) -> Table:
    columns = columns_from(args)
    dated = (*args.date_column, *(column.name for column in columns if column.has_date_bounds))
    plain = (*args.number_column, *(column.name for column in columns if column.bounds and not column.has_date_bounds))
    options = ReadOptions(
        args.encoding, args.delimiter, args.decimal, args.date_order, args.header_row, args.sheet, dated, plain
    )
    # A release must not show by the bar's presence how large the file is.
    shown = sys.stderr.isatty() if strict else args.file.is_file() and args.file.stat().st_size > _LARGE_FILE_BYTES
    with _progress_bar(shown, delay=0.1 if confirm else 0) as progress:
        table = read_table(
            args.file,
            [column.name for column in columns],
            options,
            strict=strict,
            person_column=args.person_column,
            count_column=args.count_column,
            progress=progress,
            confirm=confirm,
        )
    for column, name in zip(columns, table.columns, strict=True):
        if column.bounds and not column.has_date_bounds and name in table.date_columns:
            raise InputError(f"Column {name!r} holds dates, so give its bounds as dates, like 2020-01-01:2025-01-01.")
    return table


@contextmanager
def _progress_bar(shown: bool, delay: float) -> Iterator[Callable[[float], object] | None]:
    if not shown:
        yield None
        return
    from tqdm import tqdm

    # A delay keeps the bar off the screen until the first rows are read, so that what is assumed can be said first.
    with tqdm(total=100, bar_format="Reading {percentage:3.0f}% |{bar:30}|", leave=False, delay=delay) as bar:
        yield lambda share: bar.update(round(100 * share) - bar.n)


def _column_choice(text: str) -> ColumnChoice:
    name, equals, span = text.rpartition("=")
    if not equals:
        return ColumnChoice(text)
    # A time of day has colons of its own, so try each.
    splits = [(span[:i], span[i + 1 :]) for i, character in enumerate(span) if character == ":"]
    for read in (float, days_from_iso):
        for sides in splits:
            with suppress(ValueError):
                low, high = map(read, sides)
                if low < high and isfinite(high - low):
                    return ColumnChoice(name, (low, high), has_date_bounds=read is days_from_iso)
    raise InputError(
        f"The bounds in --column {text!r} must be LOW:HIGH, with LOW below HIGH: "
        "two numbers like -5:12.5, or two dates like 2020-01-01:2025-01-01."
    )
