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

each_form = pytest.mark.parametrize("form", ["plain", "exclusive", "mixed"])


def scattered(rng, form, k=60):
    """Narrow, tilted kernels, some at one x, so that most are out of a slab's reach."""
    points = rng.random((k, 2)).round(rng.choice([1, 9]))
    return KernelSum(
        "",
        Pure(1.0) if rng.random() < 0.5 else Concentrated(1.0),
        points,
        rng.uniform(0.005, 0.02, (k, 2)),
        0.3,
        tilts=np.eye(2) + rng.uniform(-0.3, 0.3, (k, 2, 2)),
        mixing=np.eye(k) + 0.5 * (rng.random((k, k)) < 0.01) if form == "mixed" else None,
        exclusive=form == "exclusive",
    )


@each_form
def test_a_row_is_in_one_slab_at_most_and_meets_few_of_the_points(form):
    rng = np.random.default_rng(0)
    query = scattered(rng, form)
    rows = np.hstack([query.points.T, rng.random((2, 500))])  # the query's own points lie on the edges
    held, near, _ = zip(*slabs(query, rows), strict=True)
    times_held = np.bincount(np.concatenate(held))
    assert times_held[:60].min() == times_held.max() == 1
    assert np.mean([len(points) for points in near]) < len(query.points) / 2


def test_rows_far_from_every_point_are_in_no_slab():
    query = KernelSum("", Pure(1.0), np.array([[0.2, 0.2], [0.8, 0.8]]), np.full((2, 2), 0.01), 0.3)
    [(held, _, _)] = slabs(query, np.array([[0.2, 0.8], [0.25, 0.15], [0.5, 0.5], [0.8, 0.85], [1.0, 1.0]]).T)
    assert held.tolist() == [1, 3]


@pytest.mark.parametrize(
    ("point", "tilt", "row"),
    [([5, 5], np.eye(2), [5, 5]), ([0.5, 0.5], np.diag([1.0, 0.0]), [0.5, 0.9])],
    ids=["outside the cube", "flat along one column"],
)
def test_an_odd_kernel_still_reaches_its_rows(point, tilt, row):
    query = KernelSum("", Pure(1.0), np.array([point], dtype=float), np.full((1, 2), 0.01), 0.3, tilts=tilt[None])
    [(held, _, _)] = slabs(query, np.array([row], dtype=float).T)
    assert np.arange(1)[held].tolist() == [0]


@each_form
@seeded(10)
@given(rng=rngs)
def test_the_points_left_out_would_not_have_felt_the_row(form, rng):
    query = scattered(rng, form, k=rng.choice([3, 60, 130]))
    rows = np.clip(query.points + 0.03 * rng.normal(size=query.points.shape), 0, 1)
    expected = sum(slow_clipped_vector(query, row) for row in rows)
    assert clipped_total(in_unit_cube(rows), query) / UNIT * query.clip == pytest.approx(expected, abs=2e-5)


@each_form
@seeded(40)
@given(pair=pairs(2), rng=rngs)
def test_one_person_moves_the_sum_by_at_most_the_clip_bound_and_moves_nobody_else(form, pair, rng):
    query = scattered(rng, form)
    query = replace(query, points=np.vstack([pair.place + 0.005, query.points[1:]]))
    assert is_within_the_clip(change(partial(clipped_total, query=query), pair), query.cost)
