"""The estimator for clusters."""

from typing import Any, Self, cast

from numpy.typing import ArrayLike
from sklearn.base import ClusterMixin

from dpviz.arrays import Ints
from dpviz.estimators.base import PrivateEstimator
from dpviz.modes.clustering import ClusterResult


class PrivateModeClustering(ClusterMixin, PrivateEstimator):  # type: ignore[misc]
    """Cluster data around its modes under differential privacy.

    The parameters are those of `PrivateMeanShift`. With `n_modes`, there are that many clusters even where they
    overlap; without it, one for each mode that holds enough people to be trusted.

    There is no `labels_`: a row's label tells of that row, so it is computed on request and never stored.

    Attributes
    ----------
    cluster_centers_ : array of shape (n_clusters, n_columns)
        Heaviest first.
    cluster_sizes_ : array of shape (n_clusters,)
        The noisy number of people in each cluster.
    modes_, radii_, starts_, trajectories_, bandwidth_, bounds_, epsilon_spent_, delta_spent_, is_simulation_
        As in `PrivateMeanShift`; `modes_` are the centres.
    result_ : ClusterResult
        Everything that the fit released.

    Examples
    --------
    >>> import numpy as np
    >>> rng = np.random.default_rng(0)
    >>> X = np.concatenate([rng.normal(-3, 1, (4000, 2)), rng.normal(3, 1, (2000, 2))])
    >>> PrivateModeClustering(bounds=(-8, 8), random_state=0).fit(X).predict([[-2, -4], [4, 2]]).tolist()
    [0, 1]
    """

    def fit(
        self, X: ArrayLike, y: object = None, *, groups: ArrayLike | None = None, sample_weight: ArrayLike | None = None
    ) -> Self:
        """Spend (epsilon, delta) on the rows of X; the arguments are those of `PrivateMeanShift.fit`."""
        result = cast(ClusterResult, self._run("clusters", lambda: self._table(X, fitting=True), groups, sample_weight))
        self.cluster_centers_ = self.modes_ = result.modes
        self.cluster_sizes_, self.radii_ = result.sizes, result.radii
        return self

    def predict(self, X: ArrayLike) -> Ints:
        """The cluster of each row, at no cost in privacy: −1 for a missing value, or if no cluster was found."""
        table = self._table(X, fitting=False)
        return cast(ClusterResult, self.result_).labels(table)

    def fit_predict(self, X: ArrayLike, y: object = None, **fit_arguments: Any) -> Ints:
        """Fit, then label the same rows. Each label is as sensitive as its row."""
        return self.fit(X, **fit_arguments).predict(X)
