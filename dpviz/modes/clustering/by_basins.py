"""Clusters in 1 to 3 columns: the basins of the noisy histogram."""

from dataclasses import replace

import numpy as np
from scipy.ndimage import binary_dilation
from scipy.special import chdtri

from dpviz.arrays import Floats
from dpviz.modes.auto.histogram import buy_histogram
from dpviz.modes.auto.survey import survey
from dpviz.modes.clustering.basins import Terrain, find_hills
from dpviz.modes.clustering.dividing import divide
from dpviz.modes.clustering.result import ClusterResult, Rule, clusters_of
from dpviz.modes.clustering.selecting import SIZES_SHARE, untold, with_divided, without_small
from dpviz.modes.costs import SIZES, noisy_count
from dpviz.modes.finish import RADIUS_COVERAGE
from dpviz.modes.lattice import lattice_for
from dpviz.modes.recipes import find_modes
from dpviz.modes.result import ModeResult
from dpviz.modes.settings import Settings
from dpviz.privacy.budget import Pure
from dpviz.privacy.curator import Curator
from dpviz.privacy.partitions import Grid
from dpviz.privacy.queries import Histogram

_PAPER_HISTOGRAM_SHARE = 0.25
_PAPER_SMOOTHING = 0.4  # of its bandwidth, which is chosen to be climbed and is too wide to show a valley's floor
_FAINT_WEIGHT = 0.01  # in dividing, ground that shows only when blurred counts only where there is no other
_BORDER_FEEDBACK = 2.0  # noise moves a k-means centre, which moves its borders, which move it again
_MISSED = 0.03  # about the share of a cluster that lies too thin for the histogram to show
_GRID_ERROR = 0.1  # in smoothing widths


def clusters_by_basins(curator: Curator, settings: Settings) -> ClusterResult:
    with curator.budget.holding(SIZES_SHARE * curator.budget.epsilon_left):
        result = (_paper_with_histogram if settings.recipe == "paper" else find_modes)(curator, untold(settings))
    return _in_basins(curator, without_small(result, settings.n_modes), settings.n_modes or 0)


def _paper_with_histogram(curator: Curator, settings: Settings) -> ModeResult:
    count = noisy_count(curator)
    focus = survey(curator, count)
    picture = buy_histogram(curator, focus, count, _PAPER_HISTOGRAM_SHARE * curator.budget.epsilon_left)
    result = find_modes(curator, settings)
    widths = [0.6 * picture.cell, picture.least_width, _PAPER_SMOOTHING * result.chosen.bandwidth / curator.box.widths]
    density = replace(picture.density, bandwidth=np.max(widths, axis=0))
    return replace(result, density=density.in_data_units(curator.box))


def _in_basins(curator: Curator, result: ModeResult, wanted: int) -> ClusterResult:
    box, n_modes = result.box, len(result.modes)
    if not (n_modes or wanted):
        return clusters_of(curator, result, Rule.nearest(result.modes, box.widths), result.sizes)
    assert result.density is not None
    knots = tuple((axis - axis[0]) / width for axis, width in zip(result.density.knots, box.widths, strict=True))
    density = replace(result.density, knots=knots, bandwidth=result.density.bandwidth / box.widths)
    terrain, points, scale = Terrain.of(density), density.points.T, density.bandwidth
    cells = terrain.cells(points)
    solid = terrain.solid.ravel()[cells]
    # Far from solid ground the counts are noise alone, and leaving them out makes the sizes sharper.
    occupied = binary_dilation(solid.reshape(density.counts.shape)).ravel()

    centres = box.to_unit(result.modes) if n_modes else points[[density.smooth().argmax()]]
    hills, centre_hills = find_hills(terrain, centres)
    if n_modes < wanted:
        weights = (
            terrain.sharp_heights.ravel()[cells] + _FAINT_WEIGHT * terrain.heights.ravel()[cells] + 1e-9
        ) * density.volumes.ravel()
        centres, centre_hills = divide(points / scale, weights, hills[cells], centres / scale, centre_hills, wanted)
        centres = np.clip(centres * scale, 0, 1)
    rule = Rule(centres, np.arange(len(centres)), scale, centre_hills, terrain.axes, hills)
    labels = rule.apply(points)
    summed, n_cells = (
        np.bincount(labels, weights, len(centres)).astype(np.float64)
        for weights in (density.counts.ravel() * occupied, occupied)
    )
    sizes = _count(curator, rule, summed, density.noise_sd**2 * n_cells)

    if n_modes < wanted:
        squares = (points - centres[labels]) ** 2 * occupied[:, None]
        leverage = np.sqrt(np.column_stack([np.bincount(labels, column, wanted) for column in squares.T]))
        deviations = _BORDER_FEEDBACK * density.noise_sd * leverage / (sizes[:, None] + 1) + _GRID_ERROR * scale
        radii = deviations * np.sqrt(chdtri(box.n_columns, 1 - RADIUS_COVERAGE))
        result = with_divided(result, centres, centre_hills, radii)
    return clusters_of(curator, result, rule, sizes)


def _count(curator: Curator, rule: Rule, summed: Floats, variances: Floats) -> Floats:
    """Buy each cluster's size, and weigh that against its sum on the histogram."""
    grid = np.stack(np.meshgrid(*rule.axes, indexing="ij"), axis=-1).reshape(-1, len(rule.axes))
    edges = tuple(np.concatenate([[0], (axis[1:] + axis[:-1]) / 2, [1]]) for axis in rule.axes)
    lattice = lattice_for(np.array([np.median(np.diff(axis)) for axis in rule.axes]), summed.sum())
    regions = Grid(edges, lattice=lattice, regions=rule.apply(grid))
    answer = curator.histogram(Histogram(SIZES, Pure(curator.budget.epsilon_left), regions))
    counted = np.pad(answer.values, (0, len(summed) - len(answer.values)))
    variances = variances + (_MISSED * summed) ** 2 + 1
    return np.maximum(counted + (summed - counted) * answer.noise_sd**2 / (answer.noise_sd**2 + variances), 0)
