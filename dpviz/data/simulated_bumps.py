"""Simulators for modes and clusters, each with its true modes."""

from functools import partial

import numpy as np

from dpviz.arrays import Floats, Ints
from dpviz.data.dataset import Dataset
from dpviz.data.entry import MODES_AND_CLUSTERS, Entry, Parameter, row_count
from dpviz.data.mixture import Mixture


def _in_cube(values: Floats, side: tuple[float, float], modes: Floats, classes: Ints | None = None) -> Dataset:
    d = values.shape[1]
    columns = ("x", "y", "z")[:d] if d <= 3 else tuple(f"x{i + 1}" for i in range(d))
    low, high = (np.full(d, float(edge)) for edge in side)
    return Dataset("", "simulated", columns, values, low, high, modes, classes)


def _sample(mixture: Mixture, reach: float, rng: np.random.Generator, n: int) -> Dataset:
    values, bumps = mixture.draw(n, rng)
    return _in_cube(values, (-reach, reach), mixture.modes(), bumps)


def _ring_of_bumps(rng: np.random.Generator, n: int, bumps: int, separation: float) -> Dataset:
    radius = separation / (2 * np.sin(np.pi / bumps)) if bumps > 1 else 0.0
    angles = 2 * np.pi * np.arange(bumps) / bumps
    centres = radius * np.column_stack([np.cos(angles), np.sin(angles)])
    return _sample(Mixture.of(centres), np.ceil(radius + 4), rng, n)


def _skewed(rng: np.random.Generator, n: int) -> Dataset:
    return _in_cube(rng.gumbel(size=(n, 2)), (-4, 10), np.zeros((1, 2)))


def _noise(rng: np.random.Generator, n: int) -> Dataset:
    return _in_cube(rng.uniform(-7, 7, size=(n, 2)), (-7, 7), np.empty((0, 2)))


def _crescent(rng: np.random.Generator, n: int) -> Dataset:
    radius, thickness, angle_spread, core_spread = 4.5, 0.4, 0.9, 0.6
    noise, is_core = Mixture.of(np.zeros((2, 2)), weights=[0.65, 0.35]).draw(n, rng)
    angles, radii = angle_spread * noise[:, 0], radius + thickness * noise[:, 1]
    arc = radii[:, None] * np.column_stack([np.sin(angles), np.cos(angles)])
    # Polar coordinates thin the density by 1/r, which moves the arc's peak slightly inward.
    peak = (radius + np.sqrt(radius**2 - 4 * thickness**2)) / 2
    values = np.where(is_core[:, None], core_spread * noise, arc)
    return _in_cube(values, (-7, 7), np.array([[0, peak], [0, 0]]), is_core)


def _scattered_centres() -> Floats:
    """Five fixed points in ten columns, no two of which share a value in any column."""
    levels: Floats = np.tile(np.linspace(-5, 5, 5), (10, 1))
    return np.random.default_rng(10).permuted(levels, axis=1).T


_CORNERS = Mixture.of([[3, 3], [3, -3], [-3, 3], [-3, -3]])
_HEAVY_TAILS = Mixture.of(
    [[0, 0], [6, 1], [-1, 6], [-6, -1], [1, -6]], scales=[0.4, 0.8, 1.1, 0.6, 0.9], freedom=[3, 4, 6, 3, 5]
)
_MINORITY = Mixture.of([[-1.5, -1.0], [4.0, 3.5]], scales=[1.2, 0.6], weights=[0.97, 0.03])
_ONE_COLUMN = Mixture.of([[-4.0], [0.0], [4.5]], scales=[0.8, 0.7, 1.1], weights=[0.35, 0.25, 0.4])
_THREE_COLUMNS = Mixture.of([[3, 3, 3], [3, -3, -3], [-3, 3, -3], [-3, -3, 3], [3, 3, -3]])
_WIDE_AND_NARROW = Mixture.of([[-1.5, 0], [3.5, 0]], scales=[1.9, 0.3], weights=[0.65, 0.35])

ENTRIES = (
    Entry(
        "corners",
        "Four corners",
        "Four equal Gaussian bumps, well apart: the easy case.",
        MODES_AND_CLUSTERS,
        partial(_sample, _CORNERS, 7),
        (row_count(3000),),
    ),
    Entry(
        "heavy-tails",
        "Five heavy-tailed bumps",
        "Five bumps of different widths, whose stray rows fill the space between them.",
        MODES_AND_CLUSTERS,
        partial(_sample, _HEAVY_TAILS, 11),
        (row_count(5000),),
    ),
    Entry(
        "skewed",
        "A skewed bump",
        "One lopsided Gumbel bump: smoothing drags its peak toward the tail, and a higher kernel order brings it back.",
        ("modes",),
        _skewed,
        (row_count(100_000),),
    ),
    Entry(
        "minority",
        "A small minority",
        "Three people in a hundred stand apart from a large group, and are the first to vanish as ε falls.",
        MODES_AND_CLUSTERS,
        partial(_sample, _MINORITY, 7),
        (row_count(4000),),
    ),
    Entry(
        "one-column",
        "One column",
        "Three bumps on a line.",
        MODES_AND_CLUSTERS,
        partial(_sample, _ONE_COLUMN, 10),
        (row_count(3000),),
    ),
    Entry(
        "noise",
        "Pure noise",
        "Rows spread evenly over the box, so any mode that is found is spurious.",
        MODES_AND_CLUSTERS,
        _noise,
        (row_count(3000),),
    ),
    Entry(
        "mixture",
        "Your own mixture",
        "Equal Gaussian bumps on a circle, which fuse into fewer modes as you push them together.",
        MODES_AND_CLUSTERS,
        _ring_of_bumps,
        (
            row_count(3000),
            Parameter("bumps", "Bumps", 1, 12, 3),
            Parameter("separation", "Separation, in standard deviations", 1.0, 10.0, 5.0, step=0.25),
        ),
    ),
    Entry(
        "three-columns",
        "Three columns",
        "Five bumps at corners of a cube; from any one side, two of them hide each other.",
        MODES_AND_CLUSTERS,
        partial(_sample, _THREE_COLUMNS, 7),
        (row_count(6000),),
    ),
    Entry(
        "ten-columns",
        "Ten columns",
        "Five bumps in ten columns, far too many for a grid.",
        MODES_AND_CLUSTERS,
        partial(_sample, Mixture.of(_scattered_centres()), 10),
        (row_count(20_000),),
    ),
    Entry(
        "wide-and-narrow",
        "Wide beside narrow",
        "A wide cluster beside a narrow one: a straight cut halfway between them gives away part of the wide one.",
        ("clusters", "modes"),
        partial(_sample, _WIDE_AND_NARROW, 9),
        (row_count(10_000),),
    ),
    Entry(
        "crescent",
        "A crescent",
        "A curved cluster wrapped around a round one, which no straight line can separate.",
        ("clusters", "modes"),
        _crescent,
        (row_count(10_000),),
    ),
)
