"""Tables of numbers as CSV that is safe to open in a spreadsheet."""

import csv
import io
from collections.abc import Collection, Iterable, Sequence

from dpviz.data.dates import date_text


def csv_text(header: Sequence[str], rows: Iterable[Sequence[float]], date_positions: Collection[int] = ()) -> str:
    """The columns at `date_positions` hold days since 1970, and are written as dates."""
    writer = csv.writer(text := io.StringIO(), lineterminator="\n")
    writer.writerow(map(_inert, header))
    for row in rows:
        writer.writerow(date_text(value) if i in date_positions else _number(value) for i, value in enumerate(row))
    return text.getvalue()


def _number(value: float) -> str:
    return repr(float(value)).removesuffix(".0")


def _inert(name: str) -> str:
    """A spreadsheet would run a name such as =cmd(), and in some countries splits cells at a semicolon."""
    return ";".join(
        "'" + part if part.lstrip(' \t\r\n"').startswith(tuple("=+-@")) else part for part in name.split(";")
    )
