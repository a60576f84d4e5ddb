"""Checking what is asked for, so that nothing which could have been refused is paid for."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, replace
from typing import Any

import numpy as np

from dpviz import limits
from dpviz.errors import InputError
from dpviz.modes.settings import Settings, Task
from dpviz.modes.settings_file import SettingsFile
from dpviz.modes.tasks import check_columns
from dpviz.privacy.box import Box
from dpviz.release.record import Amount, Column, Request, SettingsOrigin, Unit

_HISTOGRAM_SHARE = limits.START_SHARE_RANGE[1]


def release_request(
    task: Task, columns: Sequence[Column], unit: Unit, typed: Mapping[str, Any], saved: SettingsFile | None = None
) -> Request:
    """`typed` holds the fields of Settings that the user gave; they override those of the `saved` file."""
    base = saved.settings if saved else Settings()
    settings = replace(base, **typed)
    by_hand = tuple(n for n in typed if n not in ("epsilon", "delta") and getattr(settings, n) != getattr(base, n))
    origin: SettingsOrigin = "typed" if by_hand else "defaults"
    if saved:
        origin = usable_origin(saved)
        names = tuple(column.name.casefold() for column in columns)
        elsewhere = origin == "stand-in" and names != tuple(name.casefold() for name in saved.tuned_on.columns)
        if elsewhere and settings.bandwidth != "auto" and "bandwidth" not in typed:
            raise InputError(
                f"The settings' bandwidth is in the units of {', '.join(saved.tuned_on.columns)}. "
                "Choose those columns, in that order."
            )
    check_columns(task, len(columns))
    _check_columns(columns, settings)
    return Request(task, tuple(columns), unit, asdict(settings), origin, by_hand)


def stand_in_request(columns: Sequence[Column], unit: Unit, budget: Amount, share: float) -> Request:
    """The default recipe, with nearly all of its `share` of the total `budget` given to its histogram."""
    if len(columns) > limits.MAX_GRID_COLUMNS:
        raise InputError(f"Stand-in data can have at most {limits.MAX_GRID_COLUMNS} columns.")
    settings = Settings(float(f"{share * float(budget.epsilon):.6g}"), delta=0.0, start_share=_HISTOGRAM_SHARE)
    _check_columns(columns, settings)
    return Request("stand-in", tuple(columns), unit, asdict(settings))


def usable_origin(saved: SettingsFile) -> SettingsOrigin:
    if saved.tuned_on.origin == "upload":
        raise InputError(
            "These settings were tuned on uploaded rows, so they could give those rows away and cannot be used in a "
            "release. Use the automatic settings, or make stand-in data and tune on that."
        )
    return saved.tuned_on.origin


def _check_columns(columns: Sequence[Column], settings: Settings) -> None:
    if not 1 <= len(columns) <= limits.MAX_COLUMNS:
        raise InputError(f"Choose from 1 to {limits.MAX_COLUMNS} columns.")
    # An estimated side is at least as wide as its bandwidth, which therefore stands in for it here.
    widths = np.resize(1.0 if settings.bandwidth == "auto" else settings.bandwidth, len(columns))
    low, high = np.array([column.bounds or (0.0, width) for column, width in zip(columns, widths, strict=True)]).T
    settings.unit_bandwidth(Box.of((low, high)))
