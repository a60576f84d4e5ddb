"""Data in many columns with known modes, and a fit of it."""

import numpy as np
from scipy.spatial.distance import pdist

from dpviz import PrivateMeanShift

BOUNDS = (-11, 11)


def blobs(n, d, seed=0, k=5):
    """Unit Gaussians at least 7 apart. Returns the rows and the centres; row i is from centre i % k."""
    rng = np.random.default_rng(seed)
    centres = rng.uniform(-7, 7, (k, d))
    while k > 1 and pdist(centres).min() < 7:
        centres = rng.uniform(-7, 7, (k, d))
    return centres[np.arange(n) % k] + rng.normal(size=(n, d)), centres


def fit(rows, bounds=BOUNDS, random_state=0, **settings):
    return PrivateMeanShift(bounds=bounds, random_state=random_state, **settings).fit(rows)
