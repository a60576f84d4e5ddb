"""Linking, smoothing and the search for saddles, each alone."""

from itertools import product

import numpy as np
from scipy.signal import peak_prominences

from dpviz.modes.regression.crests import _peaks_and_saddles
from dpviz.modes.regression.linking import SliceModes, link
from dpviz.modes.regression.presence import _BREAK_COST, _likeliest_run
from dpviz.modes.regression.smoothing import THOROUGH, fit_smoother

MESH = np.linspace(0, 1, 11)


def chains(points, slope=0.0, most_skipped=0):
    slices, y = np.transpose(points)
    modes = SliceModes(slices.astype(int), y, np.full(len(y), slope), np.full(len(y), 0.04))
    return [y[chain].tolist() for chain in link(MESH, modes, most_skipped)]


def smoothed(x, heights, sd):
    return fit_smoother(x, heights, np.full(len(x), sd**2), 1 / 30, THOROUGH).weights(x) @ heights


def test_at_a_split_the_nearer_arm_continues():
    assert chains([(0, 0.5), (1, 0.5), (2, 0.42), (2, 0.53), (3, 0.38), (3, 0.58)]) == [
        [0.5, 0.5, 0.53, 0.58],
        [0.42, 0.38],
    ]


def test_slopes_keep_steep_neighbours_apart():
    points = [(0, 0.0), (0, 0.2), (1, 0.2), (1, 0.4)]
    assert chains(points, slope=2.0) == [[0.0, 0.2], [0.2, 0.4]]
    assert [0.2, 0.2] in chains(points)


def test_an_empty_slice_ends_a_chain_unless_it_may_be_skipped():
    assert len(chains([(0, 0.5), (2, 0.5)])) == 2
    assert len(chains([(0, 0.5), (2, 0.5)], most_skipped=1)) == 1


def test_smoothing_flattens_noise_and_keeps_waves_and_corners():
    x, noise = np.linspace(0, 1, 31), np.random.default_rng(0).normal(0, 0.05, 31)
    for curve, most_left in (np.full(31, 3.0), 0.3), (np.sin(9 * x), 0.7), (np.abs(x - 0.5), 0.7):
        assert np.linalg.norm(smoothed(x, curve + noise, 0.05) - curve) < most_left * np.linalg.norm(noise)


def test_precise_heights_are_left_alone_and_one_height_is_a_level():
    x, heights = np.linspace(0, 1, 31), np.random.default_rng(0).normal(size=31)
    np.testing.assert_allclose(smoothed(x, heights, 1e-3), heights, atol=1e-3)
    np.testing.assert_allclose(smoothed(x[:1], heights[:1], 1.0), heights[:1])


def test_saddles_agree_with_scipys_prominences():
    heights = np.random.default_rng(0).uniform(1, 2, (20, 30))
    for row, summit, saddle in zip(*_peaks_and_saddles(heights), strict=True):
        profile = heights[row]
        if profile[summit] < profile.max():  # SciPy takes an edge for a saddle, so the edges are made the lowest
            expected = peak_prominences(np.pad(profile, 1), [summit + 1])[0][0]
            assert profile[summit] - profile[saddle] == expected


def test_the_likeliest_run_is_the_best_of_all_runs():
    for odds in np.random.default_rng(0).normal(0, 3, (30, 6)):
        runs = np.array(list(product((0, 1), repeat=6)))
        scores = runs @ odds - _BREAK_COST * np.abs(np.diff(runs)).sum(axis=1) - 0.5 * runs[:, 0] - 1.5 * runs[:, -1]
        np.testing.assert_array_equal(_likeliest_run(odds.tolist(), 0.5, 1.5), runs[scores.argmax()])
