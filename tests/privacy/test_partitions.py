from dataclasses import fields
from functools import partial
from typing import get_args

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from dpviz.privacy.partitions import Grid, Knots, Nearest, Partition, Ties, tally
from dpviz.privacy.rows import UNIT
from dpviz.privacy.territories import Borders, Shells, Territories
from tests.privacy.neighbours import change, in_unit_cube, lattice, pairs, rngs, seeded, sites

# The curator silences these; here its parts are called directly.
pytestmark = pytest.mark.filterwarnings("ignore::RuntimeWarning")


def rising(rng):
    return np.unique([0.0, 1.0, *rng.random(rng.integers(6))])


def some_columns(rng, d):
    return tuple(rng.permutation(d)[: rng.integers(1, 4)].tolist())


def grid(rng, d):
    columns = None if d <= 3 and rng.random() < 0.5 else some_columns(rng, d)
    width = d if columns is None else len(columns)
    edges = tuple(rising(rng) * rng.choice([1, 1, 0.5]) for _ in range(width))
    regions = rng.integers(3, size=np.prod([len(axis) - 1 for axis in edges])) if rng.random() < 0.3 else None
    return Grid(edges, columns, lattice(rng, width), regions)


def knots(rng, d):
    return Knots(tuple(rising(rng) * rng.choice([1, 1, 0.5]) for _ in range(d)), lattice(rng, d))


def ties(rng, d):
    return Ties(int(rng.integers(d)) if rng.random() < 0.6 else None, int(rng.choice([1, 7, 64])))


def nearest(rng, d):
    centres = rng.random((4, d))[rng.integers(4, size=rng.integers(1, 7))]  # some coincide
    return Nearest(centres, 10 ** rng.uniform(-3, 0, d), lattice(rng, d))


def shells(rng, d):
    k = rng.integers(1, 7)
    return Shells(sites(rng, d, k), np.sort(3 * rng.random((k, rng.integers(4)))))


def territories(rng, d):
    k = rng.integers(1, 7)
    return Territories(sites(rng, d, k), rng.integers(4, size=k))


def borders(rng, d):
    within = territories(rng, d)
    return Borders(within.sites, within.cells, rng.random((within.cells.max() + 1,) * 2))


FEW, MANY = [1, 2, 3], [1, 2, 3, 9, 64]
MAKERS = {
    Grid: (grid, MANY),
    Knots: (knots, FEW),
    Ties: (ties, MANY),
    Nearest: (nearest, MANY),
    Shells: (shells, MANY),
    Territories: (territories, MANY),
    Borders: (borders, MANY),
}
each_kind = pytest.mark.parametrize("kind", MAKERS, ids=lambda kind: kind.__name__)


def test_every_kind_of_partition_is_tested_here():
    assert set(MAKERS) == set(get_args(Partition))


@each_kind
def test_every_option_of_a_partition_is_varied_here(kind):
    rng = np.random.default_rng(0)
    made = [MAKERS[kind][0](rng, 2) for _ in range(30)]
    for field in fields(kind):
        assert any(getattr(partition, field.name) is not field.default for partition in made)


@each_kind
@seeded(120)
@given(data=st.data(), rng=rngs)
def test_one_person_adds_at_most_one_over_all_cells_and_moves_nobody_else(kind, data, rng):
    make, widths = MAKERS[kind]
    d = int(rng.choice(widths))
    added = change(partial(tally, partition=make(rng, d)), data.draw(pairs(d)))
    assert added.min() >= 0
    assert added.sum() <= UNIT


@each_kind
def test_a_person_who_is_counted_is_counted_in_full(kind):
    rng, make = np.random.default_rng(0), MAKERS[kind][0]
    most = max(tally(in_unit_cube(rng.random((1, 2))), make(rng, 2)).sum() for _ in range(20))
    assert 0.9999 * UNIT <= most <= UNIT


@seeded(60)
@given(pair=pairs(2, boxed=False), rng=rngs)
def test_rows_without_bounds_keep_the_same_limit_on_a_grid_of_signed_exponents(pair, rng):
    powers = 2.0 ** np.arange(-1070, 1024, 7)
    edges = np.concatenate([-powers[::-1], powers])
    added = change(partial(tally, partition=Grid((edges,), (int(rng.integers(2)),))), pair)
    assert added.min() >= 0
    assert added.sum() <= UNIT


def test_a_grid_agrees_with_numpys_histogram():
    points, edges = np.random.default_rng(0).random((500, 2)), (np.array([0.1, 0.2, 0.7]), np.linspace(0, 1, 5))
    assert (tally(in_unit_cube(points), Grid(edges)) / UNIT).tolist() == np.histogramdd(points, edges)[0].tolist()


def test_knots_keep_the_mean_of_the_rows():
    points, axis = np.random.default_rng(0).random((50, 1)), np.array([0, 0.1, 0.55, 1])
    shares = tally(in_unit_cube(points), Knots((axis,))) / UNIT
    assert shares @ axis == pytest.approx(points.sum(), rel=1e-5)
