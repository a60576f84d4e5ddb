"""The text of one cell as a number or a date. Every function here treats each cell alone."""

import re
from contextlib import suppress

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from dpviz.arrays import Flags, Floats
from dpviz.data.dates import days_from_iso

_MISSING = r"(?i)^(|[-–—.?]+|n[/.]?a\.?|nan|nat|null|none|nil|missing|\\n|<na>|#[^\d\s]+|#\S+!)$"  # #1001 is an id
_SIGNS = r"[$€£¥₹]|\\x80|\\xa3"  # with € and £ as they look when Windows bytes are read as UTF-8
_MARKS = {"point": (r"\.", ","), "comma": (",", r"\.")}  # the decimal mark, then its thousands separator

_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_FIELD = r"(\d{1,4}|[a-z]{3,9})(?:st|nd|rd|th)?"
_CLOCK = r"(?:[ t,]+(\d{1,2}):(\d\d(?::\d\d(?:\.\d+)?)?) ?(am|pm)?(?: ?(?:utc|gmt))?)?"
_DATE = re.compile(r"[-/., ]{1,2}".join([_FIELD] * 3) + _CLOCK, re.ASCII)


def matches(cells: pa.Array, pattern: str) -> Flags:
    found: Flags = pc.match_substring_regex(cells, pattern).fill_null(False).to_numpy(zero_copy_only=False)
    return found


def trimmed(cells: pa.Array) -> pa.Array:
    return pc.utf8_trim_whitespace(cells).fill_null("")


def missing(cells: pa.Array) -> Flags:
    """Trimmed cells that say there is no value: empty, n/a, #DIV/0! and the like."""
    return matches(cells, _MISSING)


def numbers(cells: pa.Array, decimal: str) -> Floats:
    """NaN where a trimmed cell is no number under this decimal mark."""
    values = _plain_numbers(cells, decimal)
    rest = np.flatnonzero(np.isnan(values))
    rest = rest[matches(cells.take(rest), r"\p{Nd}")]
    if len(rest):
        values[rest] = _formatted_numbers(cells.take(rest), decimal)
    return values


def numbers_preferring(cells: pa.Array, decimal: str) -> Floats:
    """As `numbers`, but a cell that makes sense only under the other mark, such as 1,5, is read with that one."""
    values = numbers(cells, decimal)
    rest = np.flatnonzero(np.isnan(values))
    values[rest] = numbers(cells.take(rest), "comma" if decimal == "point" else "point")
    return values


def _plain_numbers(cells: pa.Array, decimal: str) -> Floats:
    mark = _MARKS[decimal][0]
    plain = matches(cells, rf"^[-+]?(\d+({mark}\d*)?|{mark}\d+)([eE][-+]?\d+)?$")
    digits = cells if plain.all() else cells.filter(plain)
    values = np.full(len(cells), np.nan)
    values[plain] = pc.cast(digits if decimal == "point" else pc.replace_substring(digits, ",", "."), pa.float64())
    return values


def _formatted_numbers(cells: pa.Array, decimal: str) -> Floats:
    """Numbers as spreadsheets display them: 1,234.50, (12), −3, $5 and 12%."""
    mark, thousands = _MARKS[decimal]
    cells = pc.utf8_normalize(cells, "NFKC")
    percent = matches(cells, "%$")
    for pattern, replacement in (
        (r"\\xa0", " "),
        ("[−–]", "-"),
        (rf"^([-+(]?) *(?:{_SIGNS}) *| *(?:{_SIGNS}|%)$", r"\1"),
        (r"^\((.*)\)$|^(.*)-$", r"-\1\2"),
    ):
        cells = pc.replace_substring_regex(cells, pattern, replacement)
    gap = f"[{thousands} '’]"
    grouped = matches(cells, rf"^[-+]?[1-9](\d{{0,2}}({gap}\d{{3}})+|\d?({gap}\d\d)+{gap}\d{{3}})({mark}\d*)?$")
    values = _plain_numbers(pc.if_else(grouped, pc.replace_substring_regex(cells, gap, ""), cells), decimal)
    return np.where(percent, values / 100, values)


def dates(cells: pa.Array, order: str) -> Floats:
    """Days since 1970, or NaN. `order` matters only where a cell could be read in more than one way."""
    distinct = cells.dictionary_encode()
    days = np.array([_date(text, order) for text in distinct.dictionary.to_pylist()], dtype=np.float64)
    return days[np.asarray(distinct.indices, dtype=np.int64)]


def _date(text: str, order: str) -> float:
    with suppress(ValueError):
        return days_from_iso(text)
    if match := _DATE.fullmatch(text.lower()):
        *fields, hour, minutes, half = match.groups()
        with suppress(ValueError):
            hours = int(hour or 0) if half is None else int(hour) % 12 + 12 * (half == "pm")
            return days_from_iso(f"{_iso_day(fields, order)}T{hours:02}:{minutes or '00'}")
    return np.nan


def _iso_day(fields: list[str], order: str) -> str:
    if fields[0].isalpha():
        order = "mdy"
    elif len(fields[0]) == 4:
        order = "ymd"
    elif fields[1].isalpha():
        order = "dmy"
    year, month, day = (fields[order.index(part)] for part in "ymd")
    if len(year) == 2:
        year = ("19" if int(year) >= 69 else "20") + year  # the POSIX rule
    return f"{year}-{_MONTHS.index(month[:3]) + 1 if month.isalpha() else int(month):02}-{int(day):02}"


def look_like_values(texts: list[str]) -> Flags:
    """Which texts are a number or a date, under any convention."""
    cells = trimmed(pa.array(texts, pa.string()))
    readings = [numbers(cells, "point"), numbers(cells, "comma"), dates(cells, "dmy"), dates(cells, "mdy")]
    return np.asarray(~np.isnan(np.stack(readings)).all(axis=0))
