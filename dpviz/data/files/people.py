"""Person ids as numbers. The ids themselves are compared, never their hashes, so two people cannot be merged."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from dpviz.arrays import Ints

_PILES = 32


class People:
    """Equal ids go on the same pile. One small table for each pile is faster and leaner than one for all."""

    def __init__(self) -> None:
        self._piles: list[list[pa.Array]] = [[] for _ in range(_PILES)]
        self._pile_of_row = bytearray()

    def add(self, ids: pa.Array) -> None:
        """No id may be missing or empty."""
        if not len(ids):
            return
        if pa.types.is_decimal(ids.type) or pa.types.is_floating(ids.type):  # Arrow cannot number the narrow ones
            ids = ids.view(pa.binary(ids.type.byte_width))
        piles = _piles_of(ids)
        self._pile_of_row += piles.tobytes()
        order = np.argsort(piles, kind="stable")
        ends = np.cumsum(np.bincount(piles, minlength=_PILES))
        for pile, rows in zip(self._piles, np.split(order, ends[:-1]), strict=True):
            pile.append(ids.take(rows))

    def numbers(self) -> Ints:
        """Counted from 1. It can be called only once."""
        pile_of_row = np.frombuffer(self._pile_of_row, np.uint8)
        numbers, first = np.empty(len(pile_of_row), np.int64), 1
        for index, pile in enumerate(self._piles if len(numbers) else []):
            encoded = pc.dictionary_encode(pa.concat_arrays(pile))
            pile.clear()
            numbers[pile_of_row == index] = first + np.asarray(encoded.indices, np.int64)
            first += len(encoded.dictionary)
        return numbers


def _piles_of(ids: pa.Array) -> NDArray[np.uint8]:
    """By the sum of each id's bytes."""
    if pa.types.is_string(ids.type):
        offsets = np.frombuffer(ids.buffers()[1], np.int32)[ids.offset : ids.offset + len(ids) + 1]
    else:
        offsets = np.arange(ids.offset, ids.offset + len(ids) + 1, dtype=np.int32) * ids.type.byte_width
    content = np.frombuffer(ids.buffers()[-1], np.uint8)[: offsets[-1]]
    return np.add.reduceat(content, offsets[:-1], dtype=np.uint8) % np.uint8(_PILES)
