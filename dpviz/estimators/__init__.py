"""The scikit-learn face of dpviz."""

from dpviz.estimators.mean_shift import PrivateMeanShift

__all__ = ["PrivateMeanShift"]
