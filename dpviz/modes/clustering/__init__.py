"""DP-GRAMS-C: the private modes are the centres, and a point belongs to the mode whose basin it is in."""

from dpviz.modes.clustering.recipe import find_clusters
from dpviz.modes.clustering.result import UNLABELLED, ClusterResult

__all__ = ["UNLABELLED", "ClusterResult", "find_clusters"]
