"""A release as the ledger and the package store it: public choices and noisy answers, in plain values.

These fields are a stored format (docs/formats.md). Add fields only with defaults, and rename none.
"""

from dataclasses import dataclass
from decimal import Decimal
from typing import Any, Literal

Kind = Literal["modes", "clusters", "regression", "stand-in"]
SettingsOrigin = Literal["defaults", "typed", "simulated", "bundled", "stand-in"]


@dataclass(frozen=True)
class Amount:
    """Of privacy budget. In decimals, so that three releases at 0.1 fit a budget of 0.3."""

    epsilon: Decimal = Decimal(0)
    delta: Decimal = Decimal(0)

    @classmethod
    def of(cls, epsilon: float, delta: float) -> "Amount":
        return cls(Decimal(repr(float(epsilon))), Decimal(repr(float(delta))))

    def __add__(self, other: "Amount") -> "Amount":
        return Amount(self.epsilon + other.epsilon, self.delta + other.delta)

    def __sub__(self, other: "Amount") -> "Amount":
        return Amount(self.epsilon - other.epsilon, self.delta - other.delta)

    def covers(self, other: "Amount") -> bool:
        return other.epsilon <= self.epsilon and other.delta <= self.delta

    def __str__(self) -> str:
        return f"ε = {float(self.epsilon):.12g}, δ = {float(self.delta):.12g}"


@dataclass(frozen=True)
class Column:
    name: str
    bounds: tuple[float, float] | None = None  # None: to be estimated privately
    is_date: bool = False  # values and bounds are then days since 1970


@dataclass(frozen=True)
class Unit:
    """What is protected: each row, all rows with one id in `column`, or each of the people that `column` counts."""

    kind: Literal["row", "person", "count"]
    column: str | None = None


@dataclass(frozen=True)
class Request:
    kind: Kind
    columns: tuple[Column, ...]
    unit: Unit
    settings: dict[str, Any]  # the fields of Settings
    settings_origin: SettingsOrigin = "defaults"
    typed_settings: tuple[str, ...] = ()  # the ones that were set by hand, beside ε and δ

    @property
    def cost(self) -> Amount:
        return Amount.of(self.settings["epsilon"], self.settings["delta"])

    @property
    def names(self) -> tuple[str, ...]:
        return tuple(column.name for column in self.columns)


@dataclass(frozen=True)
class Mode:
    position: tuple[float, ...]
    margin: tuple[float, ...]  # half-axes of the ellipse that holds the noise-free mode about 95 times in 100
    people: int


@dataclass(frozen=True)
class Curve:
    """One branch of a regression."""

    x: tuple[float, ...]
    y: tuple[float, ...]
    margin: tuple[float, ...]
    people: int


@dataclass(frozen=True)
class Field:
    """One value for each point of a grid, with the last axis changing fastest."""

    axes: tuple[tuple[float, ...], ...]
    values: tuple[float, ...]


@dataclass(frozen=True)
class Stage:
    name: str
    epsilon: float
    mechanisms: tuple[str, ...]


@dataclass(frozen=True)
class Outcome:
    bounds: tuple[tuple[float, float], ...]
    stages: tuple[Stage, ...]
    software: dict[str, str]
    modes: tuple[Mode, ...] = ()
    branches: tuple[Curve, ...] = ()
    picture: Field | None = None  # the smoothed noisy density, with a peak of 1
    crowd: Field | None = None  # stand-in data: the noisy number of people at each point


@dataclass(frozen=True)
class Release:
    """With neither an outcome nor a failure, it is still running or was interrupted. Its cost stands either way."""

    id: int
    dataset: str
    created: str  # ISO 8601, in UTC
    request: Request
    budget: Amount
    running_total: Amount  # of the data set, up to and including this release
    follows_row_releases: bool = False  # it protects people, but an earlier release protected single rows
    outcome: Outcome | None = None
    failure: str | None = None
