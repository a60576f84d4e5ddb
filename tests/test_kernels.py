from functools import reduce
from itertools import product

import numpy as np
import pytest
from scipy.special import eval_genlaguerre

from dpviz.kernels import KERNEL_ORDERS, gradient_gain, gradient_polynomial, kernel

each_order = pytest.mark.parametrize("order", KERNEL_ORDERS)


def at(x, row, order):
    return kernel(np.sum((row - x) ** 2, axis=-1) / 2, row.shape[-1], order)


@each_order
@pytest.mark.parametrize("d", [1, 2, 3])
def test_a_kernel_has_unit_mass_and_no_moment_below_its_order(order, d):
    axis = np.linspace(-10, 10, 41)
    u = np.array(list(product(axis, repeat=d)))
    mass = at(0, u, order) * (axis[1] - axis[0]) ** d / (2 * np.pi) ** (d / 2)
    assert mass.sum() == pytest.approx(1)
    for powers in product(range(order), repeat=d):
        if 0 < sum(powers) < order:
            moment = reduce(np.dot, [axis**power for power in powers], mass.reshape((len(axis),) * d))
            assert moment == pytest.approx(0, abs=1e-9)
    assert abs(mass @ u[:, 0] ** order) > 0.99


@each_order
@pytest.mark.parametrize("d", [1, 2, 3, 10])
def test_the_gradient_matches_finite_differences(order, d):
    rows = np.random.default_rng(0).normal(size=(50, d)) * 2 / np.sqrt(d)
    s = np.sum(rows**2, axis=1, keepdims=True) / 2
    numeric = np.transpose([(at(step, rows, order) - at(-step, rows, order)) / 2e-5 for step in 1e-5 * np.eye(d)])
    assert rows * gradient_polynomial(s, d, order) * np.exp(-s) == pytest.approx(numeric, abs=1e-7)


@each_order
def test_the_polynomials_are_scipys_laguerre(order):
    s = np.linspace(0, 30, 50)
    assert kernel(s, 64, order) == pytest.approx(eval_genlaguerre(order // 2 - 1, 32, s) * np.exp(-s))


def test_the_order_4_gradient_in_one_column_has_its_closed_form():
    u = np.linspace(-4, 4, 17)
    assert u * gradient_polynomial(u**2 / 2, 1, 4) == pytest.approx((5 * u - u**3) / 2)


@each_order
@pytest.mark.parametrize("d", [1, 3, 64])
def test_the_gain_brings_each_orders_steepest_slope_to_that_of_order_2(order, d):
    radius = np.linspace(0, 12, 100_000)
    steepest = np.abs(np.gradient(kernel(radius**2 / 2, d, order), radius)).max()
    assert steepest / gradient_gain(d, order) == pytest.approx(np.exp(-0.5), rel=1e-3)
