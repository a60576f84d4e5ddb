"""The public settings of one run, checked before any row is read."""

from dataclasses import dataclass
from numbers import Integral, Real
from typing import Any, Literal, TypeVar

import numpy as np

from dpviz import limits
from dpviz.arrays import Floats
from dpviz.errors import InputError
from dpviz.kernels import KERNEL_ORDERS
from dpviz.privacy.box import Box

Auto = Literal["auto"]
Recipe = Literal["auto", "paper"]
Task = Literal["modes", "clusters", "regression"]
Value = TypeVar("Value")

_BANDWIDTH_RANGE = (1e-9, 1e3)  # as shares of the box, beyond which the arithmetic loses its meaning


@dataclass(frozen=True)
class Settings:
    """The estimators' parameters of the same names; hashable, so that it can key a cache."""

    epsilon: float = 1.0
    delta: float = 1e-6
    recipe: Recipe = "auto"
    bandwidth: float | tuple[float, ...] | Auto = "auto"
    kernel_order: int = 2
    clip: float | Auto = "auto"
    n_modes: int | None = None
    steps: int | Auto = "auto"
    step_size: float | Auto = "auto"
    n_starts: int | Auto = "auto"
    suppression_radius: float | Auto = "auto"
    start_share: float | Auto = "auto"

    def __post_init__(self) -> None:
        self._require("epsilon", Real, limits.EPSILON_RANGE)
        self._require("delta", Real, limits.DELTA_RANGE)
        self._require("clip", Real, limits.CLIP_RANGE, "auto")
        self._require("n_modes", Integral, (1, limits.MAX_MODES), None)
        self._require("steps", Integral, (1, limits.MAX_STEPS), "auto")
        self._require("step_size", Real, limits.STEP_SIZE_RANGE, "auto")
        self._require("n_starts", Integral, (1, limits.MAX_STARTS), "auto")
        self._require("suppression_radius", Real, limits.SUPPRESSION_RADIUS_RANGE, "auto")
        self._require("start_share", Real, limits.START_SHARE_RANGE, "auto")
        if not isinstance(self.recipe, str) or self.recipe not in ("auto", "paper"):
            raise InputError(f"recipe must be 'auto' or 'paper', not {self.recipe!r}.")
        if not isinstance(self.kernel_order, Integral) or self.kernel_order not in KERNEL_ORDERS:
            raise InputError(f"kernel_order must be 2, 4, 6 or 8, not {self.kernel_order!r}.")
        object.__setattr__(self, "bandwidth", _checked_bandwidth(self.bandwidth))

    def unit_bandwidth(self, box: Box) -> Floats | None:
        """The user's bandwidth as a share of each side of the box, or None when it is left to the recipe."""
        if self.bandwidth == "auto":
            return None
        if np.size(self.bandwidth) not in (1, box.n_columns):
            raise InputError(f"bandwidth must be one number, or one for each of the {box.n_columns} columns.")
        shares: Floats = np.asarray(self.bandwidth) / box.widths
        least, most = _BANDWIDTH_RANGE
        if not np.all((least <= shares) & (shares <= most)):
            raise InputError(f"bandwidth must be from {least:g} to {most:g} times the width of the bounds.")
        return shares

    def _require(self, name: str, kind: type, valid: tuple[float, float], *words: str | None) -> None:
        value = getattr(self, name)
        if isinstance(value, str | None) and value in words:
            return
        number: Any = value
        if isinstance(value, bool) or not isinstance(value, kind) or not valid[0] <= number <= valid[1]:
            noun = "a whole number" if kind is Integral else "a number"
            others = "".join(f" or {word!r}" for word in words)
            raise InputError(f"{name} must be {noun} from {valid[0]:g} to {valid[1]:g}{others}, not {value!r}.")
        object.__setattr__(self, name, int(number) if kind is Integral else float(number))


def or_auto(setting: Value | Auto, automatic: Value) -> Value:
    return automatic if isinstance(setting, str) else setting


def _checked_bandwidth(bandwidth: Any) -> float | tuple[float, ...] | Auto:
    if isinstance(bandwidth, str) and bandwidth == "auto":
        return "auto"
    values = np.asarray(bandwidth, dtype=object)
    numbers = all(isinstance(v, Real) and not isinstance(v, bool) and 0 < float(v) < np.inf for v in values.flat)
    if not numbers or values.ndim > 1 or not values.size:
        raise InputError(f"bandwidth must be a number above 0, one such per column, or 'auto', not {bandwidth!r}.")
    return tuple(map(float, values)) if values.ndim else float(bandwidth)
