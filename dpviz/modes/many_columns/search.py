"""The search for starts: one patch for each bump, and the territory from which each draws its rows."""

from dataclasses import dataclass, replace

import numpy as np
from scipy.spatial.distance import cdist

from dpviz import limits
from dpviz.arrays import Flags, Floats, Ints
from dpviz.modes.many_columns.frame import find_frame
from dpviz.modes.many_columns.joining import join_cheapest, join_pieces
from dpviz.modes.many_columns.patches import Patches
from dpviz.modes.many_columns.probe import Probe
from dpviz.modes.many_columns.splitting import MOST_PATCHES, grow
from dpviz.modes.settings import Settings, or_auto
from dpviz.privacy.territories import Sites, Territories

_JOINING = 0.24  # of what the frame leaves
_PATCHES_A_MODE = 3
_NOISE_DEVIATIONS = 5.0  # a bump of fewer people than this is one that noise alone could explain
_FEWEST_PEOPLE, _LEAST_SHARE = 10.0, 0.003  # and one under these is a few stray rows
_CLEARLY_NEARER = 0.5


@dataclass(frozen=True, eq=False)
class Starts:
    bumps: Patches
    scale: Floats  # (d,): the unit of the bumps' lengths
    pieces: Territories | None  # where the nearest centre would give a bump some of its neighbour's rows

    def territories(self, centres: Floats) -> Territories:
        return self.pieces or Territories(Sites(centres, self.scale), np.arange(len(centres)))


def search(probe: Probe, count: float, settings: Settings) -> Starts:
    """Spend all that the probe has. There is always at least one start, and `n_modes` where that is given."""
    whole = find_frame(probe, count, rescale=settings.bandwidth == "auto")
    most_starts = or_auto(settings.n_starts, limits.MAX_MODES)
    fewest, scale = min(settings.n_modes or 1, most_starts), probe.scale
    most = max(MOST_PATCHES, _PATCHES_A_MODE * max(fewest, min(or_auto(settings.n_starts, 0), limits.MAX_MODES)))
    joining = _JOINING * probe.share_left
    patches = grow(probe, whole, probe.share_left - joining, most, fewest)
    patches, groups = join_pieces(probe, patches, joining, fewest)

    bumps = patches.pooled(groups, scale)
    floor = max(_NOISE_DEVIATIONS * probe.count_noise(joining), _FEWEST_PEOPLE, _LEAST_SHARE * whole.masses[0])
    credible = bumps.masses >= min(floor, bumps.masses.max())
    overlapping = np.count_nonzero(credible) < fewest
    if overlapping:  # too few bumps stand apart, so the widest are cut up again
        groups = join_cheapest(patches, scale, fewest, (groups[:, None] == groups) | ~credible[groups])
        bumps = patches.pooled(groups, scale)
        credible = np.ones(len(bumps), dtype=bool)
    kept = _heaviest(bumps, scale, credible, or_auto(settings.suppression_radius, 0.0))
    kept = kept[: min(settings.n_modes or most_starts, most_starts)]

    bumps = replace(bumps[kept], masses=bumps.masses[kept] * probe.one_in)
    pieces, cells = np.nonzero(groups[:, None] == kept)
    if overlapping or _centres_suffice(patches.centres[pieces] / scale, bumps.centres / scale, cells):
        return Starts(bumps, scale, None)
    return Starts(bumps, scale, Territories(Sites(patches.centres[pieces], scale), cells))


def _heaviest(bumps: Patches, scale: Floats, credible: Flags, suppression: float) -> Ints:
    """The credible bumps, heaviest first, less those within `suppression` radii of a heavier one."""
    gaps = bumps.gaps(scale)
    kept: list[int] = []
    for bump in np.argsort(-bumps.masses, kind="stable"):
        if credible[bump] and np.all(gaps[bump, kept] >= suppression * bumps.radii[kept]):
            kept.append(bump)
    return np.array(kept)


def _centres_suffice(pieces: Floats, centres: Floats, cells: Ints) -> bool:
    distances = cdist(pieces, centres)
    is_own = cells[:, None] == np.arange(len(centres))
    return bool(np.all(distances[is_own] <= _CLEARLY_NEARER * np.where(is_own, np.inf, distances).min(axis=1)))
