"""Joining the patches that are pieces of one bump, which shows in the crowd along the border between them."""

from dataclasses import dataclass, replace

import numpy as np

from dpviz.arrays import Flags, Floats, Ints
from dpviz.modes.many_columns.patches import Patches, membership
from dpviz.modes.many_columns.probe import Probe
from dpviz.privacy.territories import Borders

_STRIP = 0.3  # the width of a border, as a share of the distance between the two centres
_READABLE_NOISES, _READABLE_PEOPLE = 16.0, 20.0  # what a patch must weigh for its borders to be worth counting
_LOOKS = 0.58, 0.27, 0.15  # of the share for joining

_PEOPLED = 2.5  # noise deviations
_SAME_SPOT = 2.0  # in one column's deviations; two Gaussians this near have no dip between them


@dataclass(frozen=True)
class _Bars:
    """What it takes to join two groups.

    Fill is the density on a border, as a share of what it is between the halves of a flat block. It is 1.3 between the
    halves of a Gaussian, and about 0.5, 0.25 and 0.1 between two Gaussians that are 4, 5 and 6 deviations apart.
    """

    fill: float
    tail: float  # the fill for the lighter group alone: over 3 for the last twentieth of a Gaussian
    exposure: float  # a group with more fill than this on all its borders together is inside something larger
    margin: float  # in noise deviations, by which each must be passed
    lean: float  # in noise deviations: the benefit of the doubt that nearness gives to joining, and distance to not


_FIRST, _LATER = _Bars(0.65, np.inf, 2.8, 0.0, 1.5), _Bars(0.66, 1.3, 2.0, 1.0, 0.7)


def join_pieces(probe: Probe, patches: Patches, share: float, fewest: int) -> tuple[Patches, Ints]:
    """The patches, of which at least `fewest` remain, and the bump that each is part of."""
    scale, (first, *later) = probe.scale, np.multiply(_LOOKS, share).tolist()
    readable = patches.masses.sum() / (_READABLE_NOISES * probe.count_noise(first) + _READABLE_PEOPLE)
    near = patches.gaps(scale) < 2 * _telling_distance(patches, probe.n_columns)
    patches = patches.pooled(join_cheapest(patches, scale, max(round(readable), fewest), near), scale)
    patches, groups = _look(probe, patches, np.arange(len(patches)), first, _FIRST, fewest)
    # Among small pieces a border is narrow, and shares its rows with other borders. Later looks have neither fault.
    for look in later:
        before = groups.max()
        patches, groups = _look(probe, patches, groups, look, _LATER, fewest)
        if groups.max() == before:
            break
    return patches, groups


def join_cheapest(patches: Patches, scale: Floats, wanted: int, allowed: Flags) -> Ints:
    """Join the `allowed` pair that adds least to the spread (Ward's rule), until `wanted` groups are left."""
    groups = np.arange(len(patches))
    for _ in range(len(patches) - wanted):
        pools, members = patches.pooled(groups, scale), membership(groups)
        inverse = 1 / (pools.masses + 1)
        costs = np.where(members @ allowed @ members.T, pools.gaps(scale) ** 2 / (inverse[:, None] + inverse), np.inf)
        if costs.min() == np.inf:
            break
        groups = _with_best_joined(groups, -costs)
    return groups


def _look(probe: Probe, patches: Patches, groups: Ints, share: float, bars: _Bars, fewest: int) -> tuple[Patches, Ints]:
    """Count the people on the borders between the groups. Returns better masses, and the groups after joining."""
    pools = patches.pooled(groups, probe.scale)
    gaps = pools.gaps(probe.scale)
    answer = probe.tally(Borders(probe.sites(patches), groups, _STRIP * np.where(gaps < np.inf, gaps, 0)), share)
    counts = np.zeros(gaps.shape)
    counts[np.tril_indices(len(pools))] = answer.values
    inner, crowds = np.diag(counts), np.tril(counts, -1) + np.tril(counts, -1).T
    # Two groups with a third between them have no border, so their count would add only noise.
    adjacent = (gaps**2 < np.min(gaps[:, None] ** 2 + gaps**2, axis=2)) | (crowds > 3 * answer.noise_sd)
    crowds *= adjacent
    variances = adjacent * answer.noise_sd**2
    masses = np.maximum(inner + crowds.sum(axis=1) / 2, 0)
    patches = replace(patches, masses=(patches.masses + 1e-9) / (pools.masses + 1e-9)[groups] * masses[groups])

    # An empty group would bridge the bumps on either side of it, whose tails reach into its borders.
    peopled = masses > _PEOPLED * np.sqrt(answer.noise_sd**2 + variances.sum(axis=1) / 4) + 1
    heaviest = np.argsort(-masses)
    patches_before = np.cumsum(np.bincount(groups)[heaviest]) - np.bincount(groups)[heaviest]
    peopled[heaviest[patches_before < fewest]] = True
    among = np.ix_(peopled, peopled)
    joined = _group(replace(pools, masses=masses)[peopled], probe.scale, crowds[among], variances[among], bars)
    kept = peopled[groups]
    return patches[kept], joined[np.cumsum(peopled)[groups[kept]] - 1]


def _group(patches: Patches, scale: Floats, crowds: Floats, variances: Floats, bars: _Bars) -> Ints:
    """Join the two groups with the fullest border, for as long as any two pass the bars."""
    per_length = 1 / (_STRIP * patches.gaps(scale) + 1e-30)
    sampling = np.maximum(crowds, 0)
    borders = np.array([crowds, variances, crowds * per_length, variances * per_length**2, sampling * per_length**2])
    groups = np.arange(len(patches))
    while groups.max() > 0:
        pools, members = patches.pooled(groups, scale), membership(groups)
        gaps, others = pools.gaps(scale), ~np.eye(len(pools), dtype=bool)
        crowd, crowd_noise, density, density_noise, density_sampling = members @ borders @ members.T * others

        # A dip that sampling could have made is no dip.
        nearness = np.tanh(-2 * np.log(gaps / _telling_distance(pools, len(scale)) + 1e-30))
        density += np.sqrt(density_sampling) + (bars.lean * nearness - bars.margin) * np.sqrt(density_noise)
        across, masses = density * np.where(others, gaps, 0), pools.masses + 1
        fill, is_tail = across / np.sqrt(np.outer(masses, masses)), across > bars.tail * masses
        exposed = np.maximum(crowd.sum(axis=1), 0)
        exposed += 1.5 * np.sqrt(exposed + 1) - bars.margin * np.sqrt(crowd_noise.sum(axis=1))
        is_inside = exposed > bars.exposure * _STRIP * pools.masses

        joinable = (fill > bars.fill) | is_tail | (is_inside[:, None] & (crowd == crowd.max(axis=1, keepdims=True)))
        joinable |= gaps < _SAME_SPOT * np.minimum.outer(pools.radii, pools.radii) / np.sqrt(len(scale))
        if not np.any(joinable & others):
            break
        groups = _with_best_joined(groups, np.where(joinable & others, fill, -np.inf))
    return groups


def _telling_distance(patches: Patches, n_columns: int) -> Floats:
    """Pieces of one bump are usually nearer than this, and separate bumps further."""
    return np.asarray((0.5 + 3 / np.sqrt(n_columns)) * np.sqrt(np.outer(patches.radii, patches.radii)))


def _with_best_joined(groups: Ints, scores: Floats) -> Ints:
    kept, lost = sorted(divmod(int(scores.argmax()), len(scores)))
    return np.where(groups == lost, kept, groups - (groups > lost))
