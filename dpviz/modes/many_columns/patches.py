"""Centres with the rows nearest to them, and what can be done with them without asking anything."""

from dataclasses import dataclass, fields
from typing import Self

import numpy as np
from scipy.spatial.distance import cdist

from dpviz.arrays import Flags, Floats, Ints

_POOLING_ERROR = 0.05  # of the pieces' scatter: their middle is only near the top of their bump


@dataclass(frozen=True, eq=False)
class Patches:
    """Centres are in the unit cube. Lengths are in units of a scale for each column, which the probe holds."""

    centres: Floats  # (k, d)
    radii: Floats  # (k,): the median distance of its rows
    masses: Floats  # (k,): people
    errors: Floats  # (k,): the expected squared distance from the centre to where it should be

    def __len__(self) -> int:
        return len(self.centres)

    def __getitem__(self, which: Flags | Ints | slice) -> Self:
        return type(self)(*(getattr(self, field.name)[which] for field in fields(self)))

    def __add__(self, other: Self) -> Self:
        return type(self)(*(np.concatenate([getattr(p, f.name) for p in (self, other)]) for f in fields(self)))

    def gaps(self, scale: Floats) -> Floats:
        """The distance between each two centres; infinite from one to itself."""
        gaps: Floats = cdist(self.centres / scale, self.centres / scale)
        np.fill_diagonal(gaps, np.inf)
        return gaps

    def pooled(self, groups: Ints, scale: Floats) -> "Patches":
        """One patch for each group."""
        members = membership(groups)
        weights = members * (self.masses + 1e-9)
        weights /= weights.sum(axis=1, keepdims=True)
        centres = weights @ self.centres
        offsets = np.sum(((self.centres - centres[groups]) / scale) ** 2, axis=1)
        errors = weights**2 @ self.errors + _POOLING_ERROR * weights @ offsets
        return Patches(centres, np.sqrt(weights @ (self.radii**2 + offsets)), members @ self.masses, errors)


def membership(groups: Ints) -> Floats:
    """A 1 in row g for each member of group g."""
    return np.eye(groups.max() + 1)[:, groups]


def trusted(steps: Floats, noise: Floats, errors: Floats) -> tuple[Floats, Floats]:
    """Shorten each noisy step as a Kalman filter would. Returns the moves and the squared errors that remain."""
    prior = np.maximum(errors, np.sum(steps**2, axis=1) - noise)
    trust = prior / (prior + noise + 1e-300)
    return steps * trust[:, None], trust * noise
