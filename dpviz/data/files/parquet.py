"""Parquet files, whose schema names each column's type before any row is read."""

from collections.abc import Iterator
from itertools import accumulate
from typing import BinaryIO

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from dpviz.arrays import Floats
from dpviz.data.dates import SECONDS_A_DAY
from dpviz.data.files.header import checked_names
from dpviz.data.files.sheet import BATCH_CELLS, Batch, Kind, Sheet
from dpviz.limits import MAX_PARQUET_CELL_BYTES, MAX_PARQUET_TEXT_BYTES

_MEASURED_BYTES = 2**24  # of text at a time
_TICKS_A_SECOND = {"s": 1, "ms": 10**3, "us": 10**6, "ns": 10**9}
_TEXT_TYPES = (pa.string(), pa.large_string(), pa.string_view(), pa.binary(), pa.large_binary(), pa.binary_view())


class ParquetSheet(Sheet):
    may_have_totals = False

    def __init__(self, file: BinaryIO, strict: bool) -> None:
        self._source = file
        parquet = pq.ParquetFile(file)
        self._metadata, self._schema = parquet.metadata, parquet.schema_arrow
        self._leaves = {path[0]: index for index, path in enumerate(parquet.reader.column_paths)}
        self._kinds: dict[int, Kind] = {}
        self.names = checked_names(self._schema.names, strict)
        self.n_rows = self._metadata.num_rows

    def kind(self, position: int) -> Kind:
        if position not in self._kinds:
            stored = self._schema.types[position]
            kind = _kind(stored.value_type if pa.types.is_dictionary(stored) else stored)
            self._kinds[position] = "long text" if kind == "text" and self._unpacks_too_far(position) else kind
        return self._kinds[position]

    def batches(self, positions: list[int]) -> Iterator[Batch]:
        names = [self._schema.names[position] for position in positions]
        packed = [self._schema.names[p] for p in positions if self.kind(p) == "text" and self._repeats_long_text(p)]
        done = 0
        for batch in self._opened(packed).iter_batches(BATCH_CELLS // len(names), columns=names):
            rows = done + 1 + np.arange(len(batch))
            done += len(batch)
            yield Batch([_plain(batch.column(name)) for name in names], rows, done / (self.n_rows or 1))

    def _opened(self, packed: list[str]) -> pq.ParquetFile:
        """The `packed` columns keep their dictionaries, which is slower but holds a repeated text once."""
        # Without the last two, a whole row group of each column is held in memory.
        return pq.ParquetFile(
            self._source, metadata=self._metadata, read_dictionary=packed, pre_buffer=False, buffer_size=2**20
        )

    def _chunks(self, position: int) -> list[pq.ColumnChunkMetaData]:
        leaf = self._leaves[self._schema.names[position]]
        return [self._metadata.row_group(group).column(leaf) for group in range(self._metadata.num_row_groups)]

    def _unpacks_too_far(self, position: int) -> bool:
        stored = self._schema.types[position]
        if pa.types.is_fixed_size_binary(stored):
            return bool(stored.byte_width > MAX_PARQUET_CELL_BYTES)
        for group, chunk in enumerate(self._chunks(position)):
            room = MAX_PARQUET_TEXT_BYTES + MAX_PARQUET_CELL_BYTES * chunk.num_values
            if chunk.total_uncompressed_size > room:
                return True
            if "DELTA_BYTE_ARRAY" in chunk.encodings and self._repeats_overflow(position, group, room):
                return True
        return False

    def _repeats_overflow(self, position: int, group: int, room: int) -> bool:
        """This encoding stores a repeat as a length, so only the cells show what it unpacks to.

        A long first cell is a reason to measure, never to refuse: it may be one person's alone.
        """
        first = self._longest_at_top(position, group)
        if first * self._metadata.row_group(group).num_rows <= room:
            return False
        names, size = [self._schema.names[position]], max(_MEASURED_BYTES // first, 1)
        batches = self._opened([]).iter_batches(size, row_groups=[group], columns=names)
        lengths = (pc.sum(pc.binary_length(_bytes(batch[0])), min_count=0).as_py() for batch in batches)
        return any(total > room for total in accumulate(lengths))

    def _repeats_long_text(self, position: int) -> bool:
        chunks = self._chunks(position)
        if any(encoding.startswith("DELTA") for chunk in chunks for encoding in chunk.encodings):
            return False  # Arrow cannot keep these packed
        return any(
            chunk.physical_type == "BYTE_ARRAY"
            and chunk.has_dictionary_page
            and self._longest_at_top(position, group, packed=True) > MAX_PARQUET_CELL_BYTES
            for group, chunk in enumerate(chunks)
        )

    def _longest_at_top(self, position: int, group: int, packed: bool = False) -> int:
        """The bytes of a row group's first cell or, if packed, of the longest text in its dictionary."""
        names = [self._schema.names[position]]
        for batch in self._opened(names if packed else []).iter_batches(1, row_groups=[group], columns=names):
            return pc.max(pc.binary_length(_bytes(getattr(batch[0], "dictionary", batch[0])))).as_py() or 0
        return 0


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


def _bytes(cells: pa.Array) -> pa.Array:
    return getattr(cells, "storage", cells).cast(pa.binary())


def _plain(cells: pa.Array) -> pa.Array:
    """Text of any stored type as valid UTF-8, since one bad byte must not stop the other rows."""
    if pa.types.is_dictionary(cells.type):
        return _plain(cells.dictionary).take(cells.indices)
    if _kind(cells.type) != "text":
        return cells
    stored = _bytes(cells)
    too_long = pc.greater(pc.binary_length(stored), MAX_PARQUET_CELL_BYTES)
    if too_long.true_count:
        stored = pc.if_else(too_long, b"#TOO-LONG", stored)  # no value, as with a spreadsheet's error
    try:
        return stored.cast(pa.string())
    except pa.ArrowInvalid:
        texts = [cell and cell.decode(errors="backslashreplace") for cell in stored.to_pylist()]
        return pa.array(texts, pa.string())
