"""A search that gives each bump one start, then a short ascent in which a row pulls on its own bump alone."""

import numpy as np

from dpviz import limits
from dpviz.arrays import Floats
from dpviz.modes.ascent import ascend
from dpviz.modes.costs import ASCENT, SIZES, gaussian_is_quieter, noisy_count, split
from dpviz.modes.finish import Found, group_means, merge, mode_result
from dpviz.modes.many_columns.pace import SettlingPace
from dpviz.modes.many_columns.probe import Probe, clip_for_length
from dpviz.modes.many_columns.search import search
from dpviz.modes.result import DROPPED, Chosen, ModeResult
from dpviz.modes.settings import Settings, or_auto
from dpviz.privacy.curator import Curator
from dpviz.privacy.queries import Histogram, KernelSum

# The search's share of the budget at these values of n·ε over the root of the number of columns.
_SIGNALS, _SEARCH_SHARES = (2000, 10_000), (0.78, 0.5)
_SIZES_SHARE = 0.03
_TYPICAL_QUERIES = 8

_WINDOW = 1.1  # a bump's bandwidth, in radii: its rows then pull about equally hard, and far ones hardly at all
_DENSITY_WEIGHT = 0.25
_LONGEST_PULL = 0.63
_START_ERROR = 0.01  # in squared radii: how far the middle of a bump's rows may be from its top
_SIZE_DEVIATIONS, _FEWEST_PEOPLE = 3.0, 3.0
_REFIT = 0.015  # of the variance from sampling
_REDRAWN = 0.009  # in radii: how far a mode moves when the border with a close neighbour is drawn anew


def many_columns_recipe(curator: Curator, settings: Settings) -> ModeResult:
    given, budget, d = settings.unit_bandwidth(curator.box), curator.budget, curator.n_columns
    count = noisy_count(curator)
    epsilon = budget.epsilon_left
    signal = np.log(count * epsilon / np.sqrt(d))
    share = or_auto(settings.start_share, float(np.interp(signal, np.log(_SIGNALS), _SEARCH_SHARES)))
    late_is_dearer = np.linspace(1, 2, or_auto(settings.steps, 2 if given is None else 4))
    sizes_share = min(_SIZES_SHARE, (1 - share) / 4)
    weights = [share, sizes_share, *(1 - share - sizes_share) * late_is_dearer / late_is_dearer.sum()]
    concentrated = gaussian_is_quieter(epsilon, budget.delta, _TYPICAL_QUERIES, d)
    search_cost, sizes_cost, *costs = split(budget, epsilon, weights, concentrated=concentrated)

    starts = search(Probe(curator, search_cost, None if given is None else given / given.max()), count, settings)
    bumps = starts.bumps
    widths = _WINDOW * bumps.radii if given is None else np.full(len(bumps), given.max())
    radii, bandwidths = bumps.radii / widths, np.outer(widths, starts.scale)
    density_weight, pulls = _DENSITY_WEIGHT * min(radii.max(), 1), _typical_pulls(radii, d)
    norm = clip_for_length(search_cost, d)
    clip = or_auto(settings.clip, norm * float(np.clip(2 * pulls.max(), limits.CLIP_RANGE[0], _LONGEST_PULL)))
    first = KernelSum(
        ASCENT,
        costs[0],
        bumps.centres,
        bandwidths,
        clip,
        settings.kernel_order,
        density_weight,
        owners=starts.territories(bumps.centres),
    )
    density = bumps.masses * (1 + radii**2 / d) ** (-d / 2) * clip / np.maximum(norm * pulls, clip)
    errors = bumps.errors / widths**2 + _START_ERROR * radii**2
    pace = SettlingPace(density, radii, errors, or_auto(settings.step_size, None))
    climb = ascend(curator, first, costs, pace, share_noise=False)

    ends = climb.trajectories[-1]
    sizes = curator.histogram(Histogram(SIZES, sizes_cost, starts.territories(ends)))
    credible = (sizes.values > _SIZE_DEVIATIONS * sizes.noise_sd + _FEWEST_PEOPLE) | (settings.n_modes is not None)
    fates = np.where(credible, np.cumsum(credible) - 1, DROPPED)
    if given is not None and settings.n_modes is None:  # the user's kernel may blur two bumps into one mode
        fates = merge(ends, given, sizes.values, credible)
    # Without noise the search would pick other kernels and borders, which weigh the same rows differently.
    refit = _REFIT / (bumps.masses + 1) + (0 if starts.pieces is None else _REDRAWN**2)
    variances = (pace.errors + refit * radii**2)[:, None] / d * bandwidths**2
    modes, variances, mode_bandwidths = (group_means(fates, v, bumps.masses + 1) for v in (ends, variances, bandwidths))
    people = np.bincount(fates[fates != DROPPED], sizes.values[fates != DROPPED]).astype(np.float64)
    chosen = Chosen(np.median(bandwidths, axis=0), clip, len(costs), len(bumps), share)
    return mode_result(curator, Found(modes, people, np.sqrt(variances), mode_bandwidths, fates), climb, chosen, count)


def _typical_pulls(radii: Floats, d: int) -> Floats:
    """The root mean square of a row's pull, on Gaussian bumps whose radii are this many bandwidths."""
    return np.asarray(radii * (1 + 2 * radii**2 / d) ** (-d / 4 - 1 / 2))
