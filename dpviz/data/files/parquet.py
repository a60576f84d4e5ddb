"""Parquet files, whose schema names each column's type before any row is read."""

from collections.abc import Iterator
from typing import BinaryIO

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from dpviz.arrays import Floats
from dpviz.data.dates import SECONDS_A_DAY
from dpviz.data.files.header import checked_names
from dpviz.data.files.sheet import BATCH_CELLS, Batch, Kind, Sheet

_TICKS_A_SECOND = {"s": 1, "ms": 10**3, "us": 10**6, "ns": 10**9}
_TEXT_TYPES = (pa.string(), pa.large_string(), pa.string_view(), pa.binary(), pa.large_binary(), pa.binary_view())


class ParquetSheet(Sheet):
    may_have_totals = False

    def __init__(self, file: BinaryIO, strict: bool) -> None:
        # Without these two, a whole row group of each column is held in memory.
        self._file = pq.ParquetFile(file, pre_buffer=False, buffer_size=2**20)
        self._schema = self._file.schema_arrow
        self.names = checked_names(self._schema.names, strict)
        self.n_rows = self._file.metadata.num_rows

    def kind(self, position: int) -> Kind:
        stored = self._schema.types[position]
        return _kind(stored.value_type if pa.types.is_dictionary(stored) else stored)

    def batches(self, positions: list[int]) -> Iterator[Batch]:
        names = [self._schema.names[position] for position in positions]
        done = 0
        for batch in self._file.iter_batches(BATCH_CELLS // len(names), columns=list(dict.fromkeys(names))):
            rows = done + 1 + np.arange(len(batch))
            done += len(batch)
            yield Batch([_plain(batch.column(name)) for name in names], rows, done / (self.n_rows or 1))


def typed_values(cells: pa.Array) -> Floats:
    """Stored numbers as they are, and stored dates as days since 1970; NaN for a null."""
    ticks_a_day = 1
    if pa.types.is_date32(cells.type):
        cells = cells.view(pa.int32())
    elif pa.types.is_temporal(cells.type):
        ticks_a_day = SECONDS_A_DAY * _TICKS_A_SECOND[getattr(cells.type, "unit", "ms")]
        cells = cells.view(pa.int64())
    elif pa.types.is_decimal(cells.type):
        cells = cells.cast(pa.string())  # a direct cast can be one bit off the same number in a CSV file
    values: Floats = cells.cast(pa.float64(), safe=False).to_numpy(zero_copy_only=False)
    with np.errstate(invalid="ignore"):  # a signalling NaN would warn of its row
        return values / ticks_a_day


def _kind(stored: pa.DataType) -> Kind:
    if pa.types.is_integer(stored) or pa.types.is_floating(stored) or pa.types.is_decimal(stored):
        return "number"
    if pa.types.is_date(stored) or pa.types.is_timestamp(stored):
        return "date"
    is_id = pa.types.is_fixed_size_binary(stored) or stored == pa.uuid()
    return "text" if stored in _TEXT_TYPES or is_id else "other"


def _plain(cells: pa.Array) -> pa.Array:
    """Text of any stored type as valid UTF-8, since one bad byte must not stop the other rows."""
    if pa.types.is_dictionary(cells.type):
        cells = cells.dictionary_decode()
    if _kind(cells.type) != "text":
        return cells
    stored = getattr(cells, "storage", cells).cast(pa.binary())
    try:
        return stored.cast(pa.string())
    except pa.ArrowInvalid:
        texts = [cell and cell.decode(errors="backslashreplace") for cell in stored.to_pylist()]
        return pa.array(texts, pa.string())
