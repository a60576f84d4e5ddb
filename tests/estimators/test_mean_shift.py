import numpy as np
import pandas as pd
import polars as pl
import pytest

from dpviz import PrivateMeanShift
from dpviz.errors import InputError
from tests.modes.reference import four_corners


class Unreadable:
    def __array__(self, *args, **kwargs):
        raise AssertionError("a row was read")


def seeded(**settings):
    return PrivateMeanShift(**{"bounds": (-7, 7), "random_state": 0, **settings})


@pytest.mark.parametrize(
    ("name", "value", "valid"),
    [
        ("epsilon", 0, "0.001 to"),
        ("epsilon", np.nan, "0.001 to"),
        ("epsilon", "1", "a number"),
        ("delta", 1, "0 to 0.1"),
        ("recipe", "best", "'auto' or 'paper'"),
        ("bandwidth", -1, "above 0"),
        ("bandwidth", [1, None], "above 0"),
        ("bandwidth", 1e12, "times the width"),
        ("kernel_order", 3, "2, 4, 6 or 8"),
        ("clip", 0, "0.01 to 10"),
        ("n_modes", 2.5, "whole number from 1"),
        ("steps", True, "whole number from 1 to 200"),
        ("step_size", 9, "0.01 to 4"),
        ("n_starts", 10**6, "1 to 256"),
        ("suppression_radius", -1, "0 to 100"),
        ("start_share", 1, "0.02 to 0.98"),
        ("random_state", -1, "from 0 up"),
        ("bounds", (1, 1), "low below high"),
        ("bounds", (0, np.inf), "finite"),
        ("bounds", [0, 1, 2], "a pair"),
    ],
)
def test_a_wrong_parameter_is_refused_before_any_row_is_read(name, value, valid):
    with pytest.raises(InputError, match=f"{name}.*{valid}"):
        seeded(**{name: value}).fit(Unreadable())


@pytest.mark.parametrize(
    ("rows", "cause"),
    [
        (np.zeros(5), "Reshape"),
        (np.zeros((5, 65)), "1 to 64 columns"),
        ([[1, 2], [3]], "same length"),
        (pd.DataFrame({"day": pd.to_datetime(["2020-01-01"])}), "dates"),
    ],
)
def test_a_table_of_the_wrong_shape_or_kind_names_the_cause(rows, cause):
    with pytest.raises(InputError, match=cause):
        seeded().fit(rows)


def test_bounds_for_another_number_of_columns_are_refused():
    with pytest.raises(InputError, match="cover 3 columns, but the data has 2"):
        seeded(bounds=([0, 0, 0], 1)).fit(np.zeros((5, 2)))


@pytest.mark.filterwarnings("error")
def test_frames_and_lists_with_stray_text_match_the_clean_array():
    rows = four_corners(1500)
    expected = seeded().fit(rows).modes_
    dirty = [*rows.tolist(), ["n/a", 1.0], [None, 2.0]]
    with_null = pl.DataFrame([*rows.tolist(), [None, 2.0]], schema=["a", "b"], orient="row")
    for table in (dirty, pd.DataFrame(dirty, columns=["a", "b"]), with_null):
        np.testing.assert_array_equal(seeded().fit(table).modes_, expected)


def test_a_seed_repeats_and_says_that_it_is_a_simulation():
    rows = four_corners(1500)
    model = seeded().fit(rows)
    assert model.is_simulation_
    np.testing.assert_array_equal(model.modes_, seeded().fit(rows).modes_)
    assert not np.array_equal(model.modes_, seeded(random_state=1).fit(rows).modes_)


def test_fitting_leaves_the_rows_alone():
    rows = four_corners(500)
    seeded().fit(rows)
    np.testing.assert_array_equal(rows, four_corners(500))


def test_a_masked_value_is_a_missing_one():
    rows = np.ma.masked_equal(np.repeat([[2.0], [7.0]], 3000, axis=0), 7.0)
    assert PrivateMeanShift(bounds=(0, 10), random_state=0).fit(rows).modes_.round().tolist() == [[2]]


@pytest.mark.filterwarnings("error")
def test_a_signalling_nan_is_a_missing_value_like_any_other():
    table = np.full((500, 1), 1, dtype=np.float32)
    quiet, signalling = table.copy(), table.copy()
    quiet[0], signalling.view(np.uint32)[0] = np.nan, 0x7F800001
    fits = [PrivateMeanShift(bounds=(0, 2), random_state=0).fit(rows).modes_ for rows in (quiet, signalling)]
    np.testing.assert_array_equal(*fits)
