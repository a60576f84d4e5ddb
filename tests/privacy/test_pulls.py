from dataclasses import fields, replace
from functools import partial

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from dpviz.kernels import gradient_gain, gradient_polynomial
from dpviz.privacy.budget import Concentrated, Pure
from dpviz.privacy.pulls import clipped_total, lengths, pulls
from dpviz.privacy.queries import KernelSum
from dpviz.privacy.rows import UNIT
from dpviz.privacy.territories import Shells, Territories
from tests.privacy.neighbours import change, in_unit_cube, lattice, pairs, rngs, seeded, sites

each_norm = pytest.mark.parametrize("cost", [Pure(1.0), Concentrated(1.0)], ids=["L1", "L2"])
each_form = pytest.mark.parametrize("form", ["plain", "mixed", "exclusive", "owned"])


def options(rng, place, form):
    """A value for every field of a query but its stage and cost, with points that feel someone at `place`."""
    d, k = len(place), int(rng.choice([1, 2, 5, 20]))
    bandwidths = 10 ** rng.uniform(-2, 0, (k, d))
    return {
        "points": place + bandwidths * rng.normal(size=(k, d)) / np.sqrt(d),
        "bandwidths": bandwidths,
        "clip": float(rng.choice([1e-6, 0.01, 0.45, 10])),
        "order": int(rng.choice([2, 4, 6, 8])),
        "density_weight": float(rng.choice([0, 0.45, -3])),
        "axes": None if rng.random() < 0.6 else (d - 1,),
        "tilts": None if rng.random() < 0.6 or form == "owned" else np.eye(d) + rng.normal(size=(k, d, d)) / d,
        "mixing": rng.normal(size=(k, k)) * rng.choice([1, 100]) if form == "mixed" else None,
        "exclusive": form == "exclusive",
        "lattice": lattice(rng, d),
        "owners": owners(rng, d, k) if form == "owned" else None,
        "folded": rng.random() < 0.3,
    }


def owners(rng, d, k):
    if k % 2:
        return Territories(sites(rng, d, 2 * k), rng.permutation(2 * k) % k)
    return Shells(sites(rng, d, k // 2), rng.random((k // 2, 1)))


def is_within_the_clip(total, cost):
    entries = [int(entry) for entry in total.flat]
    return sum(map(abs, entries)) <= UNIT if isinstance(cost, Pure) else sum(e * e for e in entries) <= UNIT**2


def test_every_field_of_a_clipped_sum_is_varied_here():
    varied = options(np.random.default_rng(0), np.zeros(2), "plain")
    assert {"stage", "cost", *varied} == {field.name for field in fields(KernelSum)}


@each_norm
@each_form
@seeded(80)
@given(data=st.data(), rng=rngs)
def test_one_person_moves_the_sum_by_at_most_the_clip_bound_and_moves_nobody_else(cost, form, data, rng):
    pair = data.draw(pairs(int(rng.choice([1, 2, 3, 9]))))
    query = KernelSum("", cost, **options(rng, pair.place, form))
    assert is_within_the_clip(change(partial(clipped_total, query=query), pair), cost)


@each_norm
@each_form
@seeded(40)
@given(pair=pairs(2), rng=rngs)
def test_the_limit_holds_for_a_query_with_absurd_values(cost, form, pair, rng):
    chosen = options(rng, pair.place, form)
    spoiled = chosen[
        rng.choice([name for name in ("points", "bandwidths", "tilts", "mixing") if np.ndim(chosen[name])])
    ]
    spoiled.flat[rng.integers(spoiled.size)] = rng.choice([np.nan, np.inf, 0, -1, 1e300, 1e-300])
    assert is_within_the_clip(change(partial(clipped_total, query=KernelSum("", cost, **chosen)), pair), cost)


@each_norm
@each_form
@seeded(25)
@given(rng=rngs)
def test_a_rows_vector_is_the_same_to_the_last_bit_whatever_its_company(cost, form, rng):
    d = int(rng.choice([1, 2, 3, 9, 64]))
    query = KernelSum("", cost, **options(rng, np.full(d, 0.5), form))
    points = 0.5 + 0.01 * rng.normal(size=(d, 70))
    together = pulls(query, points)[0]
    for part in (slice(0, 1), slice(69, 70), slice(3, 5), slice(11, 44)):
        apart = pulls(query, points[:, part])[0]
        assert np.array_equal(apart, together[:, :, part])
        assert np.array_equal(lengths(query, apart), lengths(query, together)[part])


@each_norm
@pytest.mark.parametrize("n_rows", [1, 3, 1000, 40_000])
def test_a_person_with_many_rows_in_one_place_reaches_the_clip_bound_and_no_further(cost, n_rows):
    query = KernelSum("", cost, np.array([[0.4, 0.45], [0.6, 0.6]]), np.full((2, 2), 0.1), 0.01, density_weight=0.45)
    total = clipped_total(in_unit_cube(np.full((n_rows, 2), 0.5), groups=np.zeros(n_rows)), query)
    assert is_within_the_clip(total, cost)
    assert not is_within_the_clip(total * (1.01 if n_rows <= 1000 else 1.7), cost)


@each_norm
@each_form
@seeded(15)
@given(rng=rngs)
def test_the_sum_matches_a_loop_over_the_rows(cost, form, rng):
    query = replace(KernelSum("", cost, **options(rng, np.full(2, 0.5), form)), lattice=None, clip=0.3)
    if form == "mixed":
        query = replace(query, mixing=np.tanh(query.mixing), density_weight=0.45)
    if form == "owned":
        query = replace(query, owners=replace(query.owners, sites=replace(query.owners.sites, one_in=1)))
    points = 0.5 + 0.05 * rng.normal(size=(20, 2))
    expected = sum(slow_clipped_vector(query, row) for row in points)
    assert clipped_total(in_unit_cube(points), query) / UNIT * query.clip == pytest.approx(expected, abs=2e-4)


@pytest.mark.parametrize("n_rows", [0, 1, 2])
def test_a_sum_of_nothing_is_refused_whoever_is_there(n_rows):
    query = KernelSum("", Pure(1.0), np.full((1, 2), 0.5), np.ones((1, 2)), 0.3, axes=())
    with pytest.raises(ValueError, match="needs a point"):
        clipped_total(in_unit_cube(np.full((n_rows, 2), 0.5)), query)


def slow_clipped_vector(query, row):
    u = (row - query.points) / query.bandwidths
    if query.tilts is not None:
        u = np.einsum("kij,kj->ki", query.tilts, u)
    s = (u**2).sum(axis=1, keepdims=True) / 2
    vector = (
        (np.abs(u) if query.folded else u)
        * np.exp(-s)
        * gradient_polynomial(s, len(row), query.order)
        / gradient_gain(len(row), query.order)
    )
    if query.axes is not None:
        vector = vector[:, list(query.axes)]
    if query.density_weight:
        vector = np.hstack([query.density_weight * np.exp(-s), vector])
    if query.exclusive:
        vector = vector * (s == s.min())
    if query.owners is not None:
        distances = np.linalg.norm((row - query.owners.sites.centres) / query.owners.sites.scale, axis=1)
        site, is_cut = distances.argmin(), isinstance(query.owners, Shells)
        cell = 2 * site + (distances[site] > query.owners.edges[site, 0]) if is_cut else query.owners.cells[site]
        vector = vector * (np.arange(len(vector)) == cell)[:, None]
    if query.mixing is not None:
        vector = query.mixing @ vector
    return (
        vector * query.clip / max(np.linalg.norm(vector.ravel(), 1 if isinstance(query.cost, Pure) else 2), query.clip)
    )
