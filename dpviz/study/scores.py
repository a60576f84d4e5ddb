"""How far found modes are from reference ones, counting those that are missed or spurious."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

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
    return _score_groups(found[None], reference[None], widths)


def score_slices(found: Sequence[Floats], reference: Sequence[Floats], height: float) -> Score:
    """Score the conditional modes of y at each of several x as one, in a box of this height."""
    return _score_groups(_padded(found), _padded(reference), np.array([height]))


def _score_groups(found: Floats, reference: Floats, widths: Floats) -> Score:
    """Both are (groups, modes, d), padded with NaN. Modes are paired within each group alone."""

    def distances(points: Floats) -> Floats:
        offsets = (reference[:, :, None] - points[:, None]) / widths
        return np.asarray(np.nan_to_num(np.linalg.norm(offsets, axis=-1), nan=np.inf))

    furthest = _FURTHEST_MATCH * np.sqrt(len(widths))
    to_others = np.where(np.eye(reference.shape[1], dtype=bool), np.inf, distances(reference))
    reach = to_others.min(axis=-1, initial=2 * furthest) / 2
    # Reaches never overlap, so taking each reference mode's nearest is the best pairing.
    to_found = distances(found)
    was_found = to_found.min(axis=-1, initial=np.inf) < reach
    groups = np.nonzero(was_found)[0]
    nearest = to_found[was_found].argmin(axis=-1) if len(groups) else groups
    is_real = np.zeros(found.shape[:2], dtype=bool)
    is_real[groups, nearest] = True

    in_reference, in_found = ~np.isnan(reference[..., 0]), ~np.isnan(found[..., 0])
    penalty = (reach[in_reference].mean() if in_reference.any() else furthest) * np.sqrt(np.mean(widths**2))
    offsets = found[groups, nearest] - reference[was_found]
    return Score(offsets, was_found[in_reference], is_real[in_found], float(penalty))


def _padded(slices: Sequence[Floats]) -> Floats:
    table = np.full((len(slices), max(map(len, slices)), 1), np.nan)
    for row, values in zip(table, slices, strict=True):
        row[: len(values), 0] = values
    return table


def agreement(labels: Ints, others: Ints) -> float:
    """The adjusted Rand index: 1 for the same grouping, about 0 for chance. scikit-learn's takes a second to import."""

    def pairs(groups: Ints) -> float:
        sizes = np.unique(groups, return_counts=True)[1].astype(np.float64)
        return float(sizes @ (sizes - 1) / 2)

    ours, theirs, both = pairs(labels), pairs(others), pairs(labels * 2**32 + others)
    by_chance = ours * theirs / max(pairs(np.zeros_like(labels)), 1)
    room = (ours + theirs) / 2 - by_chance
    return (both - by_chance) / room if room else 1.0
