"""The questions that a curator answers: frozen records of public values, in the unit cube."""

from dataclasses import dataclass

from dpviz.arrays import Flags, Floats
from dpviz.privacy.budget import Cost
from dpviz.privacy.partitions import Partition
from dpviz.privacy.territories import AroundSites, Territories


@dataclass(frozen=True, eq=False)
class Count:
    """How many people there are."""

    stage: str
    cost: Cost


@dataclass(frozen=True, eq=False)
class Histogram:
    """How many people each cell of a public partition holds."""

    stage: str
    cost: Cost
    partition: Partition


@dataclass(frozen=True, eq=False)
class Select:
    """Draw one allowed cell of a regular grid over the cube, favouring those with many people near them.

    With `sliced`, each index of the first axis is a disjoint slice of the rows that gets a draw of its own.
    """

    stage: str
    cost: Cost
    allowed: Flags  # its shape is the grid's
    bandwidth: Floats  # (d,): how far "near" reaches
    sliced: bool = False
    among: Territories | None = None  # in place of a grid: the cells to draw from, favouring those with many people


@dataclass(frozen=True, eq=False)
class KernelSum:
    """The sum over rows of each row's density weight and gradient at k points, clipped as one vector.

    The answer is (k, 1 + gradient columns), or has no density column when `density_weight` is 0.
    A pure cost clips in L1 and adds Laplace noise; a concentrated one clips in L2 and adds Gaussian noise.
    """

    stage: str
    cost: Cost
    points: Floats  # (k, d)
    bandwidths: Floats  # (k, d)
    clip: float
    order: int = 2
    density_weight: float = 0.0
    axes: tuple[int, ...] | None = None  # the columns whose gradient is wanted; None is all
    tilts: Floats | None = None  # (k, d, d): u becomes tilt @ u, for a kernel that follows a tilted bump
    mixing: Floats | None = None  # (k, k): applied across the points before clipping
    exclusive: bool = False  # a row pulls only on the point that is fewest bandwidths away
    lattice: Floats | None = None  # (d,): rows are first snapped to multiples of these
    owners: AroundSites | None = None  # a row pulls only on the point of its cell, and only if it is in the sample
    folded: bool = False  # each gradient entry loses its sign, so that the sum measures spread


Query = Count | Histogram | Select | KernelSum


@dataclass(frozen=True, eq=False)
class Answer:
    values: Floats
    noise_sd: float  # of each value, independently
