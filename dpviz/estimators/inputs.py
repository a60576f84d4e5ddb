"""Arrays and data frames as floats, one value at a time, so that no row can raise an error for the others."""

from typing import Any

import numpy as np
from scipy.sparse import issparse

from dpviz import limits
from dpviz.arrays import Floats
from dpviz.errors import InputError


def as_numbers(values: Any, name: str) -> Floats:
    """Whatever is not a number becomes NaN."""
    if issparse(values):
        raise InputError(f"{name} must be dense, not sparse: call {name}.toarray().")
    if isinstance(values, np.ma.MaskedArray):
        return np.where(np.ma.getmaskarray(values), np.nan, as_numbers(values.data, name))
    types = values.dtypes if hasattr(values, "columns") else [getattr(values, "dtype", "")]
    if any(word in str(kind).lower() for kind in types for word in ("date", "time", "duration")):
        raise InputError(f"{name} has a column of dates or durations. Turn it into a number, such as days, first.")
    if any("complex" in str(kind) for kind in types):
        raise InputError(f"Complex data not supported in {name}.")
    try:
        array = np.asarray(values)
    except ValueError:
        raise InputError(f"Every row of {name} must have the same length.") from None
    if array.dtype.kind in "biuf":
        with np.errstate(all="ignore"):  # a warning would tell of one row
            return array.astype(np.float64, copy=False)
    # Read again as objects: one piece of text in a list would otherwise turn every number into text.
    cells = np.asarray(values, dtype=object)
    return np.fromiter(map(_number, cells.flat), np.float64, cells.size).reshape(cells.shape)


def as_table(values: Any) -> Floats:
    table = as_numbers(values, "X")
    if table.ndim != 2:
        raise InputError(
            "X must be a table of rows and columns. Reshape your data with X.reshape(-1, 1) for one column."
        )
    if not 1 <= table.shape[1] <= limits.MAX_COLUMNS:
        raise InputError(f"X must have 1 to {limits.MAX_COLUMNS} columns, not {table.shape[1]}.")
    return table


def _number(value: Any) -> float:
    if isinstance(value, complex | np.complexfloating | np.ndarray):  # float() would warn
        return np.nan
    try:
        return float(value)
    except (TypeError, ValueError, OverflowError):
        return np.nan
