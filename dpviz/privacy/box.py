"""The public bounds, and the change of units to the unit cube in which all queries are asked."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from dpviz.arrays import Floats
from dpviz.errors import InputError

Bounds = tuple[ArrayLike, ArrayLike]


@dataclass(frozen=True, eq=False)
class Box:
    low: Floats
    high: Floats

    @classmethod
    def of(cls, bounds: Bounds, n_columns: int | None = None) -> "Box":
        """Check `bounds`, and repeat scalars for each of `n_columns` when that number is known."""
        try:
            low, high = np.broadcast_arrays(*(np.atleast_1d(np.asarray(side, dtype=np.float64)) for side in bounds))
        except (TypeError, ValueError):
            raise InputError("bounds must be a pair (low, high), each a number or one number per column.") from None
        with np.errstate(over="ignore", invalid="ignore"):
            if low.ndim != 1 or not len(low) or not np.all(np.isfinite(high - low) & (low < high)):
                raise InputError("bounds must be finite numbers, with low below high in every column.")
        n_columns = n_columns or len(low)
        if len(low) not in (1, n_columns):
            raise InputError(f"bounds cover {len(low)} columns, but the data has {n_columns}.")
        return cls(np.resize(low, n_columns), np.resize(high, n_columns))

    @property
    def n_columns(self) -> int:
        return len(self.low)

    @property
    def widths(self) -> Floats:
        return self.high - self.low

    def to_unit(self, points: Floats) -> Floats:
        return (points - self.low) / self.widths

    def from_unit(self, points: Floats) -> Floats:
        return np.clip(self.low + points * self.widths, self.low, self.high)
