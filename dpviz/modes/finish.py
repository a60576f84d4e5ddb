"""From the ends of the trajectories to a result: merging, dropping, and the return to the data's units."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from scipy.special import chdtri

from dpviz.arrays import Flags, Floats, Ints
from dpviz.modes.ascent import Climb
from dpviz.modes.density import Density
from dpviz.modes.result import DROPPED, Chosen, ModeResult
from dpviz.privacy.curator import Curator

MERGE_DISTANCE = 1.5  # in bandwidths; two modes of a Gaussian kernel estimate are seldom closer than 2
RADIUS_COVERAGE = 0.95


@dataclass(frozen=True, eq=False)
class Found:
    """Modes in the unit cube, in any order."""

    modes: Floats  # (m, d)
    sizes: Floats  # (m,)
    noise_sd: Floats  # (m, d)
    bandwidths: Floats  # (m, d)
    fates: Ints  # (k,)


def merge(ends: Floats, bandwidth: Floats, height: Floats, credible: Flags) -> Ints:
    """Group the end points around the highest credible ones. Returns each one's group, highest first, or DROPPED."""
    fates = np.full(len(ends), DROPPED)
    for leader in np.argsort(-height, kind="stable"):
        if credible[leader] and fates[leader] == DROPPED:
            near = np.linalg.norm((ends - ends[leader]) / bandwidth, axis=1) < MERGE_DISTANCE
            fates[near & (fates == DROPPED)] = fates.max() + 1
    return fates


def group_means(fates: Ints, values: Floats, weights: Floats) -> Floats:
    """The weighted mean of the rows of `values` in each group."""
    members = (fates == np.arange(fates.max(initial=DROPPED) + 1)[:, None]) * weights
    return np.asarray(members @ values / members.sum(axis=1, keepdims=True))


def shared_fields(
    curator: Curator, climb: Climb, chosen: Chosen, count: float, density: Density | None
) -> dict[str, Any]:
    """The fields of every `Result` except `fates`, from values in the unit cube."""
    box = curator.box
    return {
        "trajectories": box.from_unit(climb.trajectories),
        "step_noise": climb.step_noise * box.widths,
        "density": density and density.in_data_units(box),
        "noisy_count": count,
        "chosen": replace(chosen, bandwidth=chosen.bandwidth * box.widths),
        "box": box,
        "spending": curator.budget.spending,
        "queries": tuple(curator.asked),
        "is_simulation": curator.is_simulation,
    }


def mode_result(
    curator: Curator, found: Found, climb: Climb, chosen: Chosen, count: float, density: Density | None = None
) -> ModeResult:
    box = curator.box
    order = np.argsort(-found.sizes, kind="stable")
    rank = np.append(np.argsort(order), DROPPED)  # so that DROPPED, as an index, maps to itself
    return ModeResult(
        modes=box.from_unit(found.modes[order]),
        sizes=np.maximum(found.sizes[order], 0),
        radii=found.noise_sd[order] * np.sqrt(chdtri(box.n_columns, 1 - RADIUS_COVERAGE)) * box.widths,
        bandwidths=found.bandwidths[order] * box.widths,
        fates=rank[found.fates],
        **shared_fields(curator, climb, chosen, count, density),
    )
