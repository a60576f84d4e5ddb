"""A user's table as a data set to simulate on. Its bounds come from the rows, so it is never for a release."""

from math import ceil, floor

import numpy as np

from dpviz.arrays import Floats
from dpviz.data.dataset import Dataset
from dpviz.data.reading import Table

_STRAY_SHARE = 0.005
_STRAY_DISTANCE = 3  # in widths of the range that holds all but the strays


def as_dataset(table: Table, title: str) -> Dataset:
    bounds = [
        _round_bounds(column, least_step=1 if name in table.date_columns else 0)
        for name, column in zip(table.columns, table.values.T, strict=True)
    ]
    low, high = np.array(bounds).T
    return Dataset(title, "upload", table.columns, table.values, low, high, date_columns=table.date_columns)


def _round_bounds(column: Floats, least_step: float) -> tuple[float, float]:
    """Round numbers a little beyond the rows, but for far strays such as 99999, which would flatten the picture."""
    column = np.clip(column, -1e300, 1e300)
    low, high = map(float, np.quantile(column, [_STRAY_SHARE, 1 - _STRAY_SHARE], method="nearest"))
    reach = _STRAY_DISTANCE * (high - low) or np.inf
    near = column[(low - reach <= column) & (column <= high + reach)]
    low, high = float(near.min()), float(near.max())
    width = max(high - low, 1e-9 * abs(low)) if high > low else max(abs(low), 1.0)
    digits = -int(np.floor(np.log10(max(width / 4, 1e-290))))
    step = max(10.0**-digits, least_step)
    margin = 0.03 * width
    first, last = floor((low - margin) / step), ceil((high + margin) / step)
    return round(first * step, digits), round(last * step, digits)
