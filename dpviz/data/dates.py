"""Dates as numbers: days since 1 January 1970, with the time of day as the fraction."""

from datetime import UTC, datetime

import numpy as np
from numpy.typing import ArrayLike, NDArray

SECONDS_A_DAY = 86_400
MILLISECONDS_A_DAY = 1000 * SECONDS_A_DAY  # Plotly's date axes take milliseconds since 1970


def days_from_iso(text: str) -> float:
    """Read 2024-03-31 or 2024-03-31T08:30, as UTC unless it names an offset. Anything else is a ValueError."""
    moment = datetime.fromisoformat(text.strip())
    return moment.replace(tzinfo=moment.tzinfo or UTC).timestamp() / SECONDS_A_DAY


def as_datetimes(days: ArrayLike) -> NDArray[np.datetime64]:
    """To the second, which pandas and Plotly both show as dates."""
    return np.round(np.asarray(days, dtype=np.float64) * SECONDS_A_DAY).astype("datetime64[s]")


def date_text(days: float, *, with_time: bool = True) -> str:
    """As 2024-03-31 08:30:00, which spreadsheets read too, or as the nearest day alone."""
    if not with_time:
        return str(np.datetime64(round(days), "D"))
    return str(as_datetimes(days)).replace("T", " ")
