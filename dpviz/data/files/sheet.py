"""What every format offers the reader: names, then the cells of chosen columns in batches."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

import pyarrow as pa

from dpviz.arrays import Flags, Ints

Kind = Literal["text", "number", "date", "long text", "other"]

BATCH_CELLS = 2**19


@dataclass(frozen=True, eq=False)
class Batch:
    cells: list[pa.Array]  # one array for each position asked for
    rows: Ints  # each row's number in the file, for messages
    progress: float  # the share of the file read so far
    misshapen: Flags | None = None  # rows whose cells do not line up with the header


class Sheet(ABC):
    names: tuple[str, ...]  # by position; empty where a column has no name
    decimal: str | None = None  # the decimal mark that the format or the header implies
    n_rows: int | None = None  # where it is known without reading them
    other_sheets: tuple[str, ...] = ()
    may_have_totals = True

    def kind(self, position: int) -> Kind:
        return "text"

    @abstractmethod
    def batches(self, positions: list[int]) -> Iterator[Batch]: ...
