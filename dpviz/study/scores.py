"""How far found modes are from reference ones, counting those that are missed or spurious."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.spatial.distance import cdist

from dpviz.arrays import Flags, Floats, Ints

_FURTHEST_MATCH = 0.1  # as a share of the box's diagonal


@dataclass(frozen=True, eq=False)
class Score:
    offsets: Floats  # (matched, d): found minus reference, in the data's units
    was_found: Flags  # for each reference mode
    is_real: Flags  # for each found mode
    penalty: float  # what a missed or spurious mode counts for in `error`

    @property
    def matched(self) -> int:
        return len(self.offsets)

    @property
    def missed(self) -> int:
        return len(self.was_found) - self.matched

    @property
    def spurious(self) -> int:
        return len(self.is_real) - self.matched

    @property
    def exact(self) -> bool:
        return self.missed == self.spurious == 0

    @property
    def column_errors(self) -> Floats:
        """The root mean square offset of the matched modes in each column; zeros if none matched."""
        return np.asarray(np.sqrt(np.sum(self.offsets**2, axis=0) / max(self.matched, 1)))

    @property
    def error(self) -> float:
        """The OSPA distance in the data's units: a root mean square in which an unmatched mode costs `penalty`."""
        unmatched = max(self.missed, self.spurious)
        squares = np.sum(self.offsets**2) + unmatched * self.penalty**2
        return float(np.sqrt(squares / max(self.matched + unmatched, 1)))


def score_modes(found: Floats, reference: Floats, widths: Floats) -> Score:
    """Pair modes one to one, in a box with sides `widths`, so that no column outweighs another.

    A found mode can match a reference mode when it is less than halfway to that one's nearest neighbour.
    """
    furthest = _FURTHEST_MATCH * np.sqrt(len(widths))
    gaps = cdist(reference / widths, reference / widths)
    np.fill_diagonal(gaps, np.inf)
    reach = gaps.min(axis=1, initial=2 * furthest) / 2
    # Reaches never overlap, so taking each reference mode's nearest is the best pairing.
    distance = cdist(reference / widths, found / widths)
    rows = np.flatnonzero(distance.min(axis=1, initial=np.inf) < reach)
    columns = distance[rows].argmin(axis=1) if len(rows) else rows
    was_found, is_real = np.zeros(len(reference), dtype=bool), np.zeros(len(found), dtype=bool)
    was_found[rows] = is_real[columns] = True
    penalty = (reach.mean() if len(reach) else furthest) * np.sqrt(np.mean(widths**2))
    return Score(found[columns] - reference[rows], was_found, is_real, float(penalty))


def score_slices(found: Sequence[Floats], reference: Sequence[Floats], height: float) -> Score:
    """Score the conditional modes of y at each of several x as one, in a box of this height."""
    widths = np.array([height])
    scores = [score_modes(f[:, None], r[:, None], widths) for f, r in zip(found, reference, strict=True)]
    return Score(
        np.concatenate([score.offsets for score in scores]),
        np.concatenate([score.was_found for score in scores]),
        np.concatenate([score.is_real for score in scores]),
        float(np.mean([score.penalty for score in scores])),
    )


def agreement(labels: Ints, others: Ints) -> float:
    """The adjusted Rand index: 1 for the same grouping, about 0 for chance. scikit-learn's takes a second to import."""

    def pairs(groups: Ints) -> float:
        sizes = np.unique(groups, return_counts=True)[1].astype(np.float64)
        return float(sizes @ (sizes - 1) / 2)

    ours, theirs, both = pairs(labels), pairs(others), pairs(labels * 2**32 + others)
    by_chance = ours * theirs / max(pairs(np.zeros_like(labels)), 1)
    room = (ours + theirs) / 2 - by_chance
    return (both - by_chance) / room if room else 1.0
