"""Which clusters there are, and which of them a point belongs to."""

import numpy as np
import pytest
from scipy.spatial.distance import cdist
from sklearn.datasets import load_digits, load_iris
from sklearn.metrics import adjusted_rand_score

from dpviz import PrivateMeanShift, PrivateModeClustering
from dpviz.data.catalogue import load
from dpviz.modes.clustering import UNLABELLED
from dpviz.modes.result import DROPPED

pytestmark = pytest.mark.filterwarnings("error")
both_recipes = pytest.mark.parametrize("recipe", ["auto", "paper"])


def fit(rows, bounds=(-10, 10), random_state=0, **settings):
    return PrivateModeClustering(bounds=bounds, random_state=random_state, **settings).fit(rows)


def along_the_diagonal(d, places, sizes):
    classes = np.repeat(np.arange(len(sizes)), sizes)
    return np.array(places)[classes, None] + np.random.default_rng(d).normal(0, 0.8, (len(classes), d)), classes


@both_recipes
@pytest.mark.parametrize("d", [1, 2, 3, 4, 20])
def test_finds_the_clusters_heaviest_first_with_noisy_sizes(recipe, d):
    rows, classes = along_the_diagonal(d, [6, -6, 0], [3000, 2000, 1000])
    model = fit(rows, recipe=recipe, epsilon=2)
    assert np.mean(model.predict(rows) == classes) > 0.99
    assert model.predict(model.cluster_centers_).tolist() == [0, 1, 2]
    np.testing.assert_allclose(model.cluster_sizes_, [3000, 2000, 1000], atol=120)
    assert not np.isin(model.cluster_sizes_, np.bincount(model.predict(rows))).any()
    assert model.epsilon_spent_ == pytest.approx(2)
    fates = model.result_.fates
    np.testing.assert_array_equal(model.predict(model.trajectories_[-1])[fates != DROPPED], fates[fates != DROPPED])


@pytest.mark.parametrize("key", ["crescent", "wide-and-narrow"])
def test_basins_label_what_nearest_centres_cut_wrongly(key):
    data = load(key)
    model = fit(data.values, (data.low, data.high))
    nearest = cdist(data.values, model.cluster_centers_).argmin(axis=1)
    assert adjusted_rand_score(data.true_classes, model.predict(data.values)) > 0.88
    assert adjusted_rand_score(data.true_classes, nearest) < 0.8


def test_a_wide_cluster_keeps_its_rows_beside_a_narrow_one_in_many_columns():
    rng, classes = np.random.default_rng(0), np.arange(12_000) % 2
    rows = rng.normal(size=(12_000, 4)) * np.where(classes[:, None], 0.2, [2, 0.5, 0.5, 0.5])
    rows[classes == 1, :2] += 3
    model = fit(rows)
    assert adjusted_rand_score(classes, model.predict(rows)) > 0.94
    assert adjusted_rand_score(classes, cdist(rows, model.cluster_centers_).argmin(axis=1)) < 0.9


@both_recipes
@pytest.mark.parametrize("d", [1, 2, 3, 6])
@pytest.mark.parametrize("n_modes", [1, 4])
def test_n_modes_gives_that_many_clusters_whatever_the_bumps(recipe, d, n_modes):
    rows, _ = along_the_diagonal(d, [4, -4], [2500, 1500])
    model = fit(rows, recipe=recipe, n_modes=n_modes)
    assert model.cluster_centers_.shape == model.radii_.shape == (n_modes, d)
    assert len(model.cluster_sizes_) == n_modes
    assert len(set(model.predict(rows))) == n_modes


def test_n_modes_divides_the_hill_on_which_two_classes_overlap():
    rows, classes = along_the_diagonal(2, [-5, 2, 3.1], [2000] * 3)
    assert len(fit(rows).cluster_centers_) == 2
    assert adjusted_rand_score(classes, fit(rows, n_modes=3).predict(rows)) > 0.65


@pytest.mark.parametrize(
    ("loader", "bounds", "least"), [(load_iris, ([4, 2, 1, 0], [8, 4.5, 7, 2.5]), 0.55), (load_digits, (0, 16), 0.35)]
)
def test_small_real_data_is_clustered_at_epsilon_one(loader, bounds, least):
    rows, classes = loader(return_X_y=True)
    labels = (fit(rows, bounds, seed, n_modes=len(set(classes))).predict(rows) for seed in range(5))
    assert np.median([adjusted_rand_score(classes, found) for found in labels]) > least


def test_pixels_that_are_nearly_always_blank_are_not_magnified():
    rows, classes = load_digits(return_X_y=True)
    assert adjusted_rand_score(classes, fit(rows, (0, 16), epsilon=50, n_modes=10).predict(rows)) > 0.55


def test_a_mode_of_very_few_people_is_not_a_cluster():
    rows = np.vstack([np.random.default_rng(0).normal(-4, 1, (30_000, 1)), np.full((90, 1), 7.0)])
    assert len(PrivateMeanShift(epsilon=5, bounds=(-10, 10), random_state=0).fit(rows).modes_) == 2
    assert len(fit(rows, epsilon=5).cluster_centers_) == 1


@pytest.mark.parametrize("d", [2, 5])
def test_missing_values_are_unlabelled_and_far_points_follow_the_edge(d):
    model = fit(along_the_diagonal(d, [5, -5], [2000, 1000])[0])
    points = np.repeat([[np.nan], [np.inf], [1e308], [-1e308]], d, axis=1)
    assert model.predict(points).tolist() == [UNLABELLED, UNLABELLED, 0, 1]
    assert model.predict(np.zeros((0, d))).shape == (0,)


@both_recipes
@pytest.mark.parametrize("d", [1, 3, 5])
def test_empty_data_has_no_cluster_unless_a_number_is_given(recipe, d):
    none, point = np.zeros((0, d)), np.zeros((1, d))
    assert fit(none, recipe=recipe).predict(point).tolist() == [UNLABELLED]
    told = fit(none, recipe=recipe, n_modes=2)
    assert told.cluster_centers_.shape == (2, d)
    assert told.predict(point)[0] in (0, 1)


@pytest.mark.parametrize("d", [2, 5])
def test_constant_data_is_one_cluster(d):
    model = fit(np.full((2000, d), 3.0))
    np.testing.assert_allclose(model.cluster_sizes_, [2000], atol=120)
    np.testing.assert_allclose(model.cluster_centers_, 3, atol=0.1)


def test_the_papers_recipe_saves_enough_to_count_the_clusters_that_it_divides():
    rows, _ = along_the_diagonal(6, [4, -4], [2500, 1500])
    model = fit(rows, recipe="paper", n_modes=3)
    np.testing.assert_allclose(model.cluster_sizes_, np.bincount(model.predict(rows)), atol=150)
    assert model.epsilon_spent_ == pytest.approx(1)
