"""What a clustering releases: its modes, and the public rule that gives any point its cluster."""

from dataclasses import dataclass, replace

import numpy as np

from dpviz.arrays import Floats, Ints
from dpviz.modes.clustering.basins import nearest_cells
from dpviz.modes.clustering.dividing import nearest_on_hill
from dpviz.modes.clustering.selecting import reordered
from dpviz.modes.result import ModeResult
from dpviz.privacy.curator import Curator

UNLABELLED = -1
_CHUNK_ROWS = 2**13


@dataclass(frozen=True, eq=False)
class Rule:
    """A point goes to the cluster of the nearest site on its own hill. All is in the unit cube."""

    sites: Floats  # (s, d)
    clusters: Ints  # (s,)
    scale: Floats  # (d,)
    site_hills: Ints  # (s,)
    axes: tuple[Floats, ...] = ()  # a grid; without one, everything is on hill 0
    hills: Ints | None = None  # for each grid point, flat

    @classmethod
    def nearest(cls, centres: Floats, scale: Floats) -> "Rule":
        return cls(centres, np.arange(len(centres)), scale, np.zeros(len(centres), dtype=np.int64))

    def apply(self, points: Floats) -> Ints:
        hills = np.zeros(len(points), np.int64) if self.hills is None else self.hills[nearest_cells(self.axes, points)]
        return self.clusters[nearest_on_hill(points / self.scale, hills, self.sites / self.scale, self.site_hills)]


@dataclass(frozen=True, eq=False)
class ClusterResult(ModeResult):
    """`modes` are the centres, and `sizes` the noisy number of people that `labels` gives to each."""

    rule: Rule

    def labels(self, points: Floats) -> Ints:
        """The cluster of each of the (n, d) `points`; UNLABELLED for a missing value or when there is no cluster.

        A point outside the box is labelled like the nearest one inside.
        """
        labels = np.full(len(points), UNLABELLED)
        for start in range(0, len(points) if len(self.modes) else 0, _CHUNK_ROWS):
            chunk = points[start : start + _CHUNK_ROWS]
            known = np.isfinite(chunk).all(axis=1)
            inside = np.clip(chunk[known], self.box.low, self.box.high)
            labels[start : start + _CHUNK_ROWS][known] = self.rule.apply(self.box.to_unit(inside))
        return labels


def clusters_of(curator: Curator, result: ModeResult, rule: Rule, sizes: Floats) -> ClusterResult:
    """The modes as clusters of these `sizes`, heaviest first."""
    order = np.argsort(-sizes, kind="stable")
    ranked = replace(rule, clusters=np.argsort(order)[rule.clusters])
    result = replace(result, sizes=sizes, spending=curator.budget.spending, queries=tuple(curator.asked))
    return ClusterResult(**vars(reordered(result, order)), rule=ranked)
