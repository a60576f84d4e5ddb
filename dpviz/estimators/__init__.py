"""The scikit-learn face of dpviz."""

from dpviz.estimators.clustering import PrivateModeClustering
from dpviz.estimators.mean_shift import PrivateMeanShift
from dpviz.estimators.regression import PrivateModalRegression

__all__ = ["PrivateMeanShift", "PrivateModalRegression", "PrivateModeClustering"]
