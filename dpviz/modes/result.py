"""What a run releases. Everything here is in the data's units and is computed from noisy answers alone."""

from dataclasses import dataclass

from dpviz.arrays import Floats, Ints
from dpviz.modes.density import Density
from dpviz.privacy.box import Box
from dpviz.privacy.budget import Spending
from dpviz.privacy.queries import Query

DROPPED = -1


@dataclass(frozen=True, eq=False)
class Chosen:
    """The value that each "auto" setting took, or the user's own."""

    bandwidth: Floats  # (d,); where each mode has its own, one that would serve them all
    clip: float
    steps: int
    n_starts: int
    start_share: float
    suppression_radius: float | None = None  # in bandwidths; None where starts are not drawn


@dataclass(frozen=True, eq=False)
class Result:
    """What the three tasks share: k starts that climbed for T steps in d columns."""

    trajectories: Floats  # (T + 1, k, d)
    step_noise: Floats  # (T, k, d): the standard deviation that privacy noise gave each step
    fates: Ints  # (k,): the mode or branch that each start became part of, or DROPPED
    density: Density | None  # the noisy histogram, where the recipe bought one
    noisy_count: float
    chosen: Chosen
    box: Box
    spending: Spending
    queries: tuple[Query, ...]  # as asked, in the unit cube
    is_simulation: bool

    @property
    def starts(self) -> Floats:
        starts: Floats = self.trajectories[0]
        return starts


@dataclass(frozen=True, eq=False)
class ModeResult(Result):
    modes: Floats  # (m, d), heaviest first
    sizes: Floats  # (m,): the noisy number of people around each mode
    radii: Floats  # (m, d): half-axes of an ellipse that holds the noise-free mode 95 times in 100
    bandwidths: Floats  # (m, d)
