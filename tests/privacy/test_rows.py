import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from hypothesis import given

from dpviz.errors import InputError
from dpviz.privacy.box import Box
from dpviz.privacy.rows import PERSON, Rows
from tests.privacy.neighbours import change, in_unit_cube, pairs, seeded


def people(rows):
    return rows.cells().weights.sum() / PERSON


def at_the_centre(n, **labels):
    return in_unit_cube(np.full((n, 1), 0.5), **labels)


@seeded(100)
@given(pair=pairs(2))
def test_one_person_weighs_at_most_one_and_changes_nobody_elses_weight(pair):
    assert 0 <= change(lambda rows: rows.cells().weights.sum(keepdims=True), pair)[0] <= PERSON


@pytest.mark.parametrize("value", [np.nan, np.inf, -np.inf, np.nextafter(1, 2), -5e-324, 1e308])
def test_a_row_with_a_missing_or_outside_value_counts_for_nothing(value):
    assert people(in_unit_cube([[0.5, value]])) == 0


def test_the_edge_of_a_lopsided_box_is_inside():
    box = Box.of(([1e9, -87.7], [1e9 + 1e-3, 3e12]))
    assert Rows([box.low, box.high], box).cells().points.tolist() == [[0, 1], [0, 1]]


def test_a_persons_uncounted_rows_leave_their_weight_to_the_rest():
    assert people(in_unit_cube([[0.5], [np.nan], [7.0], [0.2]], groups=["a"] * 4)) == 1


def test_rows_without_an_id_count_for_nothing():
    assert at_the_centre(4, groups=["a", None, np.nan, pd.NA]).cells().weights.tolist() == [PERSON]


@pytest.mark.parametrize(
    "column",
    [list, pl.Series, pa.array, lambda ids: pd.Series(ids, dtype="Int64"), lambda ids: pd.Series(ids, dtype=object)],
    ids=["list", "polars", "arrow", "pandas", "objects"],
)
def test_one_missing_id_does_not_merge_other_peoples_long_ids(column):
    ids = [2**60 + i for i in range(8)]
    assert people(at_the_centre(8, groups=column(ids))) == people(at_the_centre(9, groups=column([*ids, None]))) == 8


@pytest.mark.parametrize("count", [np.nan, np.inf, -1, 0.5, 2.5])
def test_a_count_that_is_no_number_of_people_counts_for_nothing(count):
    assert people(at_the_centre(2, counts=[3, count])) == 3


def test_counts_too_large_for_64_bits_are_added_exactly():
    weights = at_the_centre(1000, counts=np.full(1000, 2.0**40 - 1)).cells(np.array([0.5])).weights
    assert weights.tolist() == [1000 * (2**40 - 1) * PERSON]


def test_ids_and_counts_together_are_refused():
    with pytest.raises(InputError, match="not both"):
        at_the_centre(1, groups=[1], counts=[1])


def test_a_far_row_that_turns_pooling_off_moves_no_other_row():
    clump, lattice = 0.1 + 0.002 * np.random.default_rng(0).random((200, 2)), np.full(2, 2.0**-11)
    pooled, unpooled = (in_unit_cube(points).cells(lattice) for points in (clump, [*clump, [0.9, 0.9]]))
    assert len(pooled) < 200 < len(unpooled)
    places, rows_there = np.unique(unpooled.points[:, :200], axis=1, return_counts=True)
    assert pooled.points.tolist() == places.tolist()
    assert pooled.weights.tolist() == (rows_there * PERSON).tolist()


def test_remembered_cells_are_not_served_for_another_lattice_or_column():
    rows = in_unit_cube([[0.3, 0.8]])
    asked = [(0.25, 0), (0.5, 0), (0.25, 1), (0.25, 0)]
    assert [rows.cells(np.array([step]), (j,)).points.item() for step, j in asked] == [0.25, 0.5, 0.75, 0.25]


def test_bounds_given_later_weigh_people_as_bounds_given_at_once():
    values, ids, box = [[0.5], [9.0], [0.25], [np.nan]], [1, 1, 2, 2], Box.of((0, 1))
    later, at_once = Rows(values, None, groups=ids).within(box).cells(), Rows(values, box, groups=ids).cells()
    assert later.points.tolist() == at_once.points.tolist() == [[0.5, 0.25]]
    assert later.weights.tolist() == at_once.weights.tolist() == [PERSON, PERSON]


@pytest.mark.parametrize("box_comes_later", [False, True])
@pytest.mark.parametrize("overwrite", [False, True])
def test_the_table_is_overwritten_only_on_request_and_gives_the_same_cells(overwrite, box_comes_later):
    original, box = np.random.default_rng(0).normal(size=(20_000, 3)), Box.of((-2, 3), 3)
    table = original.copy()
    rows = Rows(table, None if box_comes_later else box, overwrite=overwrite)
    points = (rows.within(box) if box_comes_later else rows).cells().points
    assert np.array_equal(points.T, (original[np.all((original >= -2) & (original <= 3), axis=1)] + 2) / 5)
    assert np.shares_memory(points, table) == overwrite
    assert np.array_equal(table, original) != overwrite


def test_rows_that_gave_their_table_to_a_box_answer_nothing_more():
    rows = Rows(np.ones((5, 1)), None, overwrite=True)
    rows.within(Box.of((0, 2)))
    with pytest.raises(AttributeError):
        rows.cells()


@pytest.mark.parametrize("n_rows", [0, 1, 2])
@pytest.mark.parametrize("steps", [[-1.0], [0.0], [np.nan], [0.5, 0.5]])
def test_a_faulty_lattice_is_refused_whoever_is_there(steps, n_rows):
    with pytest.raises(ValueError, match="lattice"):
        at_the_centre(n_rows).cells(np.array(steps))


@pytest.mark.filterwarnings("error")
def test_a_signalling_nan_counts_for_nothing_and_raises_no_warning():
    values = np.array([0x3F800000, 0x7F800001], dtype=np.uint32).view(np.float32)  # 1.0, then the NaN
    assert people(Rows(values[:, None], Box.of((0, 2)))) == people(at_the_centre(2, counts=values)) == 1
