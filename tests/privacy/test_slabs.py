from dataclasses import replace
from functools import partial

import numpy as np
import pytest
from hypothesis import given

from dpviz.privacy.budget import Concentrated, Pure
from dpviz.privacy.pulls import clipped_total
from dpviz.privacy.queries import KernelSum
from dpviz.privacy.rows import UNIT
from dpviz.privacy.slabs import slabs
from tests.privacy.neighbours import change, in_unit_cube, pairs, rngs, seeded
from tests.privacy.test_pulls import is_within_the_clip, slow_clipped_vector

each_form = pytest.mark.parametrize("exclusive", [False, True], ids=["shared", "exclusive"])


def scattered(rng, exclusive):
    """Many narrow, tilted kernels, some at one x, so that most are out of a slab's reach."""
    points = rng.random((60, 2)).round(rng.choice([1, 9]))
    tilts = np.eye(2) + rng.uniform(-0.3, 0.3, (60, 2, 2))
    cost = Pure(1.0) if rng.random() < 0.5 else Concentrated(1.0)
    return KernelSum("", cost, points, rng.uniform(0.005, 0.02, (60, 2)), 0.3, tilts=tilts, exclusive=exclusive)


def test_each_row_is_in_one_slab_and_meets_few_of_the_points():
    rng = np.random.default_rng(0)
    query = scattered(rng, exclusive=False)
    rows = np.hstack([rng.random((2, 500)), query.points.T])  # the query's own points lie on the edges
    held, near, _ = zip(*slabs(query, rows), strict=True)
    assert sorted(np.concatenate(held)) == list(range(rows.shape[1]))
    assert np.mean([len(points) for points in near]) < len(query.points) / 2


@each_form
@seeded(10)
@given(rng=rngs)
def test_the_points_left_out_would_not_have_felt_the_row(exclusive, rng):
    query = scattered(rng, exclusive)
    rows = np.clip(query.points + 0.03 * rng.normal(size=(60, 2)), 0, 1)
    expected = sum(slow_clipped_vector(query, row) for row in rows)
    assert clipped_total(in_unit_cube(rows), query) / UNIT * query.clip == pytest.approx(expected, abs=1e-5)


@each_form
@seeded(40)
@given(pair=pairs(2), rng=rngs)
def test_one_person_moves_the_sum_by_at_most_the_clip_bound_and_moves_nobody_else(exclusive, pair, rng):
    query = scattered(rng, exclusive)
    query = replace(query, points=np.vstack([pair.place + 0.005, query.points[1:]]))
    assert is_within_the_clip(change(partial(clipped_total, query=query), pair), query.cost)
