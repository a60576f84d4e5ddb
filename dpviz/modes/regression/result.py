"""What modal regression releases, and the return to the data's units."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.special import ndtri

from dpviz.arrays import Floats, Ints
from dpviz.modes.ascent import Climb
from dpviz.modes.density import Density
from dpviz.modes.finish import RADIUS_COVERAGE, shared_fields
from dpviz.modes.result import DROPPED, Chosen, Result
from dpviz.privacy.curator import Curator

TABLE_COLUMNS = ("branch", "x", "y", "radius")


@dataclass(frozen=True, eq=False)
class Branch:
    """One conditional mode of y, followed along x. Straight lines join its points."""

    x: Floats  # (p,), rising from where the branch begins to where it ends
    y: Floats  # (p,)
    radii: Floats  # (p,): y ± this holds the noise-free branch about 95 times in 100
    size: float  # the noisy number of people around it

    def at(self, x: Floats) -> Floats:
        """The branch's y at each x, or NaN where it does not reach."""
        return np.asarray(np.interp(x, self.x, self.y, left=np.nan, right=np.nan))


@dataclass(frozen=True, eq=False)
class BranchResult(Result):
    """The starts lie on the mesh and move in y alone. There may be none."""

    mesh: Floats  # (M,): the values of x at which modes were sought
    branches: tuple[Branch, ...]  # heaviest first

    def heights(self, x: Floats) -> Floats:
        """Each branch's y at each x, as (len(x), branches), with NaN where a branch does not reach."""
        return np.array([branch.at(x) for branch in self.branches]).reshape(len(self.branches), len(x)).T

    def modes_at(self, x: float) -> Floats:
        """The conditional modes of y at one x, rising."""
        return self.modes_along(np.array([x], dtype=np.float64))[0]

    def modes_along(self, x: Floats) -> list[Floats]:
        """The conditional modes of y at each x, rising."""
        heights = np.sort(self.heights(x), axis=1)
        return [row[:count] for row, count in zip(heights, np.isfinite(heights).sum(axis=1), strict=True)]

    def table(self) -> Floats:
        """One row of TABLE_COLUMNS for each point of each branch. Branches are numbered from 0."""
        parts = [np.column_stack([np.full(len(b.x), i), b.x, b.y, b.radii]) for i, b in enumerate(self.branches)]
        return np.concatenate([np.zeros((0, len(TABLE_COLUMNS))), *parts])


@dataclass(frozen=True, eq=False)
class FoundBranch:
    """A branch in the unit square."""

    x: Floats
    y: Floats
    noise_sd: Floats
    size: float
    starts: Ints  # the indices of the starts that ended on it


def branch_result(
    curator: Curator,
    mesh: Floats,
    found: Sequence[FoundBranch],
    climb: Climb,
    chosen: Chosen,
    count: float,
    density: Density | None = None,
) -> BranchResult:
    box = curator.box
    fates = np.full(climb.trajectories.shape[1], DROPPED)
    branches = []
    for number, branch in enumerate(sorted(found, key=lambda branch: -branch.size)):
        fates[branch.starts] = number
        points = box.from_unit(np.column_stack([branch.x, branch.y]))
        points[branch.x >= 1, 0] = box.high[0]  # low + width can round to just under it
        radii = branch.noise_sd * ndtri((1 + RADIUS_COVERAGE) / 2) * box.widths[1]
        branches.append(Branch(points[:, 0], points[:, 1], radii, max(branch.size, 0.0)))
    return BranchResult(
        mesh=box.low[0] + mesh * box.widths[0],
        branches=tuple(branches),
        fates=fates,
        **shared_fields(curator, climb, chosen, count, density),
    )
