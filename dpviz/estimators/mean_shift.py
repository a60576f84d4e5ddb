"""The estimator for modes."""

from typing import Self, cast

from numpy.typing import ArrayLike

from dpviz.estimators.base import PrivateEstimator
from dpviz.modes.result import ModeResult


class PrivateMeanShift(PrivateEstimator):
    """Find the modes of data under differential privacy.

    Parameters
    ----------
    epsilon, delta : float
        The budget of one fit. `delta=0` gives pure ε-DP.
    bounds : (low, high), each a number or one per column, or None
        A public box; rows outside it count for nothing. With None, part of the budget pays to estimate one.
    recipe : "auto" or "paper"
        "auto" is the most accurate. "paper" is DP-GRAMS as published.
    bandwidth : float, one float per column, or "auto"
        The kernel's width in the data's units.
    kernel_order : 2, 4, 6 or 8
        Higher orders trade smoothing bias for noise.
    clip : float or "auto"
        The bound on one person's pull in one step.
    n_modes : int or None
        The number of modes, when it is public knowledge.
    steps, step_size, n_starts, suppression_radius, start_share
        The ascent's details; docs/library.md describes them.
    random_state : None, int or NumPy generator
        None draws secure noise. A seed makes a repeatable simulation, which is not private.

    Attributes
    ----------
    modes_ : array of shape (n_modes, n_columns)
        Heaviest first.
    sizes_ : array of shape (n_modes,)
        The noisy number of people around each mode.
    radii_ : array of shape (n_modes, n_columns)
        Half-axes of the ellipse around each mode that holds the noise-free answer 95 times in 100.
    starts_ : array of shape (n_starts, n_columns)
    trajectories_ : array of shape (steps + 1, n_starts, n_columns)
    bandwidth_ : array of shape (n_columns,)
    bounds_ : (low, high)
    epsilon_spent_, delta_spent_ : float
    is_simulation_ : bool
    result_ : ModeResult
        Everything that the fit released.

    Examples
    --------
    >>> import numpy as np
    >>> rng = np.random.default_rng(0)
    >>> X = np.concatenate([rng.normal(-3, 1, (4000, 1)), rng.normal(3, 1, (2000, 1))])
    >>> PrivateMeanShift(epsilon=1.0, bounds=(-8, 8), random_state=0).fit(X).modes_.round().ravel().tolist()
    [-3.0, 3.0]
    """

    def fit(
        self, X: ArrayLike, y: object = None, *, groups: ArrayLike | None = None, sample_weight: ArrayLike | None = None
    ) -> Self:
        """Spend (epsilon, delta) on the rows of X, of shape (n_rows, n_columns).

        `groups` holds each row's person, so that people are protected rather than rows.
        `sample_weight` holds how many people each row stands for.
        """
        result = cast(ModeResult, self._run("modes", lambda: self._table(X, fitting=True), groups, sample_weight))
        self.modes_, self.sizes_, self.radii_ = result.modes, result.sizes, result.radii
        return self
