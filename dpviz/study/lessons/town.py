"""The lessons' town, and the question that a climber asks of it."""

from functools import lru_cache

import numpy as np

from dpviz.arrays import Floats
from dpviz.data.catalogue import load
from dpviz.data.simulated_clinic import PATIENTS
from dpviz.modes.costs import ASCENT
from dpviz.modes.mean_shift import DENSITY_WEIGHT
from dpviz.privacy.budget import Cost
from dpviz.privacy.queries import KernelSum
from dpviz.privacy.rows import lattice_under
from dpviz.study.lab import Lab


@lru_cache(maxsize=16)
def town(patients: int = PATIENTS) -> Lab:
    return Lab(load("lakeside", n=patients))


def pull_query(points: Floats, bandwidth: float, cost: Cost, clip: float, *, snapped: bool = False) -> KernelSum:
    """One step's question for climbers at `points`. Lengths are in km, like all lengths in the lessons."""
    box = town().box
    widths = bandwidth / box.widths
    return KernelSum(
        ASCENT,
        cost,
        box.to_unit(points),
        np.tile(widths, (len(points), 1)),
        clip,
        density_weight=DENSITY_WEIGHT,
        lattice=lattice_under(widths / 4) if snapped else None,
    )
