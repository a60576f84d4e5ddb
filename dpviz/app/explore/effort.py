"""Refusing settings that are each within their limits, but together too slow for a live page."""

import numpy as np

from dpviz import limits
from dpviz.errors import InputError
from dpviz.modes.settings import Settings, or_auto
from dpviz.study.lab import Lab

_TYPICAL_CLIMB = {"auto": (8, 4), "paper": (20, 15)}  # starts and steps
_TYPICAL_BANDWIDTH, _CELLS_A_BANDWIDTH = 0.07, 8


def check_effort(lab: Lab, settings: Settings) -> None:
    """A recipe's own choices always pass, however large the data."""
    if _effort(lab, settings) > max(limits.MAX_LIVE_EFFORT, _effort(lab, Settings(recipe=settings.recipe))):
        raise InputError(
            "These settings would take too long on a live page. "
            "Use fewer steps, starts or rows, or a wider bandwidth, or run them on the command line."
        )


def _effort(lab: Lab, settings: Settings) -> float:
    """Roughly how many numbers the ascent works out. In few columns, nearby rows share a cell."""
    starts, steps = _TYPICAL_CLIMB[settings.recipe]
    n_columns, cells = lab.box.n_columns, float(lab.n_inside)
    shares = settings.unit_bandwidth(lab.box)
    if n_columns <= limits.MAX_GRID_COLUMNS:
        shares = np.full(n_columns, _TYPICAL_BANDWIDTH) if shares is None else shares
        cells = min(cells, float(np.prod(np.ceil(_CELLS_A_BANDWIDTH / shares))))
    starts = max(or_auto(settings.n_starts, starts), settings.n_modes or 0)
    return cells * (n_columns + 1) * starts * or_auto(settings.steps, steps)
