"""The default recipe for 1 to 3 columns: peaks of a noisy histogram, then a short ascent on the rows."""

from dataclasses import replace

import numpy as np

from dpviz import limits
from dpviz.arrays import Floats
from dpviz.modes.ascent import Climb, ascend
from dpviz.modes.auto.bumps import FIT_WINDOW, Bumps, fit_bumps, smoothed_share
from dpviz.modes.auto.histogram import Picture, buy_histogram
from dpviz.modes.auto.newton import NewtonPace
from dpviz.modes.auto.peaks import Peaks, at_least, landscape
from dpviz.modes.auto.plan import Plan, plan_ascent
from dpviz.modes.auto.survey import survey
from dpviz.modes.costs import ASCENT, noisy_count, split
from dpviz.modes.density import Density
from dpviz.modes.finish import Found, group_means, merge, mode_result
from dpviz.modes.result import DROPPED, Chosen, ModeResult
from dpviz.modes.settings import Settings, or_auto
from dpviz.privacy.curator import Curator
from dpviz.privacy.queries import KernelSum

# The histogram's share of the budget at these values of n·ε: finding the hills comes before placing their tops.
_SIGNALS, _HISTOGRAM_SHARES = (100, 200, 1000, 3000), (0.95, 0.6, 0.55, 0.68)

_FINEST_SCALE, _SCALE_RATIO, _COARSEST_SCALE = 0.45, 1.5, 0.2  # the first in cells, the last of a side's knots
_GRID_ERROR = 0.03  # in cells: how far the grid alone can put a bump's centre off


def grid_recipe(curator: Curator, settings: Settings) -> ModeResult:
    bandwidth, budget = settings.unit_bandwidth(curator.box), curator.budget
    count = noisy_count(curator)
    focus = survey(curator, count)
    signal = np.log(count * budget.epsilon_left)
    share = or_auto(settings.start_share, float(np.interp(signal, np.log(_SIGNALS), _HISTOGRAM_SHARES)))
    picture = buy_histogram(curator, focus, count, share * budget.epsilon_left)
    peaks = _find_peaks(picture, bandwidth, settings)
    if not len(peaks.cells):
        return _no_modes(curator, settings, picture, count, share)

    bumps = fit_bumps(picture.density, peaks, picture.least_width)
    plan = plan_ascent(
        bumps, settings, bandwidth, picture.least_width, budget.epsilon_left, budget.delta, curator.loudness
    )
    costs = split(budget, budget.epsilon_left, plan.step_weights.tolist(), concentrated=plan.concentrated)
    first = KernelSum(
        ASCENT, costs[0], bumps.centres, bumps.cells, plan.clip, settings.kernel_order, lattice=picture.lattice
    )
    first = (
        _fitted_kernels(first, bumps, plan)
        if bandwidth is None
        else _given_kernels(first, picture.density, peaks, bandwidth)
    )
    pace = NewtonPace(bumps, bumps.centre_noise, _doubt(first, bumps, plan), or_auto(settings.step_size, 1.0))
    climb = ascend(curator, first, costs, pace, share_noise=False)

    ends = climb.trajectories[-1]
    fates = merge(
        ends, 0.5 * picture.cell if bandwidth is None else bandwidth, bumps.sizes, np.ones(len(ends), dtype=bool)
    )
    fates[fates >= (settings.n_modes or len(fates))] = DROPPED
    variances = np.einsum("kii->ki", pace.noise + pace.doubt + _other_kernel(bumps, plan))
    modes, variances, bandwidths = (group_means(fates, v, bumps.masses) for v in (ends, variances, first.bandwidths))
    sizes = np.bincount(fates[fates != DROPPED], bumps.sizes[fates != DROPPED])
    typical = np.median(first.bandwidths, axis=0) if bandwidth is None else bandwidth
    chosen = Chosen(typical, plan.clip, len(costs), len(ends), share)
    smoothing = _picture_smoothing(picture, bumps) if bandwidth is None else bandwidth
    density = replace(picture.density, bandwidth=smoothing)
    return mode_result(
        curator, Found(modes, sizes, np.sqrt(variances), bandwidths, fates), climb, chosen, count, density
    )


def _find_peaks(picture: Picture, bandwidth: Floats | None, settings: Settings) -> Peaks:
    density = picture.density
    if bandwidth is None:
        n_scales = np.log(_COARSEST_SCALE * min(density.counts.shape) / _FINEST_SCALE) / np.log(_SCALE_RATIO)
        scales = _FINEST_SCALE * _SCALE_RATIO ** np.arange(int(n_scales) + 1)
        bandwidths = np.unique(np.maximum(scales[:, None] * picture.cell, picture.least_width), axis=0)
    else:
        bandwidths = bandwidth[None]
    peaks = at_least([landscape(density, width) for width in bandwidths], settings.n_modes or 0)

    order = np.argsort(-peaks.evidence, kind="stable")
    radius = or_auto(settings.suppression_radius, 0.0)
    summits = density.points[:, peaks.cells].T
    kept: list[int] = []
    for peak in order:
        if not radius or np.all(
            np.linalg.norm((summits[kept] - summits[peak]) / peaks.bandwidths[kept], axis=1) > radius
        ):
            kept.append(peak)
    kept = kept[: or_auto(settings.n_starts, limits.MAX_MODES)]
    return Peaks(peaks.cells[kept], peaks.bandwidths[kept], peaks.evidence[kept])


def _fitted_kernels(query: KernelSum, bumps: Bumps, plan: Plan) -> KernelSum:
    """Give each mode a kernel of its bump's shape, and start where that kernel should find the top."""
    deviations = np.sqrt(np.einsum("kii->ki", bumps.blurred))
    values, vectors = np.linalg.eigh(bumps.blurred / (deviations[:, :, None] * deviations[:, None]))
    still_biased = smoothed_share(plan.windows) ** (query.order / 2)
    to_top = bumps.skews * np.maximum(smoothed_share(FIT_WINDOW) - still_biased, 0)[:, None]
    return replace(
        query,
        points=np.clip(bumps.centres + np.clip(to_top, -deviations, deviations), 0, 1),
        bandwidths=deviations * plan.windows[:, None],
        tilts=(vectors / np.sqrt(values)[:, None]) @ vectors.mT,
        exclusive=True,
    )


def _given_kernels(query: KernelSum, density: Density, peaks: Peaks, bandwidth: Floats) -> KernelSum:
    """Give every mode the user's bandwidth, and start at the top of the histogram smoothed with it."""
    knots, counts = density.points, density.counts.ravel()
    points, width = knots[:, peaks.cells].T, np.maximum(bandwidth, 0.6 * query.bandwidths)[:, :, None]
    for _ in range(12):
        offsets = knots - points[:, :, None]
        weights = np.exp(-0.5 * np.sum((offsets / width) ** 2, axis=1)) * counts
        shift = (
            np.einsum("kdn,kn->kd", offsets, weights)
            / np.maximum(weights.sum(axis=1), density.noise_sd + 1e-9)[:, None]
        )
        points = np.clip(points + np.clip(1.3 * shift, -width[..., 0], width[..., 0]), 0, 1)
    return replace(query, points=points, bandwidths=np.tile(bandwidth, (len(points), 1)))


def _doubt(query: KernelSum, bumps: Bumps, plan: Plan) -> Floats:
    """The covariance of a start around the ascent's target, other than from privacy noise."""
    moved = query.points - bumps.centres
    grid = np.eye(moved.shape[1]) * (_GRID_ERROR * bumps.cells[:, None]) ** 2
    sampling = bumps.blurred * (plan.sampling * np.maximum(1 - plan.efficiency, 0.2))[:, None, None]
    other_order = bumps.skews[:, :, None] * bumps.skews[:, None] * 0.1
    return np.asarray(grid + sampling + other_order + moved[:, :, None] * moved[:, None])


def _other_kernel(bumps: Bumps, plan: Plan) -> Floats:
    """Without noise the recipe would pick another kernel and clip bound, which weigh the same rows differently."""
    return np.asarray(bumps.spreads * (plan.sampling * (1 - plan.efficiency))[:, None, None])


def _picture_smoothing(picture: Picture, bumps: Bumps) -> Floats:
    narrow = np.quantile(np.sqrt(np.einsum("kii->ki", bumps.blurred)), 0.25, axis=0)
    return np.maximum(np.maximum(0.5 * narrow, 0.6 * picture.cell), picture.least_width)


def _no_modes(curator: Curator, settings: Settings, picture: Picture, count: float, share: float) -> ModeResult:
    d, steps = curator.n_columns, or_auto(settings.steps, 1)
    given = settings.unit_bandwidth(curator.box)
    bandwidth = 1.5 * picture.cell if given is None else given
    nothing = np.zeros((0, d))
    found = Found(nothing, np.zeros(0), nothing, nothing, np.zeros(0, dtype=np.int64))
    climb = Climb(np.zeros((steps + 1, 0, d)), np.zeros((steps, 0, d)))
    chosen = Chosen(bandwidth, or_auto(settings.clip, 0.45), steps, 0, share)
    return mode_result(curator, found, climb, chosen, count, replace(picture.density, bandwidth=bandwidth))
