"""The two sources of noise. Scales and utilities are in the curator's fixed-point units."""

from typing import Any, Protocol

import numpy as np

from dpviz.arrays import Floats, Ints

Seed = int | np.random.Generator | np.random.SeedSequence


class Noise(Protocol):
    is_simulation: bool
    loudness: float  # 1 in both sources here; a study silences its own to get the non-private baseline

    def laplace(self, scale: float, size: int) -> Ints | Floats: ...

    def gaussian(self, scale: float, size: int) -> Ints | Floats: ...

    def select(self, utilities: Ints, scale: float) -> int:
        """Draw an index with probability proportional to exp(utility / scale)."""


class SecureNoise:
    """OpenDP's exact integer samplers, fed by the system's entropy."""

    is_simulation = False
    loudness = 1.0

    def __init__(self) -> None:
        # Imported here because simulations never need the native library.
        from opendp import domains, measurements, measures, metrics, mod

        mod.enable_features("contrib")
        self._measurements: Any = measurements
        self._integers = domains.vector_domain(domains.atom_domain(T="i64"))
        self._l1, self._l2 = metrics.l1_distance(T="i64"), metrics.l2_distance(T="f64")
        self._monotone = metrics.linf_distance(T="i64", monotonic=True)
        # Only under this measure is noisy max the exponential mechanism; the pure one is permute-and-flip.
        self._gumbel = measures.zero_concentrated_divergence()

    def laplace(self, scale: float, size: int) -> Ints:
        return self._draw(self._measurements.make_laplace(self._integers, self._l1, scale), size)

    def gaussian(self, scale: float, size: int) -> Ints:
        return self._draw(self._measurements.make_gaussian(self._integers, self._l2, scale), size)

    def select(self, utilities: Ints, scale: float) -> int:
        return int(self._measurements.make_noisy_max(self._integers, self._monotone, self._gumbel, scale)(utilities))

    @staticmethod
    def _draw(measurement: Any, size: int) -> Ints:
        return np.array(measurement(np.zeros(size, dtype=np.int64)), dtype=np.int64)


class SimulatedNoise:
    """The same distributions from a seed: repeatable, and therefore not private.

    Each query has its own stream, so that a setting which resizes one query leaves the others' noise alone.
    """

    is_simulation = True
    loudness = 1.0

    def __init__(self, seed: Seed) -> None:
        self._root = np.random.default_rng(np.random.default_rng(seed).integers(2**63, size=2))

    def laplace(self, scale: float, size: int) -> Floats:
        return self._stream().laplace(0.0, scale * self.loudness, size)

    def gaussian(self, scale: float, size: int) -> Floats:
        return self._stream().normal(0.0, scale * self.loudness, size)

    def select(self, utilities: Ints, scale: float) -> int:
        return int(np.argmax(utilities + self._stream().gumbel(0.0, scale * self.loudness, len(utilities))))

    def _stream(self) -> np.random.Generator:
        return self._root.spawn(1)[0]


def noise_for(seed: Seed | None) -> Noise:
    return SecureNoise() if seed is None else SimulatedNoise(seed)
