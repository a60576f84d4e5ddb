"""Choosing how to cluster from the number of columns."""

from dpviz import limits
from dpviz.modes.clustering.by_basins import clusters_by_basins
from dpviz.modes.clustering.by_nearest import clusters_by_nearest
from dpviz.modes.clustering.result import ClusterResult
from dpviz.modes.settings import Settings
from dpviz.privacy.curator import Curator


def find_clusters(curator: Curator, settings: Settings) -> ClusterResult:
    """Spend what is left of the curator's budget."""
    has_histogram = curator.n_columns <= limits.MAX_GRID_COLUMNS
    return (clusters_by_basins if has_histogram else clusters_by_nearest)(curator, settings)
