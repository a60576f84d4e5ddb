"""Clusters in more columns than a histogram can cover: a point goes to the nearest released site."""

from dataclasses import replace

import numpy as np
from scipy.spatial.distance import cdist

from dpviz.modes.clustering.dividing import divide
from dpviz.modes.clustering.result import ClusterResult, Rule, clusters_of
from dpviz.modes.clustering.selecting import SIZES_SHARE, untold, with_divided, without_small
from dpviz.modes.costs import SIZES
from dpviz.modes.recipes import find_modes
from dpviz.modes.result import DROPPED
from dpviz.modes.settings import Settings
from dpviz.privacy.budget import Pure
from dpviz.privacy.curator import Curator
from dpviz.privacy.partitions import Nearest
from dpviz.privacy.queries import Histogram, Select
from dpviz.privacy.territories import Territories


def clusters_by_nearest(curator: Curator, settings: Settings) -> ClusterResult:
    """Label as the sizes were counted: by the nearest centre, or the nearest piece of a bump where there are such."""
    if settings.recipe == "paper" and settings.n_modes:
        return _paper_with_a_number(curator, settings, settings.n_modes)
    result = find_modes(curator, settings)
    result = result if settings.n_modes else without_small(result)
    counted, box = result.queries[-1], result.box
    rule = Rule.nearest(box.to_unit(result.modes), result.chosen.bandwidth / box.widths)
    if isinstance(counted, Histogram) and isinstance(counted.partition, Territories):
        sites, fates = counted.partition.sites, result.fates[counted.partition.cells]
        rule = replace(Rule.nearest(sites.centres[fates != DROPPED], sites.scale), clusters=fates[fates != DROPPED])
    return clusters_of(curator, result, rule, result.sizes)


def _paper_with_a_number(curator: Curator, settings: Settings, wanted: int) -> ClusterResult:
    """The paper's starts all climb to the tops, so any further centres come from the candidates for those starts."""
    budget, box = curator.budget, curator.box
    with budget.holding(SIZES_SHARE * budget.epsilon_left):
        result = without_small(find_modes(curator, untold(settings)), wanted)
    candidates = next(q.among.sites.centres for q in result.queries if isinstance(q, Select) and q.among)
    scale = result.chosen.bandwidth / box.widths
    centres = box.to_unit(result.modes) if len(result.modes) else candidates[:1]
    if len(result.modes) < wanted:
        points, hills = candidates / scale, np.arange(len(centres))
        nearest = cdist(points, centres / scale).argmin(axis=1)
        centres, hills = divide(points, np.ones(len(points)), nearest, centres / scale, hills, wanted)
        centres = np.clip(centres * scale, 0, 1)
        result = with_divided(result, centres, hills, np.tile(scale, (wanted, 1)))
    sizes = curator.histogram(Histogram(SIZES, Pure(budget.epsilon_left), Nearest(centres, scale))).values
    return clusters_of(curator, result, Rule.nearest(centres, scale), np.maximum(sizes, 0))
