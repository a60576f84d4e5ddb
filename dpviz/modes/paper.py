"""DP-GRAMS as published: exponential-mechanism starts, an ascent with shared noise, merging and dropping."""

import numpy as np
from scipy.spatial.distance import cdist

from dpviz import limits
from dpviz.arrays import Flags, Floats
from dpviz.modes.ascent import ascend
from dpviz.modes.costs import ASCENT, SIZES, noisy_count, split_starts_and_steps
from dpviz.modes.finish import Found, group_means, merge, mode_result
from dpviz.modes.lattice import lattice_for
from dpviz.modes.mean_shift import DEFAULT_CLIP, DENSITY_WEIGHT, MeanShiftPace
from dpviz.modes.result import DROPPED, Chosen, ModeResult
from dpviz.modes.settings import Settings, or_auto
from dpviz.modes.starts import draw_starts
from dpviz.privacy.budget import Pure
from dpviz.privacy.curator import Curator
from dpviz.privacy.partitions import Nearest
from dpviz.privacy.queries import Histogram, KernelSum
from dpviz.privacy.rows import lattice_under

_SIZES_SHARE = 0.03
_EXPECTED_MODES = 5
_ECHO_RATIO = 10.0
_STEP_REACH = 0.75  # the share of the way to a mode that a whole step goes, so errors outlast what the pace assumes
_NOISE_DEVIATIONS = 4.0  # a density under this many is one that noise alone could explain
_FEWEST_PEOPLE, _LEAST_SHARE = 3.0, 0.002  # and one under these is a few stray rows


def paper_recipe(curator: Curator, settings: Settings) -> ModeResult:
    given_bandwidth = settings.unit_bandwidth(curator.box)
    budget = curator.budget
    count = noisy_count(curator)
    chosen = _choose(settings, given_bandwidth, count, curator.n_columns)
    bandwidth = chosen.bandwidth

    sizes_cost = Pure(_SIZES_SHARE * budget.epsilon_left)
    start_costs, step_costs = split_starts_and_steps(budget, budget.epsilon_left - sizes_cost.epsilon, chosen)

    starts = draw_starts(curator, start_costs, bandwidth, chosen.suppression_radius or 0.0)
    first = KernelSum(
        ASCENT,
        step_costs[0],
        starts,
        np.tile(bandwidth, (len(starts), 1)),
        chosen.clip,
        settings.kernel_order,
        DENSITY_WEIGHT,
        lattice=lattice_for(bandwidth / 5, count),
    )
    pace = MeanShiftPace(len(starts), or_auto(settings.step_size, None))
    rough = None if first.lattice is None else np.maximum(lattice_under(bandwidth / 2), first.lattice)
    climb = ascend(curator, first, step_costs, pace, share_noise=True, rough_lattice=rough)

    ends = climb.trajectories[-1]
    floor = np.maximum(_NOISE_DEVIATIONS * np.sqrt(pace.density_variance), max(_FEWEST_PEOPLE, _LEAST_SHARE * count))
    credible = (pace.density > floor) & pace.settled
    if settings.kernel_order > 2:
        credible &= ~_echoes(ends / bandwidth, pace.density, settings.kernel_order)
    # When the number of modes is public, doubtful end points fill the places that credible ones leave.
    rank = pace.density + credible * 2 * np.abs(pace.density).max()
    fates = merge(ends, bandwidth, rank, credible | (settings.n_modes is not None))
    fates[fates >= (settings.n_modes or len(fates))] = DROPPED

    precision = 1 / (pace.variance + 1e-18)
    modes = group_means(fates, ends, precision)
    # Merged points shared their noise, so their mean is no more certain than each of them.
    noise_sd = np.sqrt(group_means(fates, pace.variance[:, None], precision)) * bandwidth / _STEP_REACH
    sizes = np.zeros(0)
    if len(modes):
        sizes = curator.histogram(Histogram(SIZES, sizes_cost, Nearest(modes, bandwidth, lattice=first.lattice))).values
    found = Found(modes, sizes, noise_sd, np.tile(bandwidth, (len(modes), 1)), fates)
    return mode_result(curator, found, climb, chosen, count)


def _echoes(ends: Floats, density: Floats, order: int) -> Flags:
    """A kernel of higher order has rings, which put faint false peaks around a strong mode."""
    within_rings = cdist(ends, ends) < 2 + order / 2
    return np.asarray(np.any(within_rings & (density > _ECHO_RATIO * density[:, None]), axis=1))


def _choose(settings: Settings, bandwidth: Floats | None, count: float, d: int) -> Chosen:
    """The paper's rates in n, with constants that suit a few bumps which fill the box."""
    log_n = np.log(max(count, 20.0))
    if bandwidth is None:
        useful_rows = max(count * min(1.0, 2 * settings.epsilon), 100.0)
        order_allowance = 1 + 0.05 * (settings.kernel_order - 2)
        bandwidth = np.full(d, 0.055 * np.sqrt(d) * (useful_rows / 3000) ** -0.1 * order_allowance)
    # Past a grid's reach no lattice shortens a step, and the starts are already near their modes.
    steps_per_log = 1.2 if d <= limits.MAX_GRID_COLUMNS else 0.5
    most_modes = settings.n_modes or _EXPECTED_MODES
    return Chosen(
        bandwidth=bandwidth,
        clip=or_auto(settings.clip, _clip_for(count * settings.epsilon)),
        steps=or_auto(settings.steps, round(steps_per_log * log_n)),
        n_starts=or_auto(settings.n_starts, min(round(0.35 * most_modes * log_n) + 1, limits.MAX_STARTS)),
        start_share=or_auto(settings.start_share, 0.45),
        suppression_radius=or_auto(settings.suppression_radius, float(1.8 * (8 / log_n) ** (1 / max(d, 2)))),
    )


def _clip_for(signal: float) -> float:
    """Clipping trades bias for noise, so it eases off as n·ε makes the noise small."""
    return float(np.interp(np.log(signal), np.log([2000, 30_000]), [DEFAULT_CLIP, 0.9]))
