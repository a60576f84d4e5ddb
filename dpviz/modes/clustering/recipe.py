"""From modes to clusters: dropping the small ones, and choosing the rule for labels."""

from dataclasses import replace

import numpy as np
from scipy.ndimage import binary_dilation
from scipy.special import chdtri

from dpviz import limits
from dpviz.arrays import Floats, Ints
from dpviz.modes.auto.histogram import buy_histogram
from dpviz.modes.auto.survey import survey
from dpviz.modes.clustering.basins import Terrain, find_hills
from dpviz.modes.clustering.dividing import divide
from dpviz.modes.clustering.result import ClusterResult, Rule
from dpviz.modes.costs import noisy_count
from dpviz.modes.density import Density
from dpviz.modes.finish import RADIUS_COVERAGE
from dpviz.modes.recipes import find_modes
from dpviz.modes.result import DROPPED, ModeResult
from dpviz.modes.settings import Settings
from dpviz.privacy.curator import Curator
from dpviz.privacy.queries import Histogram
from dpviz.privacy.territories import Territories

_FEWEST_PEOPLE, _LEAST_SHARE = 10.0, 0.005  # a cluster whose noisy size is under either is too small to trust
_PAPER_HISTOGRAM_SHARE = 0.25
_PAPER_SMOOTHING = 0.4  # of its bandwidth, which is chosen to be climbed and is too wide to show a valley's floor
_BORDER_FEEDBACK = 2.0  # noise moves a k-means centre, which moves its borders, which move it again


def find_clusters(curator: Curator, settings: Settings) -> ClusterResult:
    """Spend what is left of the curator's budget."""
    if curator.n_columns > limits.MAX_GRID_COLUMNS:
        result = find_modes(curator, settings)
        return _by_nearest(result if settings.n_modes else _without_small(result))
    if settings.recipe == "paper":
        result = _paper_with_histogram(curator, settings)
    else:  # told a number, the recipe would make it up with doubtful peaks; dividing a hill serves clusters better
        result = find_modes(curator, replace(settings, n_modes=None))
    result = _without_small(result)
    return _by_basins(_reordered(result, np.arange(len(result.modes))[: settings.n_modes]), settings.n_modes or 0)


def _paper_with_histogram(curator: Curator, settings: Settings) -> ModeResult:
    count = noisy_count(curator)
    focus = survey(curator, count)
    picture = buy_histogram(curator, focus, count, _PAPER_HISTOGRAM_SHARE * curator.budget.epsilon_left)
    result = find_modes(curator, settings)
    widths = [0.6 * picture.cell, picture.least_width, _PAPER_SMOOTHING * result.chosen.bandwidth / curator.box.widths]
    density = replace(picture.density, bandwidth=np.max(widths, axis=0))
    return replace(result, density=density.in_data_units(curator.box))


def _without_small(result: ModeResult) -> ModeResult:
    return _reordered(result, np.flatnonzero(result.sizes >= max(_FEWEST_PEOPLE, _LEAST_SHARE * result.noisy_count)))


def _reordered(result: ModeResult, order: Ints) -> ModeResult:
    """Keep the modes that `order` names, in that order."""
    rank = np.full(len(result.modes) + 1, DROPPED)  # one more, so that DROPPED, as an index, maps to itself
    rank[order] = np.arange(len(order))
    kept = {name: getattr(result, name)[order] for name in ("modes", "sizes", "radii", "bandwidths")}
    return replace(result, fates=rank[result.fates], **kept)


def _by_nearest(result: ModeResult) -> ClusterResult:
    """Label as the sizes were counted: by the nearest centre, or the nearest piece of a bump where there are such."""
    box, last = result.box, result.queries[-1]
    sites, clusters, scale = (
        box.to_unit(result.modes),
        np.arange(len(result.modes)),
        result.chosen.bandwidth / box.widths,
    )
    if isinstance(last, Histogram) and isinstance(last.partition, Territories):
        fates = result.fates[last.partition.cells]
        sites, clusters = last.partition.sites.centres[fates != DROPPED], fates[fates != DROPPED]
    return ClusterResult(**vars(result), rule=Rule(sites, clusters, scale, np.zeros_like(clusters)))


def _by_basins(result: ModeResult, wanted: int) -> ClusterResult:
    box, n_modes = result.box, len(result.modes)
    if not (n_modes or wanted):
        return _by_nearest(result)
    assert result.density is not None
    knots = tuple((axis - axis[0]) / width for axis, width in zip(result.density.knots, box.widths, strict=True))
    density = replace(result.density, knots=knots, bandwidth=result.density.bandwidth / box.widths)
    terrain, points, scale = Terrain.of(density), density.points.T, density.bandwidth
    cells = terrain.cells(points)
    # Far from solid ground the counts are noise alone, and leaving them out makes the sizes sharper.
    occupied = binary_dilation(terrain.solid.ravel()[cells].reshape(density.counts.shape)).ravel()
    people = density.counts.ravel() * occupied

    centres = box.to_unit(result.modes) if n_modes else points[[density.smooth().argmax()]]
    hills, centre_hills = find_hills(terrain, centres)
    if n_modes < wanted:
        weights = _weights_for_dividing(density, terrain.solid.ravel()[cells])
        scaled, centre_hills = divide(points / scale, weights, hills[cells], centres / scale, centre_hills, wanted)
        centres = np.clip(scaled * scale, 0, 1)
    rule = Rule(centres, np.arange(len(centres)), scale, centre_hills, terrain.axes, hills)
    labels = rule.apply(points)
    sizes = np.maximum(np.bincount(labels, people, len(centres)), 0)

    if n_modes < wanted:
        squares = (points - centres[labels]) ** 2 * occupied[:, None]
        leverage = np.column_stack([np.bincount(labels, column, wanted) for column in squares.T])
        deviations = _BORDER_FEEDBACK * density.noise_sd * np.sqrt(leverage) / (sizes[:, None] + 1) + scale / 10
        modes = box.from_unit(centres)
        radii = np.minimum(deviations * np.sqrt(chdtri(box.n_columns, 1 - RADIUS_COVERAGE)), 1) * box.widths
        bandwidths = np.tile(result.chosen.bandwidth, (wanted, 1))
        whole = np.flatnonzero(~np.isin(centre_hills[:n_modes], centre_hills[n_modes:]))
        modes[whole], radii[whole], bandwidths[whole] = (
            result.modes[whole],
            result.radii[whole],
            result.bandwidths[whole],
        )
        result = replace(result, modes=modes, radii=radii, bandwidths=bandwidths)
    order = np.argsort(-sizes, kind="stable")
    result = _reordered(replace(result, sizes=sizes), order)
    return ClusterResult(**vars(result), rule=replace(rule, clusters=np.argsort(order)))


def _weights_for_dividing(density: Density, solid: Floats) -> Floats:
    """People at each knot, never negative; faint ground counts only where there is nothing better."""
    smooth = np.maximum(density.smooth() * density.volumes, 0).ravel()
    return np.asarray(smooth * np.where(solid, 1, 1e-3) + 1e-9)
