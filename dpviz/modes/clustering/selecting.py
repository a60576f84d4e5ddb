"""Choosing which modes become clusters, with each start's fate kept in step."""

from dataclasses import replace

import numpy as np

from dpviz import limits
from dpviz.arrays import Floats, Ints
from dpviz.modes.result import DROPPED, ModeResult
from dpviz.modes.settings import Settings, or_auto

SIZES_SHARE = 0.04

_FEWEST_PEOPLE, _LEAST_SHARE = 10.0, 0.005  # a cluster whose noisy size is under either is too small to trust
_STARTS_A_MODE, _FEWEST_STARTS = 3, 16


def untold(settings: Settings) -> Settings:
    """Told a number, a recipe makes it up with doubtful peaks. Dividing a real hill serves clusters better."""
    starts = settings.n_starts
    if settings.recipe == "paper" and settings.n_modes:
        starts = or_auto(starts, int(np.clip(_STARTS_A_MODE * settings.n_modes, _FEWEST_STARTS, limits.MAX_STARTS)))
    return replace(settings, n_modes=None, n_starts=starts)


def reordered(result: ModeResult, order: Ints) -> ModeResult:
    """Keep the modes that `order` names, in that order."""
    rank = np.full(len(result.modes) + 1, DROPPED)  # one more, so that DROPPED, as an index, maps to itself
    rank[order] = np.arange(len(order))
    return replace(
        result,
        modes=result.modes[order],
        sizes=result.sizes[order],
        radii=result.radii[order],
        bandwidths=result.bandwidths[order],
        fates=rank[result.fates],
    )


def without_small(result: ModeResult, most: int | None = None) -> ModeResult:
    large = result.sizes >= max(_FEWEST_PEOPLE, _LEAST_SHARE * result.noisy_count)
    return reordered(result, np.flatnonzero(large)[:most])


def with_divided(result: ModeResult, centres: Floats, hills: Ints, radii: Floats) -> ModeResult:
    """Put `centres` and `radii`, in the unit cube, in place of the modes on each hill that has gained a centre."""
    box, n_modes = result.box, len(result.modes)
    modes, radii = box.from_unit(centres), np.minimum(radii, 1) * box.widths
    bandwidths = np.tile(result.chosen.bandwidth, (len(centres), 1))
    whole = np.flatnonzero(~np.isin(hills[:n_modes], hills[n_modes:]))
    modes[whole], radii[whole], bandwidths[whole] = result.modes[whole], result.radii[whole], result.bandwidths[whole]
    return replace(result, modes=modes, radii=radii, bandwidths=bandwidths)
