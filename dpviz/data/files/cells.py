"""The text of one cell as a number or a date. Every function here treats each cell alone."""

import re
from contextlib import suppress

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from dpviz.arrays import Flags, Floats
from dpviz.data.dates import SECONDS_A_DAY, days_from_iso

_MISSING = r"(?i)^(|[-–—.?]+|n[/.]?a\.?|nan|nat|null|none|nil|missing|\\n|<na>|#[^\d\s]+|#\S+!)$"  # #1001 is an id
# The last two are € and £ as they look when Windows bytes are read as UTF-8.
_SIGNS = r"[A-Z]{0,2}\$|[€£¥₹]|USD|EUR|GBP|CHF|kr\.?|zł|\\x80|\\xa3"
_MARKS = {"point": (r"\.", ","), "comma": (",", r"\.")}  # the decimal mark, then its thousands separator
_SWAP_MARKS = bytes.maketrans(b",.", b".,")
_TRIAL_CELLS = 1000

_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_FIELD = r"(\d{1,4}|[a-z]{3,9})(?:st|nd|rd|th)?"
_CLOCK = r"(?:[ t,]+(\d{1,2}):(\d\d(?::\d\d(?:\.\d+)?)?) ?(am|pm)?(?: ?(?:utc|gmt))?)?"
_WEEKDAY = r"(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]{0,6},? )?"
_GAP = r"(?:[-/., ]{1,2}|(?<=\d)(?=[a-z]{3}\d)|(?<=\d[a-z]{3})(?=\d))"  # none in 31JAN2024
_DATE = re.compile(_WEEKDAY + _GAP.join([_FIELD] * 3) + _CLOCK, re.ASCII)
# The years whose microseconds a float holds exactly.
_ISO_MOMENT = r"^(1[89]|2[01])\d\d-\d\d-\d\d[ T]([01]\d|2[0-3]):[0-5]\d(:[0-5]\d(\.\d{1,6})?)?"
_ISO_MOMENTS = {f"{_ISO_MOMENT}$": None, rf"{_ISO_MOMENT}(Z|[-+][01]\d(:[0-5]\d)?)$": "UTC"}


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
    if decimal == "comma" and len(cells):
        nulls, offsets, text = cells.buffers()
        swapped = pa.py_buffer(text.to_pybytes().translate(_SWAP_MARKS))
        cells = pa.StringArray.from_buffers(len(cells), offsets, swapped, nulls, offset=cells.offset)
    # The cast takes the same finite numbers as the pattern, several times faster, but only if it can take them all.
    plain = pc.and_(pc.greater(cells, "+"), pc.less(cells, ":")).fill_null(False).to_numpy(zero_copy_only=False)
    try:
        _cast(cells[:_TRIAL_CELLS], plain[:_TRIAL_CELLS])  # a cast that fails on many cells is slow
        return _cast(cells, plain)
    except pa.ArrowInvalid:
        return _cast(cells, matches(cells, r"^[-+]?(\d+(\.\d*)?|\.\d+)([eE][-+]?\d+)?$"))


def _cast(cells: pa.Array, chosen: Flags) -> Floats:
    values = np.full(len(cells), np.nan)
    values[chosen] = pc.cast(cells if chosen.all() else cells.filter(chosen), pa.float64())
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
    days = np.full(len(cells), np.nan)
    for pattern, zone in _ISO_MOMENTS.items():
        if (iso := matches(cells, pattern)).any():
            with suppress(pa.ArrowInvalid):  # 30 February: the slow way below gives the others the same days
                ticks = cells.filter(iso).cast(pa.timestamp("us", zone)).view(pa.int64())
                days[iso] = np.asarray(ticks) / 10**6 / SECONDS_A_DAY
    rest = np.isnan(days)
    distinct = cells.filter(rest).dictionary_encode()
    read = np.array([_date(text, order) for text in distinct.dictionary.to_pylist()], dtype=np.float64)
    days[rest] = read[np.asarray(distinct.indices, dtype=np.int64)]
    return days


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
