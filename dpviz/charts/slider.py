"""A slider's description, for web/sliders.js to draw."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, Literal

_ROUND_NUMBERS = (1, 1.1, 1.2, 1.4, 1.6, 1.8, 2, 2.2, 2.5, 2.8, 3, 3.5, 4, 4.5, 5, 5.5, 6, 7, 8, 9)


@dataclass(frozen=True)
class Slider:
    name: str
    title: str  # also its accessible name
    stops: Sequence[float]
    value: float | Literal["auto"]  # need not be one of the stops
    chosen: float | None = None  # what "auto" came to; giving it adds the auto button
    label: Callable[[float], str] = "{:g}".format
    ends: tuple[str, str] = ("", "")  # a word or two on what each end means
    help: str = ""
    is_suggested: bool = False  # marks it as the one to try next

    def value_at(self, stop: int | Literal["auto"]) -> float | Literal["auto"]:
        return "auto" if stop == "auto" else self.stops[min(max(int(stop), 0), len(self.stops) - 1)]

    def payload(self) -> dict[str, Any]:
        number = (self.chosen or 0.0) if self.value == "auto" else self.value
        return {
            "name": self.name,
            "title": self.title,
            "labels": [self.label(stop) for stop in self.stops],
            "stop": min(range(len(self.stops)), key=lambda stop: abs(self.stops[stop] - number)),
            "label": self.label(number),
            "offersAuto": self.chosen is not None,
            "isAuto": self.value == "auto",
            "isSuggested": self.is_suggested,
            "ends": self.ends,
            "help": self.help,
        }


def log_stops(low: float, high: float) -> tuple[float, ...]:
    """Round numbers from `low` to `high`, twenty to each power of ten."""
    numbers = (float(f"{digits}e{power}") for power in range(-6, 10) for digits in _ROUND_NUMBERS)
    return tuple(number for number in numbers if low <= number <= high)


_EPSILONS = log_stops(0.05, 10)


def epsilon_slider(value: float, stops: Sequence[float] = _EPSILONS) -> Slider:
    return Slider(
        "epsilon",
        "Privacy budget ε",
        stops,
        value,
        ends=("more private", "more accurate"),
        help="How much any one person may sway the result. A smaller ε means more noise.",
    )
