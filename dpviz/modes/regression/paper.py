"""DP-PMS as published: starts drawn in each slice of x, an ascent in y with shared noise, merging and linking."""

from collections.abc import Sequence

import numpy as np

from dpviz import limits
from dpviz.arrays import Floats, Ints
from dpviz.modes.ascent import ascend
from dpviz.modes.costs import ASCENT, STARTS, noisy_count, split_starts_and_steps
from dpviz.modes.finish import group_means, merge
from dpviz.modes.mean_shift import DEFAULT_CLIP, DENSITY_WEIGHT, MeanShiftPace
from dpviz.modes.regression.linking import SliceModes, link
from dpviz.modes.regression.result import BranchResult, FoundBranch, branch_result
from dpviz.modes.result import DROPPED, Chosen
from dpviz.modes.settings import Settings, or_auto
from dpviz.privacy.budget import Cost
from dpviz.privacy.curator import Curator
from dpviz.privacy.queries import KernelSum, Select
from dpviz.privacy.rows import lattice_under
from dpviz.privacy.utilities import cell_centres

_SLICES, _CANDIDATES = (4, 40), (32, 128)  # the fewest and most along x and along y
_SLICE_WIDTH = 2.0  # in bandwidths
_MOST_POINTS = 1024  # that one sum can whiten
_EXPECTED_MODES = 3
_USEFUL_ROWS = (100, 100_000)  # past these, a narrower kernel would cost far more time than it removes bias
_NOISE_DEVIATIONS = 4.0
_LINGERING = 1.8  # a step closes only part of the way, so the noise of earlier steps stays in the end point
_SPILL = 0.4  # of the next density along; at a branch's very end the kernel sees half
_FEWEST_PEOPLE, _LEAST_SHARE = 4.0, 0.05  # the share is of the highest density at the same x


def paper_branches(curator: Curator, settings: Settings) -> BranchResult:
    given_bandwidth = settings.unit_bandwidth(curator.box)
    budget = curator.budget
    count = noisy_count(curator)
    chosen = _choose(settings, given_bandwidth, count)
    bandwidth = chosen.bandwidth
    n_slices = min(int(np.clip(1 / (_SLICE_WIDTH * bandwidth[0]), *_SLICES)), _MOST_POINTS // chosen.n_starts)
    mesh = cell_centres(n_slices)

    start_costs, step_costs = split_starts_and_steps(budget, budget.epsilon_left, chosen)

    slices, heights = _draw_starts(curator, start_costs, n_slices, chosen)
    first = KernelSum(
        ASCENT,
        step_costs[0],
        np.column_stack([mesh[slices], heights]),
        np.tile(bandwidth, (len(slices), 1)),
        chosen.clip,
        settings.kernel_order,
        DENSITY_WEIGHT,
        axes=(1,),
        lattice=lattice_under(bandwidth / [1.3, 2.2]),
    )
    pace = MeanShiftPace(len(slices), or_auto(settings.step_size, None))
    climb = ascend(curator, first, step_costs, pace, share_noise=True)

    ends = climb.trajectories[-1, :, 1:]
    groups = _merge_in_slices(slices, ends, bandwidth, pace, settings.n_modes)
    values = np.column_stack([slices, ends, pace.variance, pace.density])
    mode_slices, y, variance, density = group_means(groups, values, 1 / (pace.variance + 1e-18)).T
    modes = SliceModes(np.rint(mode_slices).astype(np.int64), y, np.zeros(len(y)), np.full(len(y), bandwidth[1]))
    people = density / (np.sqrt(2 * np.pi) * bandwidth[0] * n_slices)

    found = []
    for linked in link(mesh, modes):
        chain = _without_spill(linked, density)
        x, heights = _to_slice_edges(mesh[modes.slices[chain]], y[chain], 0.5 / n_slices)
        noise_sd = np.pad(np.sqrt(variance[chain]), 1, mode="edge") * _LINGERING * bandwidth[1]
        found.append(FoundBranch(x, heights, noise_sd, people[chain].sum(), np.flatnonzero(np.isin(groups, chain))))
    return branch_result(curator, mesh, found, climb, chosen, count)


def _choose(settings: Settings, bandwidth: Floats | None, count: float) -> Chosen:
    """The paper's rates in n, with constants that suit a few branches which fill the box."""
    log_n = np.log(max(count, 20.0))
    if bandwidth is None:
        useful_rows = float(np.clip(count * min(1.0, settings.epsilon), *_USEFUL_ROWS))
        order_allowance = 1 + 0.05 * (settings.kernel_order - 2)
        bandwidth = np.array([0.036, 0.06]) * (useful_rows / 5000) ** np.array([-0.18, -0.1]) * order_allowance
    most_modes = settings.n_modes or _EXPECTED_MODES
    spare_starts = float(np.clip(0.19 * np.log(count * settings.epsilon), 1.0, 1.7))
    return Chosen(
        bandwidth=bandwidth,
        clip=or_auto(settings.clip, DEFAULT_CLIP),
        steps=or_auto(settings.steps, round(0.6 * log_n)),
        n_starts=or_auto(settings.n_starts, min(round(spare_starts * most_modes), limits.MAX_STARTS)),
        start_share=or_auto(settings.start_share, 0.25),
        suppression_radius=or_auto(settings.suppression_radius, 2.0),
    )


def _draw_starts(curator: Curator, costs: Sequence[Cost], n_slices: int, chosen: Chosen) -> tuple[Ints, Floats]:
    """Each cost buys one start in every slice that has room left. Returns each start's slice and its y."""
    bandwidth, radius = chosen.bandwidth, chosen.suppression_radius or 0.0
    candidates = cell_centres(int(np.clip(2 / bandwidth[1], *_CANDIDATES)))
    allowed = np.ones((n_slices, len(candidates)), dtype=bool)
    draws = []
    for cost in costs:
        if not allowed.any():
            break
        draws.append(curator.select(Select(STARTS, cost, allowed, bandwidth, sliced=True)))
        allowed = allowed & (np.abs(candidates - candidates[draws[-1], None]) > radius * bandwidth[1])
    drawn = np.array(draws).T
    return np.nonzero(drawn >= 0)[0], candidates[drawn[drawn >= 0]]


def _merge_in_slices(slices: Ints, ends: Floats, bandwidth: Floats, pace: MeanShiftPace, most: int | None) -> Ints:
    """The conditional mode that each end point belongs to, numbered across all slices, or DROPPED."""
    floor = np.maximum(_NOISE_DEVIATIONS * np.sqrt(pace.density_variance), _FEWEST_PEOPLE)
    groups = np.full(len(slices), DROPPED)
    for index in np.unique(slices):
        here = slices == index
        density = pace.density[here]
        credible = pace.settled[here] & (density > np.maximum(floor[here], _LEAST_SHARE * density.max()))
        fates = merge(ends[here], bandwidth[1:], density, credible)
        kept = (fates != DROPPED) & (fates < (most or len(fates)))
        groups[here] = np.where(kept, fates + groups.max() + 1, DROPPED)
    return groups


def _without_spill(chain: Ints, density: Floats) -> Ints:
    """Drop an outermost mode that is only the kernel reaching past the branch's end."""
    if len(chain) < 3:
        return chain
    first, last = density[chain[[0, -1]]] < _SPILL * density[chain[[1, -2]]]
    return chain[int(first) : len(chain) - int(last)]


def _to_slice_edges(x: Floats, y: Floats, half_slice: float) -> tuple[Floats, Floats]:
    """Carry a branch straight on to the outer edges of its first and last slices."""
    slopes = np.gradient(y, x) if len(x) > 1 else np.zeros(1)
    edges = np.round([x[0] - half_slice, x[-1] + half_slice], 12)
    edges[1] -= 1e-9 * (edges[1] < 1)  # an edge between two slices belongs to the second
    return np.r_[edges[0], x, edges[1]], np.r_[y[0] - half_slice * slopes[0], y, y[-1] + half_slice * slopes[-1]]
