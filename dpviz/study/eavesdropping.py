"""A curator that is overheard: each noisy answer is weighed against the two data sets that it could have come from."""

from collections.abc import Callable
from typing import TypeVar

import numpy as np
from scipy.special import log_softmax

from dpviz.arrays import Floats, Ints
from dpviz.privacy.box import Box
from dpviz.privacy.budget import Budget, Charge, Mechanism, Pure
from dpviz.privacy.curator import Curator, noise_sd
from dpviz.privacy.noise import Noise
from dpviz.privacy.queries import Answer, Count, Histogram, KernelSum, Select
from dpviz.privacy.rows import Rows

Additive = TypeVar("Additive", Count, Histogram, KernelSum)

_FAINTEST = 1e-6  # stands in for no noise, under which the likelihoods would be 0 and 1


class OverheardCurator(Curator):
    """Answers like any curator, with `noise_share` of the noise, and adds up what the answers give away.

    `loss` holds, for each mechanism, the log of how much likelier its answers are with the person than without.
    """

    def __init__(
        self, worlds: tuple[Rows, Rows], is_in: bool, budget: Budget, noise: Noise, noise_share: float = 1.0
    ) -> None:
        self._source = _Scaled(noise, noise_share)
        super().__init__(worlds[is_in], budget, self._source)
        self._replay = _Replay(max(noise_share, _FAINTEST))
        self._twins = [Curator(rows, _Bottomless(1.0), self._replay) for rows in worlds]
        self.loss: dict[Mechanism, float] = {"laplace": 0.0, "gaussian": 0.0, "exponential": 0.0}

    def restrict(self, box: Box) -> None:
        super().restrict(box)
        for twin in self._twins:
            twin.restrict(box)

    def count(self, query: Count) -> Answer:
        return self._weigh(Curator.count, query, noise_sd(query.cost))

    def histogram(self, query: Histogram) -> Answer:
        return self._weigh(Curator.histogram, query, noise_sd(query.cost))

    def clipped_sum(self, query: KernelSum) -> Answer:
        return self._weigh(Curator.clipped_sum, query, noise_sd(query.cost) * query.clip)

    def select(self, query: Select) -> Ints:
        self._source.drawn.clear()
        drawn = super().select(query)
        for sign, twin in zip((-1, 1), self._twins, strict=True):
            self._replay.log_chances.clear()
            twin.select(query)
            draws = zip(self._replay.log_chances, self._source.drawn, strict=True)
            self.loss["exponential"] += sign * sum(float(chances[index]) for chances, index in draws)
        return drawn

    def _weigh(self, ask: Callable[[Curator, Additive], Answer], query: Additive, sd: float) -> Answer:
        answer, sd = ask(self, query), sd * self._replay.noise_share
        without, with_person = ((answer.values - ask(twin, query).values) / sd for twin in self._twins)
        if isinstance(query.cost, Pure):
            self.loss["laplace"] += float(np.sqrt(2) * np.sum(np.abs(without) - np.abs(with_person)))
        else:
            self.loss["gaussian"] += float(np.sum(without**2 - with_person**2) / 2)
        return answer


class _Scaled:
    """Another source with its scales multiplied. Unless that silences it, it still claims the full noise."""

    def __init__(self, noise: Noise, share: float) -> None:
        self._noise, self._share = noise, share
        self.is_simulation, self.loudness = noise.is_simulation, float(share > 0)
        self.drawn: list[int] = []

    def laplace(self, scale: float, size: int) -> Ints | Floats:
        return self._noise.laplace(scale * self._share, size)

    def gaussian(self, scale: float, size: int) -> Ints | Floats:
        return self._noise.gaussian(scale * self._share, size)

    def select(self, utilities: Ints, scale: float) -> int:
        self.drawn.append(self._noise.select(utilities, scale * self._share))
        return self.drawn[-1]


class _Replay:
    """No noise; a selection notes each candidate's chance instead of drawing."""

    is_simulation, loudness = True, 0.0

    def __init__(self, noise_share: float) -> None:
        self.noise_share = noise_share
        self.log_chances: list[Floats] = []

    def laplace(self, scale: float, size: int) -> Floats:
        return np.zeros(size)

    gaussian = laplace

    def select(self, utilities: Ints, scale: float) -> int:
        self.log_chances.append(log_softmax(utilities / (scale * self.noise_share)))
        return 0


class _Bottomless(Budget):
    """The attacker already knows both data sets, so a replay costs nothing."""

    def charge(self, charge: Charge) -> None:
        pass
