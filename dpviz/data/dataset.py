"""Rows to experiment on, with whatever is known to be true of them."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

from dpviz.arrays import Floats, Ints

Origin = Literal["simulated", "bundled", "upload", "stand-in"]


@dataclass(frozen=True, eq=False)
class Dataset:
    """For regression the two columns are (x, y)."""

    title: str
    origin: Origin
    columns: tuple[str, ...]
    values: Floats  # (n, d)
    low: Floats  # (d,)
    high: Floats  # (d,)
    true_modes: Floats | None = None  # (m, d)
    true_classes: Ints | None = None  # (n,)
    true_branches: Callable[[float], Floats] | None = None  # the conditional modes of y at one x
    class_names: tuple[str, ...] = ()  # what each of `true_classes` stands for, where classes have names
    date_columns: tuple[str, ...] = ()  # the columns whose values and bounds are days since 1970; see dates.py
