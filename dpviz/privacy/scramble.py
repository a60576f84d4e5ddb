"""A bucket for each row that looks random, but is fixed by the row's exact values."""

import numpy as np

from dpviz.arrays import Floats, Ints


def scrambled(points: Floats, buckets: int) -> Ints:
    """A number below `buckets` for each of the (d, n) `points`."""
    bits = np.zeros(points.shape[1], dtype=np.uint64)
    for column in points:
        bits ^= column.view(np.uint64)
        for _ in range(2):  # Fibonacci hashing, folded so that evenly spaced values scatter too
            bits ^= bits >> np.uint64(32)
            bits *= np.uint64(0x9E3779B97F4A7C15)
    return ((bits >> np.uint64(40)) % np.uint64(buckets)).astype(np.int64)
