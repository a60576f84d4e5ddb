"""The patients of an imaginary clinic, whom the lessons follow: where they live and how long they wait."""

from dataclasses import replace

import numpy as np

from dpviz.data.dataset import Dataset
from dpviz.data.entry import MODES_AND_CLUSTERS, Entry, Parameter, row_count
from dpviz.data.mixture import Mixture

VILLAGE_NAMES = ("Westby", "Eastham", "Northwick", "the hamlet")
VILLAGES = Mixture.of(
    [[4.2, 4.2], [15.0, 3.2], [10.6, 8.0], [18.0, 8.0]], scales=[0.8, 0.8, 0.55, 0.4], weights=[0.42, 0.33, 0.22, 0.03]
)
PATIENTS = 2000
ADA_HOME = (5.25, 4.25)  # on the side of Westby, where one person moves its mode the most
HOME_STEP = 0.25  # km between the places where she can live

_COLUMNS = ("km east", "km north")
_EAST, _NORTH = 20.0, 10.0
_USUAL_WAIT, _WAIT_SPREAD, _LONGEST_WAIT = 20.0, 7.0, 80.0


def _homes(rng: np.random.Generator, n: int) -> Dataset:
    values, villages = VILLAGES.draw(n, rng)
    high = np.array([_EAST, _NORTH])
    return Dataset(
        "", "simulated", _COLUMNS, values, np.zeros(2), high, VILLAGES.modes(), villages, class_names=VILLAGE_NAMES
    )


def _homes_and_ada(rng: np.random.Generator, n: int, east: float, north: float) -> Dataset:
    others = _homes(rng, n - 1)
    return replace(others, values=np.vstack([[east, north], others.values]), true_classes=None, class_names=())


def _waits(rng: np.random.Generator, n: int) -> Dataset:
    values, high = rng.gumbel(_USUAL_WAIT, _WAIT_SPREAD, size=(n, 1)), np.array([_LONGEST_WAIT])
    return Dataset("", "simulated", ("minutes waited",), values, np.zeros(1), high, np.array([[_USUAL_WAIT]]))


ENTRIES = (
    Entry(
        "lakeside",
        "Lakeside patients",
        "The homes of a clinic's patients: three villages and a hamlet, around a lake.",
        MODES_AND_CLUSTERS,
        _homes,
        (row_count(PATIENTS),),
    ),
    Entry(
        "lakeside-ada",
        "Lakeside, with Ada",
        "The same patients and one more, Ada, whose home you can move.",
        ("modes",),
        _homes_and_ada,
        (
            row_count(PATIENTS + 1),
            Parameter("east", "Ada’s home (km east)", HOME_STEP, _EAST, ADA_HOME[0], step=HOME_STEP),
            Parameter("north", "Ada’s home (km north)", HOME_STEP, _NORTH, ADA_HOME[1], step=HOME_STEP),
        ),
    ),
    Entry(
        "waits",
        "Waiting times",
        "Minutes that a clinic's patients waited: most about 20, and some far longer.",
        ("modes",),
        _waits,
        (row_count(20_000),),
    ),
)
