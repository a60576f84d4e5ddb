"""The scikit-learn face of dpviz."""

from dpviz.estimators.clustering import PrivateModeClustering
from dpviz.estimators.mean_shift import PrivateMeanShift

__all__ = ["PrivateMeanShift", "PrivateModeClustering"]
