"""Smoothing noisy heights along a branch, by as much as their known variances call for.

The curve is a Gaussian process's mean, averaged over a few covariances by their restricted likelihood
(Rasmussen and Williams, Gaussian Processes for Machine Learning, chapters 2 and 5).
"""

from dataclasses import dataclass

import numpy as np

from dpviz.arrays import Floats

_AMPLITUDES = np.geomspace(1e-2, 1e11, 60)  # of the curve, relative to the variance of the heights' mean
_ROUGHNESS_COST = 0.5  # for each degree of freedom, because Laplace noise has outliers that would pass for bends


@dataclass(frozen=True)
class Family:
    """Correlation lengths, in mesh steps, of curves that are smooth throughout and of curves that may have corners."""

    smooth: tuple[float, ...]
    cornered: tuple[float, ...]

    def covariances(self, distances: Floats) -> Floats:
        smooth, cornered = (np.abs(distances) / np.reshape(part, (-1, 1, 1)) for part in (self.smooth, self.cornered))
        return np.concatenate([np.exp(-0.5 * smooth**2), (1 + cornered) * np.exp(-cornered)])


QUICK = Family((), (8.0,))
THOROUGH = Family((2.0, 3.2, 5.0, 8.0, 14.0, 50.0), (1.5, 12.0))


@dataclass(frozen=True, eq=False)
class Smoother:
    x: Floats
    step: float
    family: Family
    loadings: Floats  # (covariances, m, m): from heights to each covariance's coefficients
    level: Floats  # (m,): from heights to the constant term

    def weights(self, at: Floats) -> Floats:
        """The matrix from the heights to the curve at `at`."""
        covariances = self.family.covariances((at[:, None] - self.x) / self.step)
        return np.asarray((covariances @ self.loadings).sum(axis=0) + self.level)


def fit_smoother(x: Floats, heights: Floats, variances: Floats, step: float, family: Family) -> Smoother:
    precisions = 1 / variances
    mean = precisions / precisions.sum()
    whitening = np.sqrt(mean)[:, None] * (np.eye(len(x)) - mean)  # also takes out the unknown constant
    covariances = family.covariances((x[:, None] - x) / step)
    values, vectors = np.linalg.eigh(whitening @ covariances @ whitening.T)
    components = vectors.mT @ whitening

    spreads = 1 + _AMPLITUDES[:, None, None] * np.maximum(values, 0)
    misfits = np.sum(precisions.sum() * (components @ heights) ** 2 / spreads + np.log(spreads), axis=2)
    misfits += _ROUGHNESS_COST * np.sum(1 - 1 / spreads, axis=2)
    beliefs = np.exp(-0.5 * (misfits - misfits.min()))
    gains = np.einsum("ac,acm->cm", beliefs / beliefs.sum() * _AMPLITUDES[:, None], 1 / spreads)
    loadings = (components.mT * gains[:, None]) @ components
    return Smoother(x, step, family, loadings, mean - mean @ (covariances @ loadings).sum(axis=0))
