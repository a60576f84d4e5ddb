"""The rows, with the fixed rules that apply to each alone: the box, person weights and snapping."""

from dataclasses import dataclass
from math import prod
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from dpviz.arrays import Flags, Floats, Ints
from dpviz.errors import InputError
from dpviz.privacy.box import Box

PERSON = 2**16  # the most that one person's rows weigh together
FULL = 2**20  # a row's whole share of a cell or utility, or a vector as long as the clip bound
UNIT = PERSON * FULL  # the most that one person moves a total

# Whole numbers: int64 where no total can overflow it, else Python's own.
Exact = NDArray[Any]

_MOST_PEOPLE_IN_A_ROW = 2.0**40
_CHUNK_ROWS = 2**16
_DENSE_CELLS = 2**22
_REMEMBERED = 16


@dataclass(frozen=True, eq=False)
class Cells:
    """Weighted points that stand for the rows."""

    points: Floats  # (columns, n)
    weights: Exact  # (n,)

    def chunks(self, size: int = _CHUNK_ROWS) -> list["Cells"]:
        """Never none: no rows become one weightless row, so that a faulty query fails with or without people."""
        if not len(self):
            return [Cells(np.zeros((len(self.points), 1)), np.zeros(1, dtype=self.weights.dtype))]
        return [Cells(self.points[:, i : i + size], self.weights[i : i + size]) for i in range(0, len(self), size)]

    def part(self, kept: Flags | Ints | slice) -> "Cells":
        return Cells(np.ascontiguousarray(self.points[:, kept]), self.weights[kept])

    def __len__(self) -> int:
        return len(self.weights)


class Rows:
    """Rows ready for queries. One instance can serve many simulated runs, which then share its snapped cells.

    `groups` names each row's person, and `counts` says how many people each row stands for.
    With a box, `cells` are in the unit cube; without one, they keep the data's units.
    With `overwrite`, the cells take the place of `values`, which halves the memory.
    """

    @np.errstate(all="ignore")  # a warning, as from casting a signalling NaN, would tell of one row
    def __init__(
        self,
        values: ArrayLike,
        box: Box | None,
        *,
        groups: ArrayLike | None = None,
        counts: ArrayLike | None = None,
        overwrite: bool = False,
    ) -> None:
        table = np.asarray(values, dtype=np.float64)
        if table.ndim != 2 or (box is not None and table.shape[1] != box.n_columns):
            raise InputError("The data must be a table with one column for each pair of bounds.")
        if groups is not None and counts is not None:
            raise InputError("Give a person column or a count column, not both: a count is that many people.")
        self.box, self.n_columns = box, table.shape[1]
        self._given = (table, groups, counts, overwrite) if box is None else None
        kept, weights = _weights(_inside(table, box), groups, counts)
        self._all = Cells(_scaled_columns(table, kept, box, overwrite), weights)
        self._snapped: dict[tuple[tuple[int, ...], bytes], Cells] = {}

    def within(self, box: Box) -> "Rows":
        """The same rows in a box, for rows that were given without one."""
        if self._given is None:
            raise ValueError("These rows already have their box.")
        table, groups, counts, overwrite = self._given
        if overwrite:
            del self._given, self._all  # so that any further use fails, rather than see overwritten rows
        return Rows(table, box, groups=groups, counts=counts, overwrite=overwrite)

    def cells(self, lattice: Floats | None = None, columns: tuple[int, ...] | None = None) -> Cells:
        """The rows in `columns`, each snapped to the nearest multiples of `lattice`."""
        wanted = tuple(range(self.n_columns)) if columns is None else columns
        if lattice is None:
            return self._all if columns is None else Cells(self._all.points[list(wanted)], self._all.weights)
        # Refused here, or only some rows would make it fail.
        if lattice.shape != (len(wanted),) or not np.all(np.isfinite(lattice) & (lattice > 0)):
            raise ValueError("A lattice needs one positive step for each column.")
        key = wanted, lattice.tobytes()
        known = self._snapped
        if key not in known:
            snapped = _snap([self._all.points[column] for column in wanted], self._all.weights, lattice)
            # Replaced rather than edited, because several threads may share these rows.
            self._snapped = known = _newest(known, room=2 * _DENSE_CELLS - len(snapped)) | {key: snapped}
        return known[key]


def lattice_under(spacing: Floats) -> Floats:
    """The coarsest lattice of powers of two that is no wider than `spacing`, so that similar runs share cells."""
    return np.asarray(2.0 ** np.clip(np.floor(np.log2(spacing)), -48, -1))


def _newest(known: dict[Any, Cells], room: int) -> dict[Any, Cells]:
    items = list(known.items())[-_REMEMBERED:]
    while items and sum(len(cells) for _, cells in items) > room:
        del items[0]
    return dict(items)


def _inside(table: Floats, box: Box | None) -> Flags:
    inside = np.ones(len(table), dtype=bool)
    for j, column in enumerate(table.T):
        inside &= np.isfinite(column) if box is None else (box.low[j] <= column) & (column <= box.high[j])
    return inside


def _scaled_columns(table: Floats, kept: Flags, box: Box | None, overwrite: bool) -> Floats:
    n_kept = np.count_nonzero(kept)
    if box is None and n_kept == len(table):
        return table.T
    points = table[:n_kept].T if overwrite and box is not None else np.empty((table.shape[1], n_kept))
    filled = 0
    for start in range(0, len(table), _CHUNK_ROWS // 8):
        rows, keep = table[start : start + _CHUNK_ROWS // 8], kept[start : start + _CHUNK_ROWS // 8]
        rows = rows if keep.all() else rows[keep]
        points[:, filled : filled + len(rows)] = rows.T
        filled += len(rows)
    if box is not None:
        points -= box.low[:, None]
        points /= box.widths[:, None]
    return points


def _weights(inside: Flags, groups: ArrayLike | None, counts: ArrayLike | None) -> tuple[Flags, Exact]:
    """Which rows weigh anything, and what those weigh."""
    if groups is None and counts is None:
        n_kept = int(np.count_nonzero(inside))
        return inside, np.broadcast_to(np.array(PERSON, _exact_type(n_kept * PERSON)), n_kept)
    weights = inside * PERSON
    if groups is not None:
        person = _person_codes(groups, len(inside))
        counted = inside & (person >= 0)
        weights = np.zeros(len(inside), dtype=np.int64)
        weights[counted] = PERSON // np.bincount(person[counted])[person[counted]]
    if counts is not None:
        people = _one_per_row(counts, len(inside), "sample_weight", np.float64)
        valid = np.isfinite(people) & (people >= 0) & (people == np.floor(people))
        weights = weights * np.where(valid, np.minimum(people, _MOST_PEOPLE_IN_A_ROW), 0).astype(np.int64)
    kept = weights > 0
    return kept, (weights if kept.all() else weights[kept]).astype(_exact_type(weights.sum(dtype=float)), copy=False)


def _exact_type(total_weight: float) -> type:
    return np.int64 if float(total_weight) * FULL < 2.0**62 else object


def _person_codes(groups: Any, n_rows: int) -> Ints:
    """Number the ids; a missing one gets −1, because its row could be anybody's."""
    import pandas as pd  # slow to import, and needed only with a person column

    kind = getattr(groups, "dtype", None)
    if isinstance(kind, np.dtype) and kind.kind in "iu":
        ids = _one_per_row(groups, n_rows, "groups", kind.type)
    else:
        # On the way to NumPy, one missing id would turn the rest into floats, which merges large ones.
        exact = groups.to_list() if hasattr(groups, "to_list") else groups
        ids = _one_per_row(exact.to_pylist() if hasattr(exact, "to_pylist") else exact, n_rows, "groups", object)
    return np.asarray(pd.factorize(ids)[0], dtype=np.int64)


def _one_per_row(values: ArrayLike, n_rows: int, name: str, dtype: type) -> NDArray[Any]:
    array: NDArray[Any] = np.asarray(values, dtype=dtype)
    if array.shape != (n_rows,):
        raise InputError(f"{name} must have one value for each row.")
    return array


def _snap(columns: list[Floats], weights: Exact, lattice: Floats) -> Cells:
    """Snap each row, then pool equal ones where that saves time. Pooling changes no total."""
    n_rows = len(weights)
    if n_rows:
        first, last = (np.rint(np.array([end(c) for c in columns]) / lattice) for end in (np.min, np.max))
        spans = last - first + 1
    if not (n_rows and prod(spans.tolist()) <= min(_DENSE_CELLS, 16 * n_rows)):
        points = np.array(columns) / lattice[:, None]
        return Cells(np.multiply(np.rint(points, out=points), lattice[:, None], out=points), weights)
    pooled = np.zeros(int(spans.prod()), dtype=weights.dtype)
    for start in range(0, n_rows, _CHUNK_ROWS):
        rows, index = slice(start, start + _CHUNK_ROWS), np.zeros(())
        for column, step, least, span in zip(columns, lattice, first, spans, strict=True):
            index = index * span + (np.rint(column[rows] / step) - least)
        np.add.at(pooled, index.astype(np.int64), weights[rows])
    occupied = np.flatnonzero(pooled)
    indices = np.array(np.unravel_index(occupied, tuple(spans.astype(np.int64))))
    return Cells((indices + first[:, None]) * lattice[:, None], pooled[occupied])
