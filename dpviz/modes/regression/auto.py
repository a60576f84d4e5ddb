"""The default recipe for regression: branches traced on a noisy histogram, then a short ascent on the rows."""

import numpy as np

from dpviz import limits
from dpviz.arrays import Floats
from dpviz.modes.ascent import Climb, ascend
from dpviz.modes.auto.survey import survey
from dpviz.modes.costs import ASCENT, gaussian_is_quieter, noisy_count, split
from dpviz.modes.mean_shift import DEFAULT_CLIP
from dpviz.modes.regression.aims import aim_at
from dpviz.modes.regression.crests import find_crests
from dpviz.modes.regression.pace import BranchPace
from dpviz.modes.regression.presence import extent
from dpviz.modes.regression.result import BranchResult, FoundBranch, branch_result
from dpviz.modes.regression.slices import KNOT_BLUR, Slices, buy_slices
from dpviz.modes.regression.strands import Strand, joined, with_others
from dpviz.modes.regression.tracing import Rules, trace
from dpviz.modes.result import Chosen
from dpviz.modes.settings import Settings, or_auto
from dpviz.privacy.curator import Curator
from dpviz.privacy.queries import KernelSum
from dpviz.privacy.rows import lattice_under

# The histogram's share of the budget at these values of n·ε: finding the branches comes before placing them.
_SIGNALS, _HISTOGRAM_SHARES = (200, 1000, 5000), (0.9, 0.78, 0.65)
_SECOND_STEP_SIGNAL = 20_000
_POINTS_IN_A_SLICE = 3  # of a released branch, so that straight lines between them follow its curve


def auto_branches(curator: Curator, settings: Settings) -> BranchResult:
    bandwidth, budget = settings.unit_bandwidth(curator.box), curator.budget
    count = noisy_count(curator)
    focus = survey(curator, count)
    signal = count * budget.epsilon_left
    share = or_auto(settings.start_share, float(np.interp(np.log(signal), np.log(_SIGNALS), _HISTOGRAM_SHARES)))
    slices = buy_slices(curator, focus, count, share, bandwidth)

    most_modes = min(settings.n_modes or limits.MAX_MODES, or_auto(settings.n_starts, limits.MAX_MODES))
    rules = Rules(None if bandwidth is None else bandwidth[1], most_modes, or_auto(settings.suppression_radius, 0.0))
    strands = trace(slices, find_crests(slices, bandwidth), rules)
    steps = or_auto(settings.steps, 1 + (signal > _SECOND_STEP_SIGNAL))
    if not strands:
        chosen = Chosen(slices.density.bandwidth, or_auto(settings.clip, DEFAULT_CLIP), steps, 0, share)
        return branch_result(curator, slices.mesh, [], Climb.of_nobody(steps, 2), chosen, count, slices.density)

    aims = [aim_at(slices, strand, others, rules, settings.kernel_order) for strand, others in with_others(strands)]
    starts = joined([aim.strand for aim in aims])
    gaps = slices.gaps[starts.slices]
    along = (
        np.maximum(KNOT_BLUR * gaps, slices.least_width[0]) if bandwidth is None else np.full(len(gaps), bandwidth[0])
    )
    bandwidths = np.column_stack([along, np.concatenate([aim.bandwidths for aim in aims])])
    # A row pulls on every mesh point within a kernel's reach of it, and the clip bound must leave room for that.
    overlap = float(np.clip(np.median(np.sqrt(2 * np.pi) * along / gaps), 1, len(slices.mesh)))
    concentrated = gaussian_is_quieter(budget.epsilon_left, budget.delta, steps, round(overlap))
    costs = split(budget, budget.epsilon_left, np.linspace(1, 2, steps).tolist(), concentrated=concentrated)
    clip = or_auto(settings.clip, min(DEFAULT_CLIP * overlap ** (0.5 if concentrated else 1), limits.CLIP_RANGE[1]))
    first = KernelSum(
        ASCENT,
        costs[0],
        np.column_stack([slices.mesh[starts.slices], starts.y]),
        bandwidths,
        clip,
        settings.kernel_order,
        axes=(1,),
        tilts=_leaning(starts.slopes, bandwidths),
        lattice=_lattice(slices, starts, bandwidths),
    )
    pace = BranchPace(slices, aims, or_auto(settings.step_size, 1.0), steps)
    climb = ascend(curator, first, costs, pace, share_noise=False)

    # Shared by all branches, a typical branch's own kernel would melt them together; the picture's is too sharp.
    typical = np.sqrt(slices.density.bandwidth * [slices.density.bandwidth[0], np.median(bandwidths[:, 1])])
    chosen = Chosen(typical, clip, steps, int(np.bincount(starts.slices).max()), share)
    return branch_result(curator, slices.mesh, _curves(slices, strands, pace), climb, chosen, count, slices.density)


def _leaning(slopes: Floats, bandwidths: Floats) -> Floats:
    """Tilts that measure y from each branch's tangent, so that a steep branch looks no wider than a flat one."""
    tilts = np.tile(np.eye(2), (len(slopes), 1, 1))
    tilts[:, 1, 0] = -slopes * bandwidths[:, 0] / bandwidths[:, 1]
    return tilts


def _lattice(slices: Slices, starts: Strand, bandwidths: Floats) -> Floats:
    """Fine enough that snapping widens no branch much, whether across it or, on a slope, along it."""
    thickness = np.minimum(starts.own_widths(slices), bandwidths[:, 1])
    along = np.minimum(bandwidths[:, 0], KNOT_BLUR * slices.cell[0])
    along = np.clip(1.5 * thickness / (np.abs(starts.slopes) + 1e-12), along / 8, 1.2 * along)
    return lattice_under(np.quantile([along, 0.7 * thickness], 0.1, axis=1))


def _curves(slices: Slices, strands: list[Strand], pace: BranchPace) -> list[FoundBranch]:
    mesh = slices.mesh
    fine = np.interp(np.arange(_POINTS_IN_A_SLICE * len(mesh)) / _POINTS_IN_A_SLICE, np.arange(len(mesh)), mesh)
    found = []
    for strand, members, smoother in zip(strands, pace.members, pace.smoothers, strict=True):
        begin, end = extent(slices, strand)
        x = np.unique([begin, *fine[(begin < fine) & (fine < end)], end])
        weights = smoother.weights(x)
        y, noise_sd = weights @ pace.heights[members], np.sqrt(weights**2 @ pace.unsteadiness[members])
        found.append(FoundBranch(x, y, noise_sd, strand.people.sum(), members))
    return found
