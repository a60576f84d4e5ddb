import pickle

import numpy as np
import pandas as pd
import polars as pl
import pytest
from sklearn.base import clone
from sklearn.exceptions import NotFittedError
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer

from dpviz import PrivateModalRegression
from dpviz.data.catalogue import load
from dpviz.errors import InputError

DATA = load("sines", n=4000)
X, Y = DATA.values[:, :1], DATA.values[:, 1]
QUERY = np.array([[0.2], [0.7]])
TRUTH = [DATA.true_branches(x) for x in QUERY[:, 0]]


def model(**parameters):
    return PrivateModalRegression(**{"bounds": (DATA.low, DATA.high), "random_state": 0} | parameters)


@pytest.fixture(scope="module")
def fitted():
    return model().fit(X, Y)


def test_each_row_gets_its_rising_modes_and_none_off_the_branches(fitted):
    np.testing.assert_allclose(fitted.predict_modes(QUERY), TRUTH, atol=0.06)
    assert [len(modes) for modes in fitted.predict_modes([[-0.1], [0], [1], [np.nan], [np.inf]])] == [0, 2, 2, 0, 0]
    assert fitted.predict_modes(np.zeros((0, 1))) == []


def test_predict_follows_the_heaviest_branch_that_reaches():
    rng = np.random.default_rng(0)
    x, level = np.r_[rng.uniform(0, 0.5, 4000), rng.uniform(0, 0.8, 2000)], np.repeat([1.0, -1.0], [4000, 2000])
    fitted = model().fit(x[:, None], level + rng.normal(0, 0.1, 6000))
    np.testing.assert_allclose(fitted.predict([[0.2], [0.7], [0.95]]), [1, -1, np.nan], atol=0.05)


@pytest.mark.parametrize("recipe", ["auto", "paper"])
def test_without_a_seed_the_noise_is_secure(recipe):
    fitted = model(random_state=None, epsilon=8.0, recipe=recipe).fit(X, Y)
    assert not fitted.is_simulation_
    assert fitted.epsilon_spent_ <= 8.0
    for found, true in zip(fitted.predict_modes(QUERY), TRUTH, strict=True):
        assert np.abs(found[:, None] - true).min(axis=0).max() < 0.2


def test_without_bounds_they_are_estimated_from_the_same_budget():
    fitted = model(bounds=None, epsilon=2.0).fit(X, Y)
    np.testing.assert_allclose(fitted.predict_modes(QUERY), TRUTH, atol=0.1)
    assert fitted.epsilon_spent_ <= 2.0


def test_a_clone_a_pickle_and_a_pipeline_agree(fitted):
    expected = fitted.predict(QUERY)
    np.testing.assert_array_equal(clone(fitted).fit(X, Y).predict(QUERY), expected)
    np.testing.assert_array_equal(pickle.loads(pickle.dumps(fitted)).predict(QUERY), expected)
    pipeline = make_pipeline(FunctionTransformer(np.negative), model()).fit(-X, Y)
    np.testing.assert_array_equal(pipeline.predict(-QUERY), expected)


@pytest.mark.parametrize("library", [pd, pl])
def test_frames_give_what_arrays_give_and_their_column_is_checked(fitted, library):
    frame = library.DataFrame({"time": X[:, 0], "level": Y})
    for target in frame["level"], frame[["level"]]:
        other = model().fit(frame[["time"]], target)
        np.testing.assert_array_equal(other.result_.table(), fitted.result_.table())
    with pytest.raises(ValueError, match="feature names"):
        other.predict_modes(frame[["level"]])


def test_a_row_with_a_missing_x_or_y_counts_for_nothing(fitted):
    other = model().fit([*X.tolist(), [None], [0.5], [0.5]], [*Y, 1.0, "n/a", np.inf])
    np.testing.assert_array_equal(other.result_.table(), fitted.result_.table())


def test_weights_are_repeated_rows():
    weighted = model().fit(X, Y, sample_weight=np.full(len(Y), 3))
    repeated = model().fit(X.repeat(3, axis=0), Y.repeat(3))
    np.testing.assert_array_equal(weighted.result_.table(), repeated.result_.table())


def test_one_persons_many_rows_make_no_branch():
    x, y = np.r_[X, np.linspace(0, 1, 2000)[:, None]], np.r_[Y, np.full(2000, 2.3)]
    people = np.minimum(np.arange(len(y)), len(Y))
    assert len(model().fit(x, y).branches_) == 3
    assert len(model().fit(x, y, groups=people).branches_) == 2


@pytest.mark.parametrize(
    ("table", "target", "message"),
    [
        (DATA.values, Y, "exactly one column"),
        (X[:, 0], Y, "Reshape"),
        (X, Y[1:], "one value for each row"),
        (X, DATA.values, "one value for each row"),
        (X, None, "requires y"),
    ],
)
def test_misshapen_input_is_named(table, target, message):
    with pytest.raises(InputError, match=message):
        model().fit(table, target)


@pytest.mark.parametrize("method", ["predict", "predict_modes"])
def test_predicting_needs_a_fit_and_one_column(fitted, method):
    with pytest.raises(NotFittedError):
        getattr(model(), method)(QUERY)
    with pytest.raises(ValueError, match="features"):
        getattr(fitted, method)(np.zeros((2, 2)))
