"""Slow, obvious versions of the mathematics, as oracles for the fast ones."""

import numpy as np
from scipy.optimize import minimize
from scipy.spatial.distance import cdist
from scipy.special import eval_genlaguerre

CORNERS = np.array([[3.0, 3], [3, -3], [-3, 3], [-3, -3]])


def four_corners(n, seed=0):
    return np.resize(CORNERS, (n, 2)) + np.random.default_rng(seed).normal(size=(n, 2))


def nearest_density_peak(rows, start, bandwidth, order=2):
    """The local maximum of the kernel estimate, by a search that knows nothing of gradients or mean shift."""

    def depth(point):
        s = np.sum(((rows - point) / bandwidth) ** 2, axis=1) / 2
        return -np.sum(eval_genlaguerre(order // 2 - 1, rows.shape[1] / 2, s) * np.exp(-s))

    simplex = start + 0.1 * np.vstack([np.zeros(len(start)), np.eye(len(start))])
    return minimize(depth, start, method="Nelder-Mead", options={"xatol": 1e-6, "initial_simplex": simplex}).x


def worst_miss(found, truth):
    """The largest distance from a mode to its counterpart, or infinity if their numbers differ."""
    distances = cdist(found, truth)
    return max(distances.min(axis=0).max(), distances.min(axis=1).max()) if len(found) == len(truth) else np.inf
