"""Gaussian kernels of order 2m, written in s = |u|²/2, where u = (row − x) / bandwidth."""

from functools import cache
from math import factorial, prod

import numpy as np

from dpviz.arrays import Floats

KERNEL_ORDERS = (2, 4, 6, 8)


def _laguerre(degree: int, alpha: float, s: Floats) -> Floats:
    """The generalised Laguerre polynomial, from its closed form (Abramowitz and Stegun 22.3.9)."""
    coefficients = [
        (-1) ** i * prod(alpha + j for j in range(i + 1, degree + 1)) / (factorial(degree - i) * factorial(i))
        for i in range(degree, -1, -1)
    ]
    return np.asarray(np.polyval(coefficients, s), dtype=np.float64)


def kernel(s: Floats, n_columns: int, order: int) -> Floats:
    """The kernel, without the constant (2π)^(−d/2). Its moments 1 to order − 1 vanish."""
    return _laguerre(order // 2 - 1, n_columns / 2, s) * np.exp(-s)


def gradient_polynomial(s: Floats, n_columns: int, order: int) -> Floats:
    """The kernel's gradient in x is u · this · e^(−s)."""
    return _laguerre(order // 2 - 1, n_columns / 2 + 1, s)


@cache
def gradient_gain(n_columns: int, order: int) -> float:
    """How many times the longest gradient of this order exceeds that of order 2."""
    radius = np.linspace(0, 8, 801)
    s = radius**2 / 2
    plain = radius * np.exp(-s)
    return float(np.abs(plain * gradient_polynomial(s, n_columns, order)).max() / plain.max())
