from dataclasses import fields
from functools import partial

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from dpviz.privacy.budget import Pure
from dpviz.privacy.queries import Select
from dpviz.privacy.rows import UNIT
from dpviz.privacy.territories import Territories
from dpviz.privacy.utilities import utilities
from tests.privacy.neighbours import change, in_unit_cube, pairs, rngs, seeded, sites


def options(rng, d, sliced):
    return {
        "allowed": rng.random(rng.integers(1, 9, d)) < 0.8,
        "bandwidth": rng.choice([1e-9, 0.02, 0.3, 1e3], d),
        "sliced": sliced,
        "among": None if sliced or rng.random() < 0.75 else Territories(sites(rng, d, 6), rng.integers(4, size=6)),
    }


def test_every_field_of_a_selection_is_varied_here():
    assert {"stage", "cost", *options(np.random.default_rng(0), 2, False)} == {field.name for field in fields(Select)}


@seeded(120)
@given(data=st.data(), rng=rngs)
def test_one_person_raises_each_utility_by_zero_to_one_and_moves_nobody_else(data, rng):
    d = int(rng.integers(1, 4))
    added = change(partial(utilities, query=Select("", Pure(1.0), **options(rng, d, False))), data.draw(pairs(d)))
    assert 0 <= added.min() <= added.max() <= UNIT


@seeded(120)
@given(data=st.data(), rng=rngs)
def test_a_person_with_rows_in_several_slices_raises_them_by_one_in_all(data, rng):
    d = int(rng.integers(2, 4))
    added = change(partial(utilities, query=Select("", Pure(1.0), **options(rng, d, True))), data.draw(pairs(d)))
    assert added.min() >= 0
    assert added.reshape(len(added), -1).max(axis=1).sum() <= UNIT


@pytest.mark.parametrize("d", [1, 2, 3])
def test_a_row_gives_its_own_cell_a_whole_unit_and_far_cells_less(d):
    query = Select("", Pure(1.0), np.ones((5,) * d, dtype=bool), np.full(d, 0.2))
    scores = utilities(in_unit_cube(np.full((1, d), 0.5)), query) / UNIT
    assert scores[(2,) * d] == 1
    assert scores[(1, *(2,) * (d - 1))] == pytest.approx(np.exp(-0.5), abs=0.02)
