"""Joining the patches that are pieces of one bump, which shows in the crowd along the border between them."""

from dataclasses import replace

import numpy as np

from dpviz.arrays import Flags, Floats, Ints
from dpviz.modes.many_columns.patches import Patches, membership
from dpviz.modes.many_columns.probe import Probe
from dpviz.privacy.territories import Borders

_STRIP = 0.3  # the width of a border, as a share of the distance between the two centres
_READABLE_NOISES, _READABLE_PEOPLE = 20.0, 20.0  # what a patch must weigh for its borders to be worth counting

# Fill is the density on a border, as a share of what it would be between the halves of a flat block. It is 1.3 between
# the halves of a Gaussian, and 0.43, 0.18 and 0.05 between two Gaussians that are 4, 5 and 6 deviations apart.
_LEAST_FILL = 0.5
_MOST_EXPOSED = 2.8  # a group with more fill than this on all its borders together is inside something larger
_LEAN = 1.5  # in noise deviations: the benefit of the doubt that nearness gives to joining, and distance to not


def join_pieces(probe: Probe, patches: Patches, share: float, fewest: int) -> tuple[Patches, Ints]:
    """The patches, of which at least `fewest` remain, and the bump that each is part of."""
    scale = probe.scale
    readable = patches.masses.sum() / (_READABLE_NOISES * probe.count_noise(share) + _READABLE_PEOPLE)
    near = patches.gaps(scale) < 2 * _telling_distance(patches, probe.n_columns)
    patches = patches.pooled(join_cheapest(patches, scale, max(round(readable), fewest), near), scale)

    answer = probe.tally(Borders(probe.sites(patches), _STRIP), share)
    counts = np.zeros((len(patches), len(patches)))
    counts[np.tril_indices(len(patches))] = answer.values
    inner, crowds = np.diag(counts), np.tril(counts, -1) + np.tril(counts, -1).T
    gaps = patches.gaps(scale)
    # Two patches with a third between them have no border, so their count would add only noise.
    adjacent = (gaps**2 < np.min(gaps[:, None] ** 2 + gaps**2, axis=2)) | (crowds > 3 * answer.noise_sd)
    crowds *= adjacent
    patches = replace(patches, masses=np.maximum(inner + crowds.sum(axis=1) / 2, answer.noise_sd))
    return patches, _group(patches, scale, crowds, adjacent * answer.noise_sd)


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


def _group(patches: Patches, scale: Floats, crowds: Floats, crowd_sd: Floats) -> Ints:
    per_length = 1 / (_STRIP * patches.gaps(scale) + 1e-30)
    densities, variances = crowds * per_length, (crowd_sd * per_length) ** 2
    groups = np.arange(len(patches))
    while groups.max() > 0:
        pools, members = patches.pooled(groups, scale), membership(groups)
        gaps, others = pools.gaps(scale), ~np.eye(len(pools), dtype=bool)
        unit = np.where(others, gaps, 0) / np.sqrt(np.outer(pools.masses + 1, pools.masses + 1))
        nearness = np.tanh(-2 * np.log(gaps / _telling_distance(pools, len(scale)) + 1e-30))
        fill = unit * (members @ densities @ members.T + _LEAN * nearness * np.sqrt(members @ variances @ members.T))

        shared = members @ crowds @ members.T * others
        is_inside = shared.sum(axis=1) > _MOST_EXPOSED * _STRIP * pools.masses
        joinable = (fill > _LEAST_FILL) | (is_inside[:, None] & (shared == shared.max(axis=1, keepdims=True)))
        joinable |= gaps < _SAME_SPOT * np.minimum.outer(pools.radii, pools.radii) / np.sqrt(len(scale))
        if not np.any(joinable & others):
            break
        groups = _with_best_joined(groups, np.where(joinable & others, fill, -np.inf))
    return groups


_SAME_SPOT = 2.0
_T0, _T1 = 0.7, 2.8


def _telling_distance(patches: Patches, n_columns: int) -> Floats:
    """Pieces of one bump are usually nearer than this, and separate bumps further."""
    return np.asarray((_T0 + _T1 / np.sqrt(n_columns)) * np.sqrt(np.outer(patches.radii, patches.radii)))


def _with_best_joined(groups: Ints, scores: Floats) -> Ints:
    kept, lost = sorted(divmod(int(scores.argmax()), len(scores)))
    return np.where(groups == lost, kept, groups - (groups > lost))
