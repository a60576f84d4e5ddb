"""DP-GRAMS-C: the private modes are the centres, and a point belongs to the mode whose basin it is in."""

from dataclasses import dataclass

import numpy as np
from scipy.spatial.distance import cdist

from dpviz.arrays import Floats, Ints
from dpviz.modes.recipes import find_modes
from dpviz.modes.result import ModeResult
from dpviz.modes.settings import Settings
from dpviz.privacy.curator import Curator

UNLABELLED = -1


@dataclass(frozen=True, eq=False)
class ClusterResult(ModeResult):
    """`modes` are the centres, and `sizes` the noisy number of people that `labels` gives to each."""

    def labels(self, points: Floats) -> Ints:
        """The cluster of each of the (n, d) `points`; UNLABELLED for a missing value or when there is no cluster."""
        labels = np.full(len(points), UNLABELLED)
        known = np.isfinite(points).all(axis=1)
        if len(self.modes):
            scale = self.chosen.bandwidth
            labels[known] = cdist(points[known] / scale, self.modes / scale, "sqeuclidean").argmin(axis=1)
        return labels


def find_clusters(curator: Curator, settings: Settings) -> ClusterResult:
    return ClusterResult(**vars(find_modes(curator, settings)))
