"""Finding the data in a loose box: how much of it to look at, its middle, its radius and each column's scale."""

from dataclasses import replace

import numpy as np

from dpviz.arrays import Flags, Floats
from dpviz.modes.many_columns.patches import Patches
from dpviz.modes.many_columns.probe import Probe
from dpviz.privacy.partitions import Ties

_SHARES = 0.04, 0.02, 0.007  # for one sum: the least of these that is precise enough
_PRECISE, _FIT_TO_STRETCH, _USEFUL = 0.02, 0.08, 0.25  # noise, as a share of the radius
_MOST_ROUNDS = 5
_FAR, _MORE_STRAYS = 2.0, 0.02  # in radii, and as a share of the people
_NARROWEST, _NARROWEST_IF_SPARSE = 0.3, 0.1  # a column is stretched until its spread is this share of the widest
_LEAST_SPREAD = 0.01  # of a typical column's; a constant column is not stretched without end

_SAMPLE_PEOPLE, _SAMPLE_NOISES = 20_000, 1500  # a sample holds this many people, and this many times the pull noise
_TIES_SHARE, _TIES_BUCKETS = 0.01, 64
_NOISE_ALLOWANCE = 1.7  # the variance of this many noisy counts seldom exceeds this many times its mean


def find_frame(probe: Probe, count: float, *, rescale: bool) -> Patches:
    """One patch around all the rows. With `rescale`, columns that fill little of the box get a finer scale."""
    probe.one_in = _thinning(probe, count)
    people, radius = np.array([count / probe.one_in]), np.array([np.linalg.norm(1 / probe.scale) / 4])
    whole = Patches(np.full((1, probe.n_columns), 0.5), radius, people, radius**2)
    share = min((s for s in _SHARES if probe.pull_noise(s) < _PRECISE * people[0]), default=_SHARES[0])
    noise = probe.pull_noise(share) / people[0]
    if noise > _USEFUL:
        return whole

    def measured(patch: Patches) -> tuple[Patches, float]:
        """The patch with its present radius, and the share of people who are far outside that."""
        edges = probe.shell_edges(patch, least=0.005)
        patch, counts = probe.measure(patch, edges, share / 4)
        within = np.interp(np.log(_FAR * patch.radii[0]), np.log(edges[0]), np.cumsum(counts[0])[:-1])
        return replace(patch, masses=people), float((counts.sum() - within) / people[0])

    whole, narrowest = measured(whole)[0], _NARROWEST
    for _ in range(_MOST_ROUNDS):
        before = whole.radii[0]
        whole, strays = measured(probe.recentre(whole, probe.territories(whole), share))
        if whole.radii[0] < before / 3:  # the centre was far out, so it may still be off by much of the new radius
            continue
        if not (rescale and noise < _FIT_TO_STRETCH):
            break
        scale, (spreads, unmeasured) = probe.scale, _spreads(probe, whole, share)
        if spreads.min() >= narrowest:
            break
        probe.scale = scale * np.minimum(spreads / narrowest, 1)
        whole, strays_after = measured(whole)
        # A column that is nearly always 0 seems narrow too, but stretching it flings its other rows far out.
        if strays_after > strays + _MORE_STRAYS and narrowest > _NARROWEST_IF_SPARSE:
            narrowest = _NARROWEST_IF_SPARSE
            probe.scale = scale * np.minimum(spreads / narrowest, 1)
            whole = measured(whole)[0]
        if not np.any(unmeasured & (spreads < narrowest / 2)):
            break
    return whole


def _thinning(probe: Probe, count: float) -> int:
    """The search reads one row in this many. Equal rows are picked together, so ties call for more of them."""
    enough = max(_SAMPLE_PEOPLE, _SAMPLE_NOISES * probe.pull_noise(1))
    if count < 2 * enough:
        return 1
    answer = probe.tally(Ties(None, _TIES_BUCKETS), _TIES_SHARE)
    clump = (np.var(answer.values) - _NOISE_ALLOWANCE * answer.noise_sd**2) * _TIES_BUCKETS / count
    return max(int(count / (enough * max(clump / 2, 1))), 1)


def _spreads(probe: Probe, whole: Patches, share: float) -> tuple[Floats, Flags]:
    """Each column's spread as a share of the widest, and whether it was too narrow to be measured yet."""
    answer = probe.sum_offsets(whole, probe.territories(whole), share, folded=True)
    floor = answer.noise_sd + _LEAST_SPREAD * whole.masses[0] / np.sqrt(probe.n_columns)
    spreads = np.maximum(answer.values[0], 0) + floor
    return spreads / spreads.max(), spreads < 4 * floor
