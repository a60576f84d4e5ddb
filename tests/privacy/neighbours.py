"""Pairs of data sets that differ by one person, made as awkward as the library allows."""

from dataclasses import dataclass

import numpy as np
from hypothesis import HealthCheck, settings
from hypothesis import strategies as st

from dpviz.privacy.box import Box
from dpviz.privacy.rows import Rows
from dpviz.privacy.territories import Sites

SIDES = [(0.0, 1.0), (-87.7, 0.3), (1e9, 1e-3), (-1e12, 3e12), (1e-7, 1e-9)]  # low, width
ODD_VALUES = [np.nan, np.inf, -np.inf, 1.7e308, -1e300, 5e-324, -0.0]

rngs = st.integers(0, 2**32).map(np.random.default_rng)


def seeded(examples):
    return settings(
        max_examples=examples, derandomize=True, database=None, deadline=None, suppress_health_check=list(HealthCheck)
    )


@dataclass
class Pair:
    without: Rows
    with_person: Rows
    alone: Rows
    place: np.ndarray  # about where the person is, in the unit cube


@st.composite
def pairs(draw, d, boxed=True):
    rng = draw(rngs)
    low, width = np.array(SIDES)[rng.integers(len(SIDES), size=d)].T
    box = Box.of((low, low + width))
    unit = rng.choice(["rows", "groups", "counts"])
    place = np.where(rng.random(d) < 0.15, rng.choice([0.0, 0.5, 1.0], d), rng.random(d))

    def scatter(n, centre):
        points = centre + rng.choice([0.0, 0.003, 0.05, 0.4]) * rng.normal(size=(n, d))
        values = low + points * box.widths
        odd = rng.random((n, d)) < rng.choice([0.0, 0.0, 0.3]) / d
        return np.where(odd, rng.choice(ODD_VALUES, (n, d)), values)

    others = scatter(rng.choice([0, 1, 2, 15, 300]), place if rng.random() < 0.5 else rng.random(d))
    own = scatter(rng.choice([1, 2, 3, 7, 1000]) if unit == "groups" else 1, place)
    n, everyone = len(others), np.concatenate([others, own])
    labels = {}
    if unit == "groups":
        labels["groups"] = np.concatenate([rng.integers(1, n // 2 + 2, n), np.zeros(len(own), dtype=int)])
    if unit == "counts":  # 2**38 people overflow 64 bits, which takes the path through Python's integers
        labels["counts"] = np.append(rng.choice([0, 1, 5, 2.5, -1, np.nan, rng.choice([9, 2**38])], n), 1)

    def rows(chosen):
        own_labels = {name: values[chosen] for name, values in labels.items()}
        return Rows(everyone[chosen], box if boxed else None, overwrite=rng.random() < 0.5, **own_labels)

    return Pair(rows(np.arange(n)), rows(rng.permutation(len(everyone))), rows(np.arange(n, len(everyone))), place)


def change(total, pair):
    """What the person does to an exact total, which must be what they give when alone: no other row may move."""
    without, with_person, alone = (total(rows).astype(object) for rows in (pair.without, pair.with_person, pair.alone))
    assert (with_person - without).tolist() == alone.tolist()
    return with_person - without


def lattice(rng, d):
    """None, one coarse enough to pool the rows, or one too fine for that."""
    return [None, 2.0 ** -rng.integers(1, 5, d), 2.0 ** -rng.integers(10, 48, d)][rng.integers(3)]


def sites(rng, d, k):
    centres = rng.random((4, d))[rng.integers(4, size=k)]  # some coincide
    return Sites(centres, 10 ** rng.uniform(-1, 0, d), int(rng.choice([1, 1, 3])))


def in_unit_cube(points, **labels):
    points = np.asarray(points, dtype=float)
    return Rows(points, Box.of((0, 1), points.shape[1]), **labels)
