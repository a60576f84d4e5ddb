"""What a run's queries did to the rows. The run itself may never know this."""

import numpy as np

from dpviz.arrays import Floats
from dpviz.modes.result import Result
from dpviz.privacy.curator import selection_epsilon
from dpviz.privacy.pulls import lengths, pulls
from dpviz.privacy.queries import KernelSum, Select
from dpviz.privacy.rows import UNIT
from dpviz.privacy.slabs import slabs
from dpviz.privacy.utilities import utilities
from dpviz.study.lab import Lab

_REPLAYED_ROWS = 1000


def selection_chances(lab: Lab, result: Result) -> list[Floats]:
    """For each draw of the exponential mechanism over a grid, every cell's chance. Each slice's chances add up to 1."""
    chances = []
    known: dict[object, Floats] = {}
    for query in result.queries:
        if not isinstance(query, Select) or query.among is not None:
            continue
        grid = query.allowed.shape, query.bandwidth.tobytes(), query.sliced
        if grid not in known:
            known[grid] = utilities(lab.rows, query).astype(np.float64) / UNIT
        axes = tuple(range(int(query.sliced), query.allowed.ndim))
        scores = np.where(query.allowed, selection_epsilon(query.cost) * known[grid], -np.inf)
        weights = np.exp(scores - scores.max(axis=axes, keepdims=True, initial=0))
        chances.append(weights / np.maximum(weights.sum(axis=axes, keepdims=True), 1e-300))
    return chances


def clipped_share(lab: Lab, result: Result) -> float | None:
    """The share of a sample of rows whose pull was cut to the clip bound in the last step; None with no step."""
    sums = [query for query in result.queries if isinstance(query, KernelSum)]
    if not sums or not lab.n_inside:
        return None
    points = lab.box.to_unit(lab.sample[:_REPLAYED_ROWS]).T
    parts = [lengths(local, pulls(local, points[:, held])[0]) for held, _, local in slabs(sums[-1], points)]
    return float(sum(np.count_nonzero(part > sums[-1].clip) for part in parts) / points.shape[1])
