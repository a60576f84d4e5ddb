"""scikit-learn's own checks on the three estimators, and the ways in which people combine them with it."""

import pickle

import numpy as np
import pandas as pd
import polars as pl
import pytest
from sklearn.base import clone
from sklearn.metrics import adjusted_rand_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer
from sklearn.utils.estimator_checks import parametrize_with_checks

from dpviz import PrivateMeanShift, PrivateModalRegression, PrivateModeClustering

EXEMPTIONS = {
    "check_estimators_empty_data_messages": "An error on empty data would tell whether anyone is in it.",
    "check_all_zero_sample_weights_error": "All-zero weights are empty data too.",
    "check_dtype_object": "An error on one bad value would tell of its row, so the row counts for nothing instead.",
}
CLUSTERING_EXEMPTIONS = {"check_clustering": "It reads labels_, and the training rows' labels are never stored."}


class RegressionOnFirstColumn(PrivateModalRegression):
    """Modal regression takes one x, and the checks bring several."""

    def _table(self, X, *, fitting):
        return super()._table(X, fitting=fitting)[:, :1]


def exemptions(estimator):
    return EXEMPTIONS | (CLUSTERING_EXEMPTIONS if isinstance(estimator, PrivateModeClustering) else {})


# The checks' data sets are tiny, so only a large ε leaves them results to compare.
@parametrize_with_checks(
    [
        kind(epsilon=50, bounds=(-200, 200), random_state=0)
        for kind in (PrivateMeanShift, PrivateModeClustering, RegressionOnFirstColumn)
    ],
    expected_failed_checks=exemptions,
)
def test_scikit_learns_checks(estimator, check):
    check(estimator)


CLASSES = np.arange(3000) % 2
TABLE = np.random.default_rng(0).normal(size=(3000, 2)) + np.outer(CLASSES - 0.5, [0, 10])


def answer(model, frame=np.asarray):
    """Fit the model to the table, in the form that `frame` gives it, and return what a user would read."""
    last = model[-1] if hasattr(model, "steps") and not isinstance(model.steps, str) else model
    if isinstance(last, PrivateModalRegression):
        return model.fit(frame(TABLE[:, :1]), TABLE[:, 1]).predict(frame(np.array([[-0.5], [0.5]])))
    model.fit(frame(TABLE))
    return model.predict(frame(TABLE)) if isinstance(last, PrivateModeClustering) else last.modes_


@pytest.fixture(params=[PrivateMeanShift, PrivateModeClustering, PrivateModalRegression])
def model(request):
    return request.param(bounds=(-9, 9), random_state=0)


@pytest.mark.parametrize("library", [pd, pl], ids=["pandas", "polars"])
def test_a_data_frame_gives_the_same_as_an_array(model, library):
    expected = answer(clone(model))
    found = answer(model, lambda table: library.DataFrame(dict(zip("ab", table.T, strict=False))))
    assert len(expected)
    assert np.isfinite(expected).all()
    np.testing.assert_array_equal(found, expected)
    assert model.feature_names_in_[0] == "a"


def test_a_pipeline_gives_the_same_as_its_steps(model):
    pipeline = make_pipeline(FunctionTransformer(np.negative), clone(model))
    np.testing.assert_array_equal(answer(pipeline, np.negative), answer(model))


def test_a_pickled_model_keeps_what_it_released(model):
    answer(model)
    copy = pickle.loads(pickle.dumps(model))
    np.testing.assert_array_equal(copy.trajectories_, model.trajectories_)
    if hasattr(model, "predict"):
        points = TABLE[:, : model.n_features_in_]
        np.testing.assert_array_equal(copy.predict(points), model.predict(points))


def test_clustering_labels_rows_on_request_and_keeps_none():
    model = PrivateModeClustering(bounds=(-9, 9), random_state=0)
    assert adjusted_rand_score(CLASSES, model.fit_predict(TABLE, groups=np.arange(3000) // 2)) == 1
    assert not hasattr(model, "labels_")
    fitted = pickle.dumps(model)
    model.predict(TABLE)
    assert pickle.dumps(model) == fitted
