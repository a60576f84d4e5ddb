"""One column's cells as values, under a convention that is either stated or worked out from the cells."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np
import pyarrow as pa

from dpviz.arrays import Floats, Ints
from dpviz.data.files.cells import dates, matches, numbers, numbers_preferring
from dpviz.data.files.options import CHOICES, OptionNeeded

_FIRST_LOOK = 300


@dataclass(frozen=True)
class Notation:
    option: str  # the field of ReadOptions that states the convention
    noun: str
    parse: Callable[[pa.Array, str], Floats]
    telling: str  # a pattern for the cells whose reading can depend on the convention


NUMBERS = Notation("decimal", "decimal mark", numbers, "[.,\uff0e\uff0c]")
NUMBERS_WITH_IMPLIED_MARK = replace(NUMBERS, parse=numbers_preferring)
DATES = Notation("date_order", "order of day, month and year", dates, r"^\d{1,2}\D+\d{1,2}\D")


def readable_counts(cells: pa.Array) -> tuple[int, int]:
    """How many of the first cells that have a digit are numbers, and how many are dates."""
    sample = cells.filter(matches(cells, r"\p{Nd}"))[:_FIRST_LOOK]
    if np.isfinite(numbers(sample, "point")).all():
        return len(sample), 0
    as_numbers, as_dates = (
        max(int(np.isfinite(notation.parse(sample, convention)).sum()) for convention in CHOICES[notation.option])
        for notation in (NUMBERS, DATES)
    )
    return as_numbers, as_dates


class TextColumn:
    """With a stated convention each cell is read alone. Without one, the cells rule conventions out as they come."""

    def __init__(self, name: str, notation: Notation, stated: str | None) -> None:
        self.name, self.notation = name, notation
        self._conventions = [stated] if stated else list(CHOICES[notation.option])
        self._left = self._conventions
        self._objections: list[str] = []
        self.guessed_comma: str | None = None  # a cell like "1,625" that the column's own cells left in doubt

    @property
    def settled(self) -> str | None:
        return self._left[0] if len(self._left) == 1 else None

    def study(self, cells: pa.Array, rows: Ints) -> None:
        if self.settled:
            return
        telling = np.flatnonzero(matches(cells, self.notation.telling))
        for part in (telling[:_FIRST_LOOK], telling[_FIRST_LOOK:]):
            if not self.settled:
                self._rule_out(cells.take(part), rows[part])

    def read(self, cells: pa.Array, rows: Ints, likely: str | None) -> Floats:
        """`likely` decides where the column's own cells cannot."""
        values = self.notation.parse(cells, self._left[0])
        if self.settled:
            if len(self._conventions) > 1:
                failed = np.flatnonzero(np.isnan(values))
                self._rule_out(cells.take(failed), rows[failed])
            return values
        telling = np.flatnonzero(matches(cells, self.notation.telling) & ~np.isnan(values))
        others = [self.notation.parse(cells.take(telling), convention) for convention in self._left[1:]]
        doubtful = telling[(values[telling] != others).any(axis=0)]
        if not len(doubtful):
            return values
        if likely not in self._left:
            raise self._question(f"{quoted(cells, rows, doubtful[0])} can be read in more than one way")
        self._left = [str(likely)]
        if likely == "point" and "," in cells[doubtful[0]].as_py():
            self.guessed_comma = quoted(cells, rows, doubtful[0])
        return self.notation.parse(cells, self._left[0])

    def _rule_out(self, cells: pa.Array, rows: Ints) -> None:
        readable = {convention: ~np.isnan(self.notation.parse(cells, convention)) for convention in self._conventions}
        somehow = np.any(list(readable.values()), axis=0)
        for convention in self._left:
            if len(against := np.flatnonzero(somehow & ~readable[convention])):
                self._objections.append(quoted(cells, rows, int(against[0])))
                self._left = [other for other in self._left if other != convention]
        if not self._left:
            raise self._question(f"{' and '.join(dict.fromkeys(self._objections))} are written in different ways")

    def _question(self, problem: str) -> OptionNeeded:
        return OptionNeeded(
            f"In column {self.name!r}, {problem}. State the {self.notation.noun}.", self.notation.option
        )


def quoted(cells: pa.Array, rows: Ints, index: int) -> str:
    return f"{cells[index].as_py()[:40]!r} (row {rows[index]})"
