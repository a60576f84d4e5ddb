"""Growing more centres than there are modes, by splitting heavy patches and giving far rows a centre of their own."""

from dataclasses import dataclass, replace

import numpy as np

from dpviz.arrays import Floats, Ints
from dpviz.modes.many_columns.patches import Patches
from dpviz.modes.many_columns.probe import Probe, median_distances
from dpviz.privacy.territories import Shells

MOST_PATCHES = 48

_FEWEST_ROUNDS, _MOST_ROUNDS = 4, 7
_ROUND_NOISE = 0.12  # a further round is bought while a typical cluster's mean stays this precise, in radii
_FIRST_PARTS = 6
_COUNTING = 0.8  # over the root of the number of columns: the share of a round that buys masses and radii
_PULL_NOISES, _COUNT_NOISES, _FEWEST_PEOPLE = 1.8, 4.0, 12.0  # what a new patch must weigh
_ALIVE = 2.2  # in noise deviations of a count
_OUTSKIRTS, _ASIDE = 1.4, 0.6  # in radii of the patch and of its outskirts
_APART = 1e-3  # in radii; enough to share the rows among the parts
_SPLIT_ERROR, _DRIFT = 0.15, 0.0125  # in squared radii: how far a new part has to go, and any other patch


@dataclass(frozen=True)
class _Round:
    counting: float  # shares of the probe's cost
    pulling: float
    lightest: float  # people


def grow(probe: Probe, whole: Patches, share: float, most: int, fewest: int = 1) -> Patches:
    """Spend `share` on about `most` patches where they are heavy enough, and on at least `fewest` in any case."""
    typical = whole.masses[0] / max(fewest, _FIRST_PARTS)
    affordable = (r for r in range(_MOST_ROUNDS + 1) if r and probe.pull_noise(share / r) < _ROUND_NOISE * typical)
    rounds = max([_FEWEST_ROUNDS, *affordable])
    counting = _COUNTING / np.sqrt(probe.n_columns) * share / rounds
    pulling = share / rounds - counting
    lightest = max(_PULL_NOISES * probe.pull_noise(pulling), _COUNT_NOISES * probe.count_noise(counting))
    plan = _Round(counting, pulling, max(lightest, _FEWEST_PEOPLE))

    directions = np.random.default_rng(0)  # public, and no part of the privacy noise: any fixed directions would do
    patches = whole
    for done, room in enumerate(np.linspace(_FIRST_PARTS, most, rounds - 1).round()):
        needed = fewest if done >= rounds - 3 else 1
        patches = _split(patches, probe.scale, _parts(patches, int(room), needed, plan.lightest), directions)
        patches = _settle(probe, patches, plan, fewest)
    return _settle(probe, patches, plan, fewest)


def _parts(patches: Patches, room: int, needed: int, lightest: float) -> Ints:
    """Into how many parts to cut each patch. Wide ones go first, because they may hold several modes."""
    parts = np.ones(len(patches), dtype=np.int64)
    most_parts = np.minimum(patches.masses // lightest, _FIRST_PARTS if len(patches) == 1 else 2)
    promise = patches.radii**2 * np.sqrt(patches.masses + 1)
    for total in range(len(patches), max(room, needed)):
        if np.any(parts < most_parts):
            parts[np.argmax(promise * (parts < most_parts))] += 1
        elif total < needed:
            parts[np.argmax(patches.radii**2 * (patches.masses + 1) / parts)] += 1
        else:
            break
    return parts


def _split(patches: Patches, scale: Floats, parts: Ints, directions: np.random.Generator) -> Patches:
    parents = np.repeat(np.arange(len(parts)), parts)
    children, siblings = patches[parents], parts[parents]
    # What sets the centres apart is likely to set a patch's own rows apart too.
    known = directions.normal(size=(len(parents), len(parts))) @ (patches.centres - patches.centres.mean(axis=0))
    nudges = _unit(known / scale) + _unit(directions.normal(size=known.shape))
    nudges = _unit(nudges - np.add.reduceat(nudges, np.cumsum(parts) - parts)[parents] / siblings[:, None])
    centres = children.centres + _APART * nudges * children.radii[:, None] * scale
    errors = children.errors + children.radii**2 * np.where(siblings > 1, _SPLIT_ERROR, _DRIFT)
    return Patches(centres, children.radii, children.masses / siblings, errors)


def _unit(vectors: Floats) -> Floats:
    return np.asarray(vectors / (np.linalg.norm(vectors, axis=1, keepdims=True) + 1e-300))


def _settle(probe: Probe, patches: Patches, plan: _Round, fewest: int) -> Patches:
    """One step of k-medians, in which the outskirts of each patch move apart from its core."""
    k, edges, count_noise = len(patches), probe.shell_edges(patches), probe.count_noise(plan.counting)
    expected = np.minimum(0.7 * patches.masses, 3 * count_noise)  # so a patch dies the second time that it is not seen
    patches, counts = probe.measure(patches, edges, plan.counting)
    patches = replace(patches, masses=np.where(patches.masses > 0, patches.masses, expected))

    beyond = edges >= _OUTSKIRTS * patches.radii[:, None]
    far_counts = counts * np.column_stack([np.zeros(k), beyond])
    has_far = far_counts.sum(axis=1) > plan.lightest / 2
    far_masses = has_far * far_counts.sum(axis=1)
    far_radii = np.where(has_far, median_distances(far_counts, edges), patches.radii)
    border = np.min(edges, axis=1, where=beyond & has_far[:, None], initial=np.inf, keepdims=True)

    cores = replace(patches, masses=patches.masses - far_masses)
    in_turns = np.arange(2 * k).reshape(2, k).T.ravel()
    both = (cores + Patches(patches.centres, far_radii, far_masses, np.zeros(k)))[in_turns]
    moved = probe.recentre(both, Shells(probe.sites(patches), border), plan.pulling)
    cores, outskirts = moved[::2], moved[1::2]

    # A tail surrounds its core, so its middle is the core's; a cluster that was overlooked lies to one side.
    aside = has_far & (np.linalg.norm((outskirts.centres - cores.centres) / probe.scale, axis=1) > _ASIDE * far_radii)
    cores = replace(cores, masses=cores.masses + ~aside * far_masses)
    alive = cores.masses > max(_ALIVE * count_noise, 1.0)
    alive[np.argsort(-cores.masses)[:fewest]] = True
    return cores[alive] + outskirts[aside]
