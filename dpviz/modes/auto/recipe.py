"""The default recipe for 1 to 3 columns: peaks of a noisy histogram, then a short ascent on the rows."""

from dataclasses import replace

import numpy as np

from dpviz import limits
from dpviz.arrays import Floats
from dpviz.modes.ascent import Climb, ascend
from dpviz.modes.auto.bumps import Bumps, fit_bumps
from dpviz.modes.auto.crowd import crowd_in
from dpviz.modes.auto.first_step import tops_on_histogram, with_given_kernel, with_own_kernels
from dpviz.modes.auto.histogram import Picture, buy_histogram
from dpviz.modes.auto.newton import NewtonPace
from dpviz.modes.auto.peaks import Peaks, at_least, landscape
from dpviz.modes.auto.plan import Plan, plan_ascent
from dpviz.modes.auto.survey import survey
from dpviz.modes.costs import noisy_count, split
from dpviz.modes.finish import Found, group_means, merge, mode_result
from dpviz.modes.mean_shift import DEFAULT_CLIP
from dpviz.modes.result import DROPPED, Chosen, ModeResult
from dpviz.modes.settings import Settings, or_auto
from dpviz.privacy.curator import Curator

# The histogram's share of the budget at these values of n·ε. With little, finding the hills takes nearly all;
# with plenty, their tops are cheap to place and the rest buys faint hills.
_SIGNALS, _HISTOGRAM_SHARES = (100, 200, 1000, 2500, 10_000), (0.95, 0.6, 0.55, 0.8, 0.7)

# People who fill this little of the focus could hide several modes, so most of what is left buys a closer histogram.
_CROWDED, _FEW_CELLS, _SECOND_SHARE = 0.35, 5, 0.85

_FINEST_SCALE, _SCALE_RATIO, _COARSEST_SCALE = 0.45, 1.5, 0.2  # the first in cells, the last of a side's knots
_GRID_ERROR = 0.03  # in cells: how far the grid alone can put a bump's centre off


def grid_recipe(curator: Curator, settings: Settings) -> ModeResult:
    bandwidth, budget = settings.unit_bandwidth(curator.box), curator.budget
    count = noisy_count(curator)
    focus = survey(curator, count)
    signal = np.log(count * budget.epsilon_left)
    share = or_auto(settings.start_share, float(np.interp(signal, np.log(_SIGNALS), _HISTOGRAM_SHARES)))
    picture = buy_histogram(curator, focus, count, share * budget.epsilon_left)
    crowd = crowd_in(picture.density) if settings.start_share == "auto" else None
    if crowd is not None and np.all(crowd.lengths < np.minimum(_CROWDED * focus.lengths, _FEW_CELLS * picture.cell)):
        picture = buy_histogram(curator, crowd, count, _SECOND_SHARE * budget.epsilon_left)
    density = replace(picture.density, bandwidth=1.5 * picture.cell if bandwidth is None else bandwidth)
    peaks = _find_peaks(picture, bandwidth, settings)
    if not len(peaks.cells):
        chosen = Chosen(density.bandwidth, or_auto(settings.clip, DEFAULT_CLIP), or_auto(settings.steps, 1), 0, share)
        return mode_result(curator, *_nothing(curator.n_columns, chosen.steps), chosen, count, density)

    if bandwidth is not None:
        peaks, tops = tops_on_histogram(density, peaks, picture.cell)
    bumps = fit_bumps(density, peaks, picture.least_width)
    plan = plan_ascent(bumps, settings, bandwidth, picture.least_width, budget, curator.loudness)
    costs = split(budget, budget.epsilon_left, plan.step_weights.tolist(), concentrated=plan.concentrated)
    if bandwidth is None:
        first = with_own_kernels(bumps, plan, settings.kernel_order, costs[0], count)
        density = replace(density, bandwidth=_picture_smoothing(picture, bumps))
    else:
        first = with_given_kernel(bumps, plan, settings.kernel_order, costs[0], count, bandwidth, tops)
    pace = NewtonPace(bumps, _doubt(first.points, bumps, plan), or_auto(settings.step_size, 1.0))
    climb = ascend(curator, first, costs, pace, share_noise=False)

    ends = climb.trajectories[-1]
    merge_scale = 0.5 * picture.cell if bandwidth is None else bandwidth
    fates = merge(ends, merge_scale, bumps.sizes, np.ones(len(ends), dtype=bool))
    fates[fates >= (settings.n_modes or len(fates))] = DROPPED
    # Without noise the recipe would pick another kernel and clip bound, which weigh the same rows differently.
    other_kernel = bumps.spreads * plan.excess[:, None, None]
    variances = np.einsum("kii->ki", pace.noise + pace.doubt + other_kernel)
    modes, variances, bandwidths = (group_means(fates, v, bumps.masses) for v in (ends, variances, first.bandwidths))
    sizes = np.bincount(fates[fates != DROPPED], bumps.sizes[fates != DROPPED]).astype(np.float64)
    found = Found(modes, sizes, np.sqrt(variances), bandwidths, fates)
    # A mode's own kernel can be wide because it has its rows to itself. Shared, it would melt the modes together.
    shared = np.median(np.minimum(first.bandwidths, bumps.deviations), axis=0) if bandwidth is None else bandwidth
    chosen = Chosen(shared, plan.clip, len(costs), len(ends), share)
    return mode_result(curator, found, climb, chosen, count, density)


def _find_peaks(picture: Picture, bandwidth: Floats | None, settings: Settings) -> Peaks:
    density = picture.density
    if bandwidth is None:
        n_scales = np.log(_COARSEST_SCALE * min(density.counts.shape) / _FINEST_SCALE) / np.log(_SCALE_RATIO)
        scales = _FINEST_SCALE * _SCALE_RATIO ** np.arange(int(n_scales) + 1)
        widths = np.unique(np.maximum(scales[:, None] * picture.cell, picture.least_width), axis=0)
        landscapes = [landscape(density, width) for width in widths]
    else:  # a wide kernel leaves dips too shallow to test, so look more sharply too, and let the climb decide
        landscapes = [landscape(density, bandwidth / 2), landscape(density, bandwidth, flat_has_a_top=True)]
    peaks = at_least(landscapes, settings.n_modes or 0)

    summits, radius = density.points[:, peaks.cells].T, or_auto(settings.suppression_radius, 0.0)
    kept: list[int] = []
    for peak in np.argsort(-peaks.evidence, kind="stable"):
        if np.all(np.linalg.norm((summits[kept] - summits[peak]) / peaks.bandwidths[kept], axis=1) > radius):
            kept.append(peak)
    kept = kept[: or_auto(settings.n_starts, limits.MAX_MODES)]
    return Peaks(peaks.cells[kept], peaks.bandwidths[kept], peaks.evidence[kept])


def _doubt(starts: Floats, bumps: Bumps, plan: Plan) -> Floats:
    """The covariance of each start around the ascent's target, from all but privacy noise."""
    grid = np.eye(starts.shape[1]) * (_GRID_ERROR * bumps.cells[:, None]) ** 2
    sampling = bumps.blurred * np.maximum(plan.sampling - 1 / bumps.masses, 0.2 * plan.sampling)[:, None, None]
    guesses = np.stack([starts - bumps.centres, 0.3 * bumps.skews], axis=2)
    return np.asarray(grid + sampling + guesses @ guesses.mT)


def _picture_smoothing(picture: Picture, bumps: Bumps) -> Floats:
    narrow = np.quantile(bumps.deviations, 0.25, axis=0)
    return np.asarray(np.max([0.5 * narrow, 0.6 * picture.cell, picture.least_width], axis=0))


def _nothing(d: int, steps: int) -> tuple[Found, Climb]:
    none = np.zeros((0, d))
    found = Found(none, np.zeros(0), none, none, np.zeros(0, dtype=np.int64))
    return found, Climb.of_nobody(steps, d)
