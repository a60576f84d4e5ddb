"""The two questions that measure patches and move them, paid for with shares of one total cost."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from dpviz.arrays import Floats
from dpviz.modes.costs import STARTS
from dpviz.modes.many_columns.patches import Patches, trusted
from dpviz.privacy.budget import Concentrated, Cost, Pure
from dpviz.privacy.curator import Curator, noise_sd
from dpviz.privacy.partitions import Partition
from dpviz.privacy.queries import Answer, Histogram, KernelSum
from dpviz.privacy.territories import AroundSites, Shells, Sites, Territories

_LEAST_RADIUS = 1e-9
_FLAT_KERNEL = 8.0  # a bandwidth of this many radii leaves the clip alone to limit a row's pull
_CLIPPED_PULL = 0.9  # what a clip at the median distance leaves of the average pull
_LAST_THIN_SHELL, _FAR_SHELLS = 3.0, (10.0, 60.0)  # in radii; the far ones find a cluster beside a very tight one
_STANDS_OUT, _HALF_TRUSTED = 2.8, 6.0  # in noise deviations: a shell's count, and the mass behind a new radius


class Probe:
    """Holds what the search has settled so far: each column's scale, the sample, and the share of its cost left."""

    def __init__(self, curator: Curator, total: Cost, scale: Floats | None = None) -> None:
        self._curator, self._total = curator, total
        self.n_columns = curator.n_columns
        self.scale = np.ones(self.n_columns) if scale is None else scale
        self.one_in = 1
        self.share_left = 1 - 1e-9
        self._clip = clip_for_length(total, self.n_columns)

    def count_noise(self, share: float) -> float:
        """The deviation, in people, of a count bought with this share."""
        return noise_sd(self._cost(share)) * self._curator.loudness

    def pull_noise(self, share: float) -> float:
        """The number of people whose mean, bought with this share, would miss by their own radius."""
        return float(self.count_noise(share) * self._clip * np.sqrt(self.n_columns))

    def sites(self, patches: Patches) -> Sites:
        return Sites(patches.centres, self.scale, self.one_in)

    def territories(self, patches: Patches) -> Territories:
        return Territories(self.sites(patches), np.arange(len(patches)))

    def tally(self, partition: Partition, share: float) -> Answer:
        return self._curator.histogram(Histogram(STARTS, self._pay(share), partition))

    def shell_edges(self, patches: Patches, least: float = 0.2) -> Floats:
        """From `least` radii outward. In more columns, distances vary less, so the shells are thinner."""
        step = np.clip(1.4 / np.sqrt(self.n_columns), 0.26, 0.7)
        logs = step * (np.arange(np.floor(np.log(least) / step), np.log(_LAST_THIN_SHELL) / step - 0.5) + 0.5)
        return np.outer(patches.radii, np.append(np.exp(logs), _FAR_SHELLS))

    def measure(self, patches: Patches, edges: Floats, share: float) -> tuple[Patches, Floats]:
        """Renew each patch's radius and mass. Also returns the credible count in each of its shells."""
        answer = self.tally(Shells(self.sites(patches), edges), share)
        counts = _credible(answer.values.reshape(len(patches), -1), answer.noise_sd)
        masses = counts.sum(axis=1)
        trust = 1 - 1 / (1 + (masses / (_HALF_TRUSTED * answer.noise_sd + 1e-9)) ** 3)
        radii = patches.radii * (median_distances(counts, edges) / patches.radii) ** trust
        return replace(patches, radii=np.maximum(radii, _LEAST_RADIUS), masses=masses), counts

    def sum_offsets(self, patches: Patches, owners: AroundSites, share: float, *, folded: bool = False) -> Answer:
        """The sum of each patch's offsets from its centre, in radii, with each offset cut to one radius."""
        bandwidths, clip = _FLAT_KERNEL * patches.radii[:, None] * self.scale, self._clip / _FLAT_KERNEL
        query = KernelSum(STARTS, self._pay(share), patches.centres, bandwidths, clip, owners=owners, folded=folded)
        answer = self._curator.clipped_sum(query)
        return Answer(answer.values * _FLAT_KERNEL, answer.noise_sd * _FLAT_KERNEL)

    def recentre(self, patches: Patches, owners: AroundSites, share: float) -> Patches:
        """Move each centre toward the middle of its rows, as far as the noise allows it to be trusted."""
        answer = self.sum_offsets(patches, owners, share)
        per_person = patches.radii / (_CLIPPED_PULL * np.maximum(patches.masses, max(answer.noise_sd, 1.0)))
        noise = self.n_columns * (answer.noise_sd * per_person) ** 2
        moves, errors = trusted(answer.values * per_person[:, None], noise, patches.errors)
        lengths = np.linalg.norm(moves, axis=1)
        moves *= (patches.radii / np.maximum(lengths, patches.radii))[:, None]
        radii = np.sqrt(np.maximum(patches.radii**2 - lengths**2, patches.radii**2 / 4))
        return Patches(np.clip(patches.centres + moves * self.scale, 0, 1), radii, patches.masses, errors)

    def _pay(self, share: float) -> Cost:
        self.share_left -= share
        return self._cost(share)

    def _cost(self, share: float) -> Cost:
        return part_of([self._total], share)


def part_of(costs: Sequence[Cost], share: float) -> Cost:
    """A share of the total of `costs`, which are all of one kind."""
    amount = share * sum(cost.epsilon if isinstance(cost, Pure) else cost.rho for cost in costs)
    return Pure(amount) if isinstance(costs[0], Pure) else Concentrated(amount)


def clip_for_length(cost: Cost, n_columns: int) -> float:
    """The clip bound that lets a vector of length 1 through. Laplace noise clips in L1, where it is longer."""
    return float(np.sqrt(1 + (n_columns - 1) * 2 / np.pi)) if isinstance(cost, Pure) else 1.0


def median_distances(counts: Floats, edges: Floats) -> Floats:
    """The distance within which half of each row of shell `counts` lies."""
    ends = np.column_stack([edges[:, 0] ** 2 / edges[:, 1], edges, edges[:, -1] ** 2 / edges[:, -2]])
    surplus = np.cumsum(counts, axis=1) - counts.sum(axis=1, keepdims=True) / 2
    at = np.arange(len(counts)), np.argmax(surplus >= 0, axis=1)
    inner, outer = ends[:, :-1][at], ends[:, 1:][at]
    return np.asarray(outer * (inner / outer) ** (surplus[at] / np.maximum(counts[at], 1e-300)))


def _credible(counts: Floats, sd: float) -> Floats:
    """Zero the shells that noise could explain, but keep the flanks of those that it could not."""
    peaks = counts > np.clip(counts.max(axis=1, keepdims=True) - 1e-9, 2 * sd, _STANDS_OUT * sd)
    kept = peaks.copy()
    kept[:, 1:] |= peaks[:, :-1]
    kept[:, :-1] |= peaks[:, 1:]
    return np.where(kept, np.maximum(counts, 0), 0)
