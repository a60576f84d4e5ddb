"""Which row holds the column names, and which column a user means."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import islice

import numpy as np

from dpviz.data.files.cells import look_like_values
from dpviz.data.files.options import OptionNeeded, ReadOptions
from dpviz.errors import InputError
from dpviz.limits import MAX_FILE_COLUMNS, MAX_HEADER_ROW

_LISTED_NAMES = 12
_TELLING_CELLS = 200  # enough of a row to tell names from values
_DATE_NAME = re.compile(r"(?i)\b(date|datetime|timestamp|dob|birthdate|birthday|fecha)\b|datum\b|ed (at|on)$")


def find_header(rows: Iterable[list[str]], options: ReadOptions, strict: bool) -> tuple[int, list[str]]:
    """The header's index and cells. When strict, nothing below the header is taken from `rows`."""
    top: list[list[str]] = []
    for row in islice(rows, options.header_row or MAX_HEADER_ROW):
        top.append(row)
        if strict and not options.header_row and _filled(row):
            break
    if options.header_row and (len(top) < options.header_row or not _filled(top[-1])):
        raise OptionNeeded(f"Row {options.header_row} is empty. State which row holds the column names.", "header_row")
    if not any(map(_filled, top)):
        raise InputError("The file is empty: it has no row of column names at the top.")
    index = len(top) - 1 if strict or options.header_row else _likeliest_header(top)
    return index, top[index]


def _likeliest_header(top: list[list[str]]) -> int:
    """The fullest row of words above the body. Titles and group names are sparser, and units come second."""
    top = [row[:_TELLING_CELLS] for row in top]
    flags = iter(look_like_values([cell for row in top for cell in row]))
    patterns = [tuple(np.flatnonzero(list(islice(flags, len(row))))) for row in top]
    usual = Counter(filter(None, patterns)).most_common(1)
    body = patterns.index(usual[0][0]) if usual else len(top)
    width = max(map(_filled, top[body:] or top))
    worded = [index for index in range(body) if _filled(top[index]) and not patterns[index]]
    if not worded:
        raise OptionNeeded(
            "The file has no header: its first row holds numbers or dates. Add a row of column names or, "
            "if these are the names, state their row.",
            "header_row",
        )

    def likelihood(index: int) -> tuple[int, bool, bool, int]:
        is_comment = re.match(r"#\s*\S", top[index][0]) is not None
        return min(_filled(top[index]), width), not is_comment, any(map(_filled, top[index + 1 : index + 2])), -index

    return max(worded, key=likelihood)


def _filled(row: list[str]) -> int:
    return sum(bool(cell.strip()) for cell in row)


def checked_names(cells: Sequence[str], strict: bool) -> tuple[str, ...]:
    if len(cells) > MAX_FILE_COLUMNS:
        raise InputError(f"The file has more than {MAX_FILE_COLUMNS:,} columns. Save only the ones that you need.")
    names = tuple(map(_tidy, cells))
    if strict and look_like_values(list(names)).any():
        raise InputError(
            "The header holds numbers or dates, so it may be somebody's row and is not shown. "
            "Start the file with a row of column names, each with a word in it."
        )
    for name, count in Counter(filter(None, names)).items():
        if count > 1:
            raise InputError(f"The header has {count} columns named {name!r}. Give each column its own name.")
    return names


def position_of(wanted: str, names: tuple[str, ...], other_sheets: tuple[str, ...] = ()) -> int:
    """An exact match, or else the only one that differs in letter case or spacing."""
    wanted = _tidy(wanted.encode(errors="surrogateescape").decode(errors="replace"))  # as typed in an ASCII locale
    if wanted and wanted in names:
        return names.index(wanted)
    close = [name for name in names if name and name.casefold() == wanted.casefold()]
    if len(close) == 1:
        return names.index(close[0])
    if close:
        raise InputError(f"{wanted!r} could mean any of {listed(close)}. Match the letter case.")
    known = [name for name in names if name]
    problem = f"There is no column {wanted!r}; the header has {listed(known)}."
    if other_sheets:
        raise OptionNeeded(f"{problem} If it is on another sheet ({listed(other_sheets)}), state which.", "sheet")
    if any(wanted.casefold() in map(str.strip, re.split("[,;|]", name.casefold())) for name in known):
        raise OptionNeeded(f"{problem} If these names are run together, state the delimiter.", "delimiter")
    if not wanted.isascii() and not "".join(known).isascii():
        raise OptionNeeded(f"{problem} If these names look garbled, state the file's encoding.", "encoding")
    raise OptionNeeded(f"{problem} If the names are in another row, state which.", "header_row")


def suggests_dates(name: str) -> bool:
    """As visit_date, BirthDate and created_at do."""
    return bool(_DATE_NAME.search(re.sub(r"[\W\d_]+|(?<=[a-z])(?=[A-Z])", " ", name)))


def listed(names: Sequence[str]) -> str:
    more = f" and {len(names) - _LISTED_NAMES} more" if len(names) > _LISTED_NAMES else ""
    return ", ".join(repr(name[:60]) for name in names[:_LISTED_NAMES]) + more


def _tidy(name: str) -> str:
    return " ".join(unicodedata.normalize("NFC", name).split())
