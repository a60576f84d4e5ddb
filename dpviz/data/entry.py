"""What the catalogue says about one data set, before any of its rows exist."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from numbers import Real

import numpy as np

from dpviz.data.dataset import Dataset, Origin
from dpviz.errors import InputError
from dpviz.limits import SIMULATED_ROWS_RANGE

MODES_AND_CLUSTERS = ("modes", "clusters")


@dataclass(frozen=True)
class Parameter:
    """A number that the user may set; whole when `step` is an int."""

    name: str
    label: str
    low: float
    high: float
    default: float
    step: float = 1

    def checked(self, value: float) -> float:
        whole = isinstance(self.step, int)
        if not isinstance(value, Real) or not self.low <= value <= self.high or (whole and value % 1):
            noun = "a whole number" if whole else "a number"
            raise InputError(f"{self.name} must be {noun} from {self.low:,} to {self.high:,}, not {value!r}.")
        return int(value) if whole else float(value)


def row_count(default: int) -> Parameter:
    return Parameter("n", "Rows", *SIMULATED_ROWS_RANGE, default)


@dataclass(frozen=True)
class Entry:
    key: str
    title: str
    description: str
    tasks: tuple[str, ...]  # of "modes", "clusters" and "regression"; the best suited first
    make: Callable[..., Dataset]  # takes a random generator, then the parameters by name
    parameters: tuple[Parameter, ...] = ()
    origin: Origin = "simulated"
    row: str = "one simulated person"
    source: str = "Simulated by dpviz."
    terms: str = "Free to use."

    def load(self, seed: int = 0, **settings: float | None) -> Dataset:
        """A setting that is None, or that this data set does not have, is ignored."""
        values = {
            parameter.name: parameter.default if value is None else parameter.checked(value)
            for parameter in self.parameters
            for value in [settings.get(parameter.name)]
        }
        return replace(self.make(np.random.default_rng(seed), **values), title=self.title)
