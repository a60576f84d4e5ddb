import numpy as np
from scipy.spatial.distance import pdist

from dpviz import PrivateMeanShift
from dpviz.modes.ascent import ascend
from dpviz.modes.finish import merge
from dpviz.modes.result import DROPPED
from dpviz.privacy.box import Box
from dpviz.privacy.budget import Budget, Concentrated
from dpviz.privacy.curator import Curator, noise_sd
from dpviz.privacy.noise import SimulatedNoise
from dpviz.privacy.queries import KernelSum
from dpviz.privacy.rows import Rows
from tests.modes.reference import four_corners


def paper(**settings):
    return PrivateMeanShift(**{"recipe": "paper", "bounds": (-7, 7), "random_state": 0, **settings})


def test_each_start_suppresses_the_grid_around_it():
    starts = paper(bandwidth=1.0, suppression_radius=2.5, n_starts=12).fit(four_corners(3000)).starts_
    assert len(starts) == 12
    assert pdist(starts).min() >= 2.5
    assert pdist(paper(bandwidth=1.0, suppression_radius=0, n_starts=12).fit(four_corners(3000)).starts_).min() < 1


def test_drawing_stops_when_the_discs_cover_the_box():
    assert len(paper(bandwidth=1.0, suppression_radius=30).fit(four_corners(3000)).starts_) == 1


def test_a_step_of_size_one_is_mean_shift():
    rows = four_corners(2000).clip(-7, 7)
    path = paper(epsilon=1e8, clip=10, bandwidth=1.5, step_size=1, steps=1, n_starts=4).fit(rows).trajectories_
    weights = np.exp(-np.sum((rows - path[0][:, None]) ** 2, axis=2) / (2 * 1.5**2))
    np.testing.assert_allclose(path[1], weights @ rows / weights.sum(axis=1, keepdims=True), atol=2e-3)


def test_a_higher_order_removes_bias_on_a_skewed_bump():
    rows = np.random.default_rng(0).gumbel(size=(100_000, 1))
    plain, higher = (paper(bandwidth=0.8, kernel_order=order, bounds=(-4, 10)).fit(rows).modes_ for order in (2, 6))
    assert len(plain) == len(higher) == 1
    assert abs(higher.item()) < 0.5 * plain.item()


def test_noise_is_correlated_across_starts_as_the_kernel_between_them():
    class Listening:
        heard = ()

        def move(self, reading):
            self.heard += (reading.gradient[:, 0],)
            return np.zeros((3, 1)), np.zeros((3, 1))

    curator = Curator(Rows(np.zeros((0, 1)), Box.of((0, 1))), Budget(1.0, 1e-6), SimulatedNoise(0))
    cost = Concentrated(curator.budget.set_aside(1.0) / 801)
    first, pace = KernelSum("ascent", cost, np.array([[0.1], [0.2], [0.9]]), np.full((3, 1), 0.1), 1.0), Listening()
    ascend(curator, first, [cost] * 800, pace, share_noise=True)
    near = np.exp(-0.5)
    expected = [[1, near, 0], [near, 1, 0], [0, 0, 1]]
    np.testing.assert_allclose(np.cov(np.transpose(pace.heard)) / noise_sd(cost) ** 2, expected, atol=0.13)


def test_close_end_points_merge_and_doubtful_ones_are_dropped():
    ends, heights = np.array([[0.0], [0.5], [5.0], [9.0]]), np.array([1.0, 2, 3, 4])
    fates = merge(ends, np.ones(1), heights, credible=np.array([False, True, True, False]))
    assert fates.tolist() == [1, 1, 0, DROPPED]
