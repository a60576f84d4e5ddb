"""More clusters than there are modes: k-means within each hill, on the noisy histogram and so at no cost."""

import numpy as np
from scipy.spatial.distance import cdist

from dpviz.arrays import Floats, Ints

_LLOYD_STEPS = 50  # over the number of centres that move; with many, each later split moves them all again


def divide(
    points: Floats, weights: Floats, hills: Ints, centres: Floats, centre_hills: Ints, wanted: int
) -> tuple[Floats, Ints]:
    """Halve the most scattered cluster until there are `wanted`. New centres come last, with their hills."""
    centres = centres.copy()
    while len(centres) < wanted:
        labels = nearest_on_hill(points, hills, centres, centre_hills)
        offsets = points - centres[labels]
        widest = int(np.bincount(labels, weights * np.sum(offsets**2, axis=1), len(centres)).argmax())
        own = labels == widest
        scatter = (offsets[own].T * weights[own]) @ offsets[own] / (weights[own].sum() + 1e-300)
        variances, directions = np.linalg.eigh(scatter)
        apart = directions[:, -1] * np.sqrt(max(variances[-1], 1e-6))
        centres, centre_hills = (
            np.vstack([centres, centres[widest] + apart]),
            np.append(centre_hills, centre_hills[widest]),
        )
        centres[widest] -= apart

        on_hill, moving = hills == centre_hills[-1], centre_hills == centre_hills[-1]
        centres[moving] = _lloyd(points[on_hill], weights[on_hill], centres[moving])
    return centres, centre_hills


def nearest_on_hill(points: Floats, hills: Ints, centres: Floats, centre_hills: Ints) -> Ints:
    """For each point, the nearest of the centres that share its hill."""
    distances = cdist(points, centres, "sqeuclidean")
    return np.asarray(np.where(hills[:, None] == centre_hills, distances, np.inf).argmin(axis=1))


def _lloyd(points: Floats, weights: Floats, centres: Floats) -> Floats:
    for _ in range(max(_LLOYD_STEPS // len(centres), 1)):
        labels = cdist(points, centres, "sqeuclidean").argmin(axis=1)
        masses = np.bincount(labels, weights, len(centres))[:, None]
        totals = np.column_stack([np.bincount(labels, weights * column, len(centres)) for column in points.T])
        centres = np.divide(totals, masses, out=centres.copy(), where=masses > 0)
    return centres
