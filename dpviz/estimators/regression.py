"""The estimator for modal regression."""

from typing import Any, Self, cast

import numpy as np
from numpy.typing import ArrayLike

from dpviz.arrays import Floats
from dpviz.errors import InputError
from dpviz.estimators.base import PrivateEstimator
from dpviz.estimators.inputs import as_numbers
from dpviz.modes.regression.result import BranchResult


class PrivateModalRegression(PrivateEstimator):
    """Find every conditional mode of y along one column x, under differential privacy.

    Parameters
    ----------
    bounds : ((x low, y low), (x high, y high)), or None
        A public box; rows outside it count for nothing. With None, part of the budget pays to estimate one.
    bandwidth : (for x, for y), one float for both, or "auto"
        The kernel's width in the data's units.
    n_modes : int or None
        The most modes at any one x, when that is public knowledge.
    n_starts : int or "auto"
        The most starts at each mesh point.
    epsilon, delta, recipe, kernel_order, clip, steps, step_size, suppression_radius, start_share, random_state
        As in `PrivateMeanShift`.

    Attributes
    ----------
    branches_ : tuple of Branch
        Heaviest first. Each has arrays `x`, `y` and `radii`, and a noisy `size`.
    mesh_ : array of shape (n_mesh_points,)
        The values of x at which modes were sought.
    result_ : BranchResult
        Everything that the fit released.
    starts_, trajectories_, bandwidth_, bounds_, epsilon_spent_, delta_spent_, is_simulation_
        As in `PrivateMeanShift`, over the two columns (x, y).

    Examples
    --------
    >>> import numpy as np
    >>> rng = np.random.default_rng(0)
    >>> x = rng.uniform(0, 10, 6000)
    >>> y = rng.choice([-1, 1], 6000) * x + rng.normal(size=6000)
    >>> model = PrivateModalRegression(epsilon=1.0, bounds=((0, -15), (10, 15)), random_state=0).fit(x[:, None], y)
    >>> [modes.round().tolist() for modes in model.predict_modes([[4], [8]])]
    [[-4.0, 4.0], [-8.0, 8.0]]
    """

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.target_tags.required = True
        return tags

    def fit(
        self, X: ArrayLike, y: ArrayLike, *, groups: ArrayLike | None = None, sample_weight: ArrayLike | None = None
    ) -> Self:
        """Spend (epsilon, delta) on the rows of X, of shape (n_rows, 1), and y, of shape (n_rows,).

        `groups` holds each row's person, so that people are protected rather than rows.
        `sample_weight` holds how many people each row stands for.
        """
        result = cast(BranchResult, self._run("regression", lambda: self._pairs(X, y), groups, sample_weight))
        self.branches_, self.mesh_ = result.branches, result.mesh
        return self

    def predict_modes(self, X: ArrayLike) -> list[Floats]:
        """For each row of X, the conditional modes of y, rising. The array is empty where no branch reaches."""
        x = self._table(X, fitting=False)[:, 0]
        return cast(BranchResult, self.result_).modes_along(x)

    def predict(self, X: ArrayLike) -> Floats:
        """For each row of X, the y of the heaviest branch that reaches it, or NaN where none does."""
        x = self._table(X, fitting=False)[:, 0]
        y = np.full(len(x), np.nan)
        for branch in self.branches_:
            y = np.where(np.isnan(y), branch.at(x), y)
        return y

    def _pairs(self, X: ArrayLike, y: ArrayLike | None) -> Floats:
        if y is None:
            raise InputError(f"{type(self).__name__} requires y to be passed, but the target y is None.")
        table, target = self._table(X, fitting=True), as_numbers(y, "y")
        if table.shape[1] != 1:
            raise InputError(f"X must have exactly one column for modal regression, not {table.shape[1]}.")
        if target.shape not in (table.shape, table.shape[:1]):
            raise InputError("y must have one value for each row of X.")
        return np.column_stack([table, target])
