from dataclasses import replace

import numpy as np
import pytest

from dpviz.errors import InputError
from dpviz.modes.settings import Settings
from dpviz.study.tuning.rates import Rates, fit_slope, privacy_slope, sampling_slope
from tests.study.tuning.benches import bench_for, finished


@pytest.mark.parametrize(("order", "d"), [(2, 1), (4, 2), (8, 10)])
def test_each_rate_is_where_bias_meets_that_kind_of_noise(order, d):
    bandwidths = np.geomspace(1e-6, 1, 20_000)

    def slope(noise):
        least = [np.min(bandwidths**order + noise(n)) for n in (1e10, 1e12)]
        return np.log(least[1] / least[0]) / np.log(100)

    assert slope(lambda n: (n * bandwidths ** (d + 2)) ** -0.5) == pytest.approx(sampling_slope(order, d), abs=1e-3)
    assert slope(lambda n: 1 / (n * bandwidths ** (d + 1))) == pytest.approx(privacy_slope(order, d), abs=1e-3)


def test_a_slope_needs_three_sizes_and_its_margin_holds_the_truth():
    sizes = np.repeat([100, 1000, 10_000], 10)
    errors = 3 * sizes**-0.4 * np.random.default_rng(0).lognormal(0, 0.2, 30)
    fit = fit_slope(sizes, errors)
    assert abs(fit.slope + 0.4) < fit.margin < 0.06
    assert fit_slope(sizes[:20], errors[:20]) is None


def test_even_bumps_improve_as_the_root_of_n_and_hopeless_sizes_are_left_out():
    bench = bench_for("corners")
    study = replace(Rates.of(bench, "modes", Settings(), 3), sizes=(20, 1000, 6000, 40_000))
    for fit in study.slopes(finished(bench, study)).values():
        assert fit.slope == pytest.approx(-0.5, abs=0.17)
        assert fit.first == 1000


def test_the_theorys_bandwidth_shrinks_more_slowly_at_a_higher_order():
    study = Rates.of(bench_for("corners"), "modes", Settings(bandwidth=1.0), 1, by_theory=True)
    widths = [trial.run.settings.bandwidth for trial in study.trials[:, study.sizes.index(300_000), 0]]
    assert widths == pytest.approx([100 ** (-1 / (2 + 2 * beta)) for beta in (3, 5, 7, 9)], abs=0.01)


def test_a_small_real_data_set_is_refused_with_a_reason():
    with pytest.raises(InputError, match="too few"):
        Rates.of(bench_for("old-faithful"), "modes", Settings(), 1)
