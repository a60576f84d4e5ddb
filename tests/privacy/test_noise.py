"""Secure noise cannot be seeded, so each test here fails by chance less than once in a hundred million runs."""

import numpy as np
import pytest
from scipy import stats
from scipy.special import softmax

from dpviz.privacy.budget import Budget, Concentrated, Pure
from dpviz.privacy.curator import Curator
from dpviz.privacy.noise import SecureNoise, SimulatedNoise, noise_for
from dpviz.privacy.partitions import Ties
from dpviz.privacy.queries import Histogram
from dpviz.privacy.rows import UNIT
from tests.privacy.neighbours import in_unit_cube

CHANCE = 1e-10
each_source = pytest.mark.parametrize("seed", [None, 0], ids=["secure", "simulated"])


def answer_on_no_rows(seed, cost, cells):
    budget = Budget(1e4, 1e-6)
    budget.set_aside(1e3)
    return Curator(in_unit_cube(np.zeros((0, 1))), budget, noise_for(seed)).histogram(
        Histogram("", cost, Ties(0, cells))
    )


@each_source
@pytest.mark.parametrize(
    ("cost", "family", "scale"),
    [(Pure(0.01), stats.laplace, 100), (Pure(50.0), stats.laplace, 0.02), (Concentrated(0.02), stats.norm, 5)],
    ids=["laplace", "laplace far under one person", "gaussian"],
)
def test_added_noise_fits_what_was_paid_for_and_not_a_scale_30_percent_off(seed, cost, family, scale):
    answer = answer_on_no_rows(seed, cost, 25_000)
    fit = {factor: stats.kstest(answer.values, family(scale=scale * factor).cdf).pvalue for factor in (0.7, 1, 1.3)}
    assert max(fit[0.7], fit[1.3]) < CHANCE < fit[1]
    assert answer.noise_sd == pytest.approx(family(scale=scale).std())
    assert stats.spearmanr(answer.values[1:], answer.values[:-1]).pvalue > CHANCE


@each_source
def test_selection_fits_the_exponential_mechanism_and_not_a_scale_30_percent_off(seed):
    levels, repeats = np.array([5, 3, 0]), [1, 4, 90]
    utilities, noise = np.repeat(levels, repeats) * UNIT + 2**55, noise_for(seed)
    drawn = np.repeat([0, 1, 2], repeats)[[noise.select(utilities, float(UNIT)) for _ in range(2500)]]
    fit = {
        factor: stats.chisquare(np.bincount(drawn), len(drawn) * softmax(levels / factor + np.log(repeats))).pvalue
        for factor in (0.7, 1, 1.3)
    }
    assert max(fit[0.7], fit[1.3]) < CHANCE < fit[1]


def test_no_seed_means_secure_noise_that_numpys_global_seed_cannot_repeat():
    draws = []
    for _ in range(2):
        np.random.seed(0)  # noqa: NPY002
        noise = noise_for(None)
        draws.append(noise.laplace(float(UNIT), 4))
    assert isinstance(noise, SecureNoise)
    assert not noise.is_simulation
    assert draws[0].dtype == np.int64
    assert not np.array_equal(*draws)


def test_a_seed_of_zero_means_a_simulation_that_repeats():
    assert noise_for(0).is_simulation
    assert np.array_equal(noise_for(0).gaussian(1.0, 4), noise_for(0).gaussian(1.0, 4))


def test_each_simulated_query_has_fresh_noise_whatever_the_size_of_the_one_before():
    short, long = SimulatedNoise(0), SimulatedNoise(0)
    first, _ = short.laplace(1.0, 3), long.laplace(1.0, 50)
    second = short.laplace(1.0, 3)
    assert np.array_equal(second, long.laplace(1.0, 3))
    assert not np.array_equal(first, second)
