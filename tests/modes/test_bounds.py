import pickle

import numpy as np
import pytest

from dpviz import PrivateMeanShift, PrivateModalRegression, PrivateModeClustering
from dpviz.errors import InputError
from dpviz.modes.bounds import TooLittleDataError, estimate_box
from dpviz.modes.settings import Settings
from dpviz.modes.tasks import curator_for
from dpviz.privacy.noise import noise_for
from dpviz.privacy.rows import Rows

N = 8000
SHAPES = {
    "spanning zero": lambda rng: rng.normal(0, 1, N),
    "longitudes of one city": lambda rng: rng.normal(-73.95, 0.02, N) + rng.choice([-0.06, 0.06], N),
    "astride a power of four": lambda rng: rng.normal(256, 0.01, N),
    "seconds of one hour": lambda rng: rng.normal(1.7e9, 600, N),
    "incomes": lambda rng: rng.lognormal(10.5, 0.8, N),
    "mostly zeros": lambda rng: rng.lognormal(8, 0.5, N) * (rng.random(N) < 0.3),
    "yes or no": lambda rng: 1.0 * (rng.random(N) < 0.3),
    "picometres": lambda rng: rng.normal(3e-12, 1e-12, N),
    "a far minority": lambda rng: rng.normal(0, 1, N) + 30 * (rng.random(N) < 0.05),
}


def estimate(values, seed=0, known=(), groups=None, **settings):
    settings = Settings(**settings)
    curator = curator_for(Rows(values, None, groups=groups), settings, noise_for(seed))
    return estimate_box(curator, settings, known), curator


def share_inside(values, box):
    return np.all((box.low <= values) & (values <= box.high), axis=1).mean()


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize("seed", range(3))
def test_bounds_hold_nearly_everyone_without_much_room_to_spare(shape, seed):
    rng = np.random.default_rng(seed)
    values = np.column_stack([SHAPES[shape](rng), rng.normal(50, 10, N)])
    box, curator = estimate(values, seed)
    assert share_inside(values, box) > 0.97
    assert np.all(box.widths < 6 * np.diff(np.quantile(values, [0.005, 0.995], axis=0), axis=0))
    assert 0 < curator.budget.spending.epsilon_by_stage()["bounds"] <= 0.5


def test_a_group_of_three_in_a_hundred_beside_the_crowd_is_usually_kept():
    values = np.random.default_rng(0).normal(size=(4000, 2))
    values[:120] += [6, -5]
    assert np.mean([share_inside(values[:120], estimate(values, seed)[0]) > 0.8 for seed in range(30)]) > 0.8


@pytest.mark.parametrize("value", [0.0, 42.0, -1e15])
def test_a_constant_column_gets_a_sliver_around_its_value(value):
    box, _ = estimate(np.full((N, 1), value))
    assert box.low[0] < value < box.high[0]
    assert box.widths[0] < 1e-5 * max(abs(value), 1)


def test_a_given_bandwidth_has_room_in_a_constant_column():
    box, _ = estimate(np.full((N, 1), 42.0), bandwidth=2.0)
    assert box.low[0] <= 40 < 44 <= box.high[0]


def test_thirty_columns_keep_their_rows():
    rng = np.random.default_rng(0)
    values = rng.normal(rng.uniform(-50, 50, 30), rng.uniform(1, 10, 30), (30_000, 30))
    assert share_inside(values, estimate(values)[0]) > 0.97


def test_typed_bounds_are_kept_and_their_columns_are_not_asked_about():
    box, curator = estimate(np.random.default_rng(0).normal(size=(N, 2)), known=[(-7.5, 9.0), None])
    assert (box.low[0], box.high[0]) == (-7.5, 9.0)
    assert {query.partition.columns for query in curator.asked[1:]} == {(1,)}


def test_one_person_with_a_thousand_far_rows_does_not_stretch_the_box():
    values = np.concatenate([np.random.default_rng(0).normal(size=N), np.full(1000, 5e4)])[:, None]
    assert estimate(values, groups=np.minimum(np.arange(N + 1000), N))[0].high[0] < 10
    assert estimate(values)[0].high[0] > 5e4


@pytest.mark.parametrize("n", [0, 1, 20])
def test_too_little_data_asks_for_bounds_in_the_same_words(n):
    for seed in range(20):
        with pytest.raises(TooLittleDataError, match="Give bounds") as caught:
            estimate(np.full((n, 2), 123.0), seed)
        assert str(pickle.loads(pickle.dumps(caught.value))) == str(TooLittleDataError(0))


def test_a_wrong_number_of_bandwidths_is_refused_before_anything_is_spent():
    settings = Settings(bandwidth=(1.0, 2.0, 3.0))
    curator = curator_for(Rows(np.zeros((5, 2)), None), settings, noise_for(0))
    with pytest.raises(InputError, match="bandwidth"):
        estimate_box(curator, settings)
    assert not curator.asked


def test_every_estimator_works_without_bounds_and_pays_for_them():
    rng = np.random.default_rng(0)
    centres = np.array([[-73.99, 30_000], [-73.90, 90_000]])
    rows = np.repeat(centres, [12_000, 8000], axis=0) + rng.normal(0, [0.01, 8000], (20_000, 2))
    modes = PrivateMeanShift(random_state=0).fit(rows)
    clusters = PrivateModeClustering(random_state=0).fit(rows)
    regression = PrivateModalRegression(random_state=0).fit(rows[:, :1], rows[:, 1])
    assert np.all(np.abs(modes.modes_ - centres) < [0.005, 4000])
    assert clusters.predict(centres).tolist() == [0, 1]
    assert regression.predict_modes(centres[:1, :1])[0] == pytest.approx([30_000], abs=4000)
    for model in (modes, clusters, regression):
        assert model.result_.spending.epsilon_by_stage()["bounds"] > 0
        assert model.epsilon_spent_ <= 1
